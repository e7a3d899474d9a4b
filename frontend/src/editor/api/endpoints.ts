/** One function per API endpoint that the editor calls, with the types of the responses. */
import type { Draft } from "../model/drafts/draft";
import type { OperationRequest } from "../model/operations";
import type {
  Edit,
  EditRequest,
  Segment,
  Speaker,
  TimeRange,
  TranscriptDelta,
  Word,
  WordCheck,
  WordOrigin,
} from "../model/types";
import { requestJson } from "./client";

/** The recording's fields that each transcript response repeats. */
export interface RecordingStatus {
  state: "queued" | "working" | "ready" | "failed";
  /** A description of `state` for the user. */
  status: string;
  restricted: TimeRange[];
}

export interface Recording extends RecordingStatus {
  id: number;
  title: string;
  duration: number | null;
  language: string;
  respells_in_letters: boolean;
  user: { id: number; name: string } | null;
  can_edit: boolean;
  can_review: boolean;
  /** The user has an assigned role, not only the one that the public has. */
  is_member: boolean;
  /** Why the user may not edit, or empty. */
  cannot_edit: string;
  /** The user's bookmark, in seconds. */
  position: number;
  urls: Record<"audio" | "peaks" | "download" | "clip" | "history" | "login", string>;
}

export interface WordDetails extends TimeRange {
  occurrence: string;
  wordform: string;
  spoken: string;
  respelling: string;
  confidence: number | null;
  origin: WordOrigin;
  check: WordCheck;
  history: { who: string; when: string; before: string; after: string }[];
}

export interface OperationResult {
  state: "pending" | "applied" | "unchanged" | "failed";
  reason: string;
  revision: number | null;
}

export type TranscriptResponse = TranscriptDelta & RecordingStatus;

/** If the edit is already applied, `transcript` is the delta that the request's query asked for. */
export type EditResponse = Edit & { transcript?: TranscriptResponse };

type PackedWord = [
  id: number,
  occurrence: string,
  start: number,
  end: number,
  origin: WordOrigin,
  check: WordCheck,
  confidence: number | null,
  isUnspaced: 0 | 1,
];
type PackedSegment = Omit<Segment, "words"> & { words: PackedWord[] };
type PackedTranscript = Omit<TranscriptResponse, "segments"> & { segments: PackedSegment[] };
type PackedEditResponse = Edit & { news: PackedTranscript | null };

/** How long the server holds each request while the edit is pending. */
const SUBMIT_WAIT_SECONDS = 0.3;
const LONG_POLL_SECONDS = 2;

export const getRecording = (recordingId: number) =>
  requestJson<Recording>("GET", `recordings/${recordingId}/`);

export async function getTranscript(
  recordingId: number,
  query?: URLSearchParams,
): Promise<TranscriptResponse> {
  const path = `recordings/${recordingId}/transcript/${query ? `?${query}` : ""}`;
  return unpackTranscript(await requestJson<PackedTranscript>("GET", path));
}

export async function submitEdit(recordingId: number, edit: EditRequest, query: URLSearchParams) {
  const path = `recordings/${recordingId}/edits/?wait=${SUBMIT_WAIT_SECONDS}&${query}`;
  return unpackEditResponse(await requestJson<PackedEditResponse>("POST", path, edit));
}

export async function pollEdit(editKey: string, query = new URLSearchParams()) {
  const path = `edits/${editKey}/?wait=${LONG_POLL_SECONDS}&${query}`;
  return unpackEditResponse(await requestJson<PackedEditResponse>("GET", path));
}

export const disputeEdit = (editKey: string) =>
  requestJson<Edit>("POST", `edits/${editKey}/dispute/`);

export const dismissEdit = (editKey: string) =>
  requestJson<Edit>("POST", `edits/${editKey}/dismiss/`);

export const listDrafts = (recording: Recording) =>
  requestJson<Draft[]>("GET", getDraftsPath(recording));

/** Return the server's state of the draft. With `keepalive`, the request outlives the page. */
export const saveDraft = (recording: Recording, draft: Draft, keepalive: boolean) =>
  requestJson<Draft & { restricted: boolean }>("POST", getDraftsPath(recording), draft, keepalive);

export const getWordDetails = (segmentId: number, wordId: number) =>
  requestJson<WordDetails>("GET", `segments/${segmentId}/words/${wordId}/`);

export const submitOperation = (recordingId: number, request: OperationRequest) =>
  requestJson<OperationResult>("POST", `recordings/${recordingId}/operations/`, request);

export const getOperation = (recordingId: number, key: string) =>
  requestJson<OperationResult>("GET", `recordings/${recordingId}/operations/${key}/`);

export const undoChange = (recordingId: number, revision: number) =>
  requestJson<unknown>("POST", `recordings/${recordingId}/history/${revision}/undo/`);

export const renameSpeaker = ({ id, name }: Speaker) =>
  requestJson<unknown>("PATCH", `speakers/${id}/`, { name });

function getDraftsPath({ id, user }: Recording): string {
  return `recordings/${id}/drafts/${user ? `?author=${user.id}` : ""}`;
}

function unpackEditResponse({ news: transcript, ...edit }: PackedEditResponse): EditResponse {
  return { ...edit, transcript: transcript ? unpackTranscript(transcript) : undefined };
}

function unpackTranscript(transcript: PackedTranscript): TranscriptResponse {
  const segments = transcript.segments.map((segment) => ({
    ...segment,
    words: segment.words.map(unpackWord),
  }));
  return { ...transcript, segments };
}

function unpackWord(packedWord: PackedWord, index: number, packedWords: PackedWord[]): Word {
  const [id, rawOccurrence, start, end, origin, check, confidence, isUnspaced] = packedWord;
  // In a script without spaces, an occurrence includes any space that follows it.
  const noSpaceBefore = index > 0 && !!isUnspaced && !packedWords[index - 1]?.[1].endsWith(" ");
  const occurrence = rawOccurrence.trimEnd();
  return { id, occurrence, start, end, origin, check, confidence, noSpaceBefore };
}
