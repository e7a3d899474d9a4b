/** The editor's records. Fields in snake_case have the API's JSON names. */

/** An interval of the recording, in seconds. */
export interface TimeRange {
  start: number;
  end: number;
}

/** A half-open range of UTF-16 offsets in a string. */
export interface TextRange {
  from: number;
  to: number;
}

/** A half-open range of word indexes in a segment. */
export interface WordSpan {
  startIndex: number;
  endIndex: number;
}

export interface Token {
  occurrence: string;
  noSpaceBefore: boolean;
}

export type WordOrigin = "machine" | "imported" | "typed" | "confirmed";
export type WordCheck = "unchecked" | "accepted" | "flagged" | "failed";

export interface Word extends Token, TimeRange {
  id: number;
  origin: WordOrigin;
  check: WordCheck;
  confidence: number | null;
}

export interface Segment extends TimeRange {
  /** Null if the segment does not exist on the server. */
  id: number | null;
  speaker: number | null;
  words: Word[];
}

export interface Speaker {
  id: number;
  name: string;
}

/** Consecutive words of a segment, and the text that replaces them. */
export interface Replacement extends TimeRange {
  /** The edit's idempotency key. */
  key: string;
  segment: number | null;
  /** The further segments that `word_ids` continue into. */
  next_segments?: number[];
  word_ids: number[];
  left_id: number | null;
  right_id: number | null;
  text: string;
}

export interface EditRequest extends Replacement {
  base_revision: number;
  builds_on: string | null;
  replaces: string | null;
  sounds_like: Record<string, string>;
  speaker: number | null;
}

/** The part of an edit that does not match the audio. */
export interface Problem extends TimeRange {
  word: string;
  /** Start and end in the edit's text, in code points. */
  offset: [number, number];
  heard: string;
}

/** The server's state of an edit. */
export interface EditResult {
  state: "pending" | "accepted" | "flagged" | "rejected" | "conflict" | "disputed" | "failed";
  /** Why verification is delayed, or empty. */
  waiting: string;
  reason: string;
  problem: Problem | null;
  revision: number | null;
  /** Set by the client: the request failed permanently, so the server has no such edit. */
  isRequestError?: boolean;
}

export type Edit = Replacement & EditResult & { old_text?: string };

/** The changes to a transcript since a given revision. */
export interface TranscriptDelta {
  revision: number;
  segments: Segment[];
  /** Segment ids. */
  removed: number[];
  speakers: Speaker[];
  /** The user's open edits. */
  edits: Edit[];
  restricted: TimeRange[];
}
