import type { Word } from "./types";

const LOW_CONFIDENCE_THRESHOLD = 0.5;

export const isManual = (word: Word) => word.origin !== "machine";
export const isFlagged = (word: Word) => word.check === "flagged" || word.check === "failed";
export const isChecked = (word: Word) => isManual(word) && !isFlagged(word);

/** Whether `word` is flagged, or automatic with a low confidence. */
export const isUncertain = (word: Word) =>
  isFlagged(word) || (!isManual(word) && (word.confidence ?? 1) < LOW_CONFIDENCE_THRESHOLD);
