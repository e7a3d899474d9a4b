import { requestJson } from "../api/client";
import type { TimeRange } from "../model/types";

const PAGE_SIZE = 1000;

export interface ChapterContent {
  start: number;
  title: string;
  synopsis: string;
  deleted: boolean;
}

export interface Chapter extends ChapterContent {
  id: number;
  version: number;
  /** A non-member wrote it, and it awaits a reviewer. */
  pending: boolean;
}

export interface ChapterResult {
  /** Another save came first, so nothing was saved. */
  conflict: boolean;
  chapter: Chapter;
}

export interface ChapterRevision extends ChapterContent {
  chapter: number;
  version: number;
  current_version: number;
  author: string | null;
  created: string;
}

export interface Comment {
  id: number;
  /** Empty if the comment was deleted, but has replies. */
  text: string;
  author: string;
  created: string;
  can_delete: boolean;
}

export interface Thread extends Comment, TimeRange {
  resolved: boolean;
  replies: Comment[];
}

async function listAllPages<Item>(path: string): Promise<Item[]> {
  const items: Item[] = [];
  for (let page = 1; ; page++) {
    const { results, more } = await requestJson<{ results: Item[]; more: boolean }>(
      "GET",
      `${path}?page=${page}&page_size=${PAGE_SIZE}`,
    );
    items.push(...results);
    if (!more) return items;
  }
}

export const listChapters = (recordingId: number) =>
  listAllPages<Chapter>(`recordings/${recordingId}/chapters/`);

export const listChapterRevisions = (recordingId: number) =>
  listAllPages<ChapterRevision>(`recordings/${recordingId}/chapter-history/`);

export const createChapter = (recordingId: number, content: ChapterContent, key: string) =>
  requestJson<ChapterResult>("POST", `recordings/${recordingId}/chapters/`, { ...content, key });

export function saveChapter(id: number, content: ChapterContent, baseVersion: number) {
  const { start, title, synopsis, deleted } = content;
  const body = { start, title, synopsis, deleted, base_version: baseVersion };
  return requestJson<ChapterResult>("POST", `chapters/${id}/`, body);
}

export const approveChapter = ({ id, version }: Chapter) =>
  requestJson<ChapterResult>("POST", `chapters/${id}/approve/`, { base_version: version });

export const listThreads = (recordingId: number) =>
  listAllPages<Thread>(`recordings/${recordingId}/comments/`);

export const createThread = (recordingId: number, range: TimeRange, text: string, key: string) =>
  requestJson<Thread>("POST", `recordings/${recordingId}/comments/`, { ...range, text, key });

export const createReply = (threadId: number, text: string, key: string) =>
  requestJson<Comment>("POST", `comments/${threadId}/replies/`, { text, key });

export const changeComment = (id: number, action: "resolve" | "reopen" | "delete") =>
  requestJson<null>("POST", `comments/${id}/${action}/`, {});
