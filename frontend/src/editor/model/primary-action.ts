import type { TranscriptLine } from "./transcript-line";
import { isChecked } from "./words";

/** What the primary button and the Enter key do. */
export type PrimaryAction = "save" | "confirm" | "confirm-selection" | "resolve" | "play" | "next";

export function getLineAction(line: TranscriptLine, hasSelection: boolean): PrimaryAction {
  const { status, lastSubmission, segment } = line;
  if (status === "conflict" || status === "orphaned") return "resolve";
  if (status === "unsent" || status === "rejected" || status === "failed") return "save";
  if (status === "disputed" || !line.text.trim()) return "next";
  if (hasSelection) return "confirm-selection";
  const submittedWordIds = new Set(lastSubmission?.request.word_ids);
  return segment.words.every((word) => isChecked(word) || submittedWordIds.has(word.id))
    ? "next"
    : "confirm";
}
