import type { EditorContext } from "../context";
import {
  type Direction,
  findNextRange,
  findUncertainRanges,
  getTimeRange,
} from "../model/navigation";
import type { LineStatus, TranscriptLine } from "../model/transcript-line";
import { playWithPadding } from "./playback";

const UNRESOLVED_STATUSES: LineStatus[] = ["unsent", "rejected", "failed", "conflict", "orphaned"];

/** Select and play the next sequence of uncertain words in `direction`. */
export function goToUncertainWords(context: EditorContext, direction: Direction): void {
  const [origin] = context.view.selectedRanges;
  const range =
    origin && findNextRange(context.store.lines, origin, direction, findUncertainRanges);
  if (!range) return context.showMessage(gettext("No doubtful words are left in this recording."));
  context.goToLine(range.line, range);
  playWithPadding(context, getTimeRange([range]) ?? range.line.segment);
}

/** Return the lines whose changes need an action by the user. */
export function getUnresolvedLines({ store }: EditorContext): TranscriptLine[] {
  return [...store.trackedLines].filter((line) => UNRESOLVED_STATUSES.includes(line.status));
}

export function goToUnresolvedLine(context: EditorContext): void {
  const { store, view, player } = context;
  const getLineIndex = (line: TranscriptLine) => store.lines.indexOf(line);
  const currentIndex = view.currentLine ? getLineIndex(view.currentLine) : -1;
  const lines = getUnresolvedLines(context).sort((a, b) => getLineIndex(a) - getLineIndex(b));
  const nextLine = lines.find((line) => getLineIndex(line) > currentIndex) ?? lines[0];
  if (!nextLine) return;
  player.pause();
  context.goToLine(nextLine, nextLine.problemRange);
}
