/** Structure operations, and the segments that they give until the server has applied them. */
import { getDuration, getOverlap } from "./time-ranges";
import type { Segment, Speaker, TimeRange, Word } from "./types";

export interface OperationRequest {
  /** The idempotency key. */
  key: string;
  kind: "split" | "join" | "assign" | "retime" | "realign";
  base_revision: number;
  segment: number;
  next_segments: number[];
  /** Empty for all the words of the segments. */
  word_ids: number[];
  speaker?: string;
  start?: number;
  end?: number;
}

/** Stored in localStorage, so the field names must not change. */
export interface Operation {
  request: OperationRequest;
  /** The times of `request.word_ids`, which find the words that replace them. */
  wordRanges: TimeRange[];
  /** A time in milliseconds, which orders the operations and gives their provisional ids. */
  created: number;
  /** The user has undone it, so the server must too if it has applied it. */
  isCancelled?: boolean;
  /** The revision that applied it. */
  revision?: number;
}

const MAX_NEW_ID_COUNT = 4;

/** The segments that differ from the server's, by id. Null stands for a removed segment. */
export type Preview = Map<number, Segment | null>;

/** Return the result of `operations`. Segments and speakers that they create have negative ids. */
export function previewOperations(
  operations: readonly Operation[],
  serverSegments: ReadonlyMap<number, Segment>,
  serverSpeakers: readonly Speaker[],
): { preview: Preview; speakers: Speaker[] } {
  const preview: Preview = new Map();
  const speakers = [...serverSpeakers];
  for (const operation of operations.filter(({ isCancelled }) => !isCancelled)) {
    const currentSegments = new Map([...serverSegments, ...preview]);
    const request = { ...operation.request, word_ids: findWordIds(operation, currentSegments) };
    if (operation.wordRanges.length && !request.word_ids.length) continue;
    let nextId = -MAX_NEW_ID_COUNT * operation.created;
    const putSegments = (source: Segment, parts: Segment[]) => {
      parts.forEach((part, index) => {
        const id = index ? nextId-- : (source.id ?? 0);
        preview.set(id, { ...part, id });
      });
    };
    const segments = findSegments(request, currentSegments);
    const [first, ...others] = segments;
    if (!first) continue;
    if (request.kind === "split") {
      const index = first.words.findIndex(({ id }) => id === request.word_ids[0]);
      if (index > 0) putSegments(first, divideSegment(first, [index]));
    } else if (request.kind === "join") {
      const speaker = segments.find((segment) => segment.speaker)?.speaker ?? null;
      const words = segments.flatMap((segment) => segment.words);
      putSegments(first, [{ ...first, end: segments.at(-1)?.end ?? 0, speaker, words }]);
      for (const { id } of others) preview.set(id ?? 0, null);
    } else if (request.kind === "assign") {
      const { speaker: name = "" } = request;
      if (name && !speakers.some((item) => item.name === name)) speakers.push({ id: nextId, name });
      const speakerId = speakers.find((item) => item.name === name)?.id ?? null;
      for (const segment of segments.filter(({ speaker }) => speaker !== speakerId)) {
        putSegments(segment, assignWords(segment, request.word_ids, speakerId));
      }
    } else if (request.kind === "retime") {
      putSegments(first, [{ ...first, start: request.start ?? 0, end: request.end ?? 0 }]);
    }
  }
  return { preview, speakers };
}

/** Return the operation's words, or those that edits have put in their place. */
function findWordIds({ request, wordRanges }: Operation, segments: Preview): number[] {
  const words = [...segments.values()].flatMap((segment) => segment?.words ?? []);
  const currentIds = new Set(words.map(({ id }) => id));
  return wordRanges.flatMap((range, index) => {
    const wordId = request.word_ids[index] ?? 0;
    if (currentIds.has(wordId)) return wordId;
    const replaces = (word: Word) =>
      getOverlap(word, range) > Math.min(getDuration(word), getDuration(range)) / 2;
    return words.filter(replaces).map(({ id }) => id);
  });
}

/** Return the segments that have the request's words, in order of time. */
function findSegments(request: OperationRequest, segments: Preview): Segment[] {
  const wordIds = new Set(request.word_ids);
  const matches = wordIds.size
    ? [...segments.values()].filter((item) => item?.words.some(({ id }) => wordIds.has(id)))
    : [request.segment, ...request.next_segments].map((id) => segments.get(id));
  return matches.filter((segment) => !!segment).sort((a, b) => a.start - b.start);
}

function assignWords(segment: Segment, wordIds: number[], speaker: number | null): Segment[] {
  const isAssigned = (word?: Word) => !wordIds.length || wordIds.includes(word?.id ?? 0);
  const { words } = segment;
  const indexes = [words.findIndex(isAssigned), words.findLastIndex(isAssigned) + 1];
  return divideSegment(
    segment,
    indexes.filter((index) => index > 0 && index < words.length),
  ).map((part) => (isAssigned(part.words[0]) ? { ...part, speaker } : part));
}

/** Return the parts of `segment` that start at 0 and at each of `indexes`. */
function divideSegment(segment: Segment, indexes: number[]): Segment[] {
  return [0, ...indexes].map((startIndex, partIndex) => {
    const endIndex = indexes[partIndex];
    const words = segment.words
      .slice(startIndex, endIndex)
      .map((word, index) => (index ? word : { ...word, noSpaceBefore: false }));
    const start = (startIndex ? words[0]?.start : undefined) ?? segment.start;
    const end = (endIndex ? words.at(-1)?.end : undefined) ?? segment.end;
    return { ...segment, start, end, words };
  });
}
