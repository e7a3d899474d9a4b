import type { TimePair } from "../restrictions";

export interface DraftContent {
  text: string;
  /** The serialized `LineState`. */
  editor_state: string;
  time_ranges: TimePair[];
}

/** The unsaved text of one line. Only the tab that created `key` writes content under it. */
export interface Draft {
  key: string;
  /** A time in milliseconds, which increases with each change. */
  version: number;
  /** Null in a tombstone, which deletes this version and all earlier ones. */
  content: DraftContent | null;
}

/** The highest version wins, and a tombstone wins a tie. The server applies the same rule. */
export const isNewerThan = (draft: Draft, other: Draft | undefined) =>
  !other ||
  draft.version > other.version ||
  (draft.version === other.version && !draft.content && !!other.content);
