import { requireElement } from "../../common/dom";
import type { EditorContext } from "../context";
import { MIN_GAP_SECONDS } from "../model/overlaps";
import { getLineAction, type PrimaryAction } from "../model/primary-action";
import { isRestricted } from "../model/restrictions";
import { getDuration } from "../model/time-ranges";
import type { TranscriptLine } from "../model/transcript-line";
import type { TimeRange, WordSpan } from "../model/types";
import { getSelectedSpan } from "../model/word-spans";
import { MAX_SELECTED_LINE_COUNT } from "../view/transcript-view";

/** Playback that is this close to the end of a confirmed line continues without a seek. */
const CONTINUE_PLAYBACK_SECONDS = 1.5;
const MAX_NEW_SEGMENT_SECONDS = 20;
/** In a long gap, a new segment starts this long before the playhead. */
const NEW_SEGMENT_LOOKBACK_SECONDS = 5;

export function getPrimaryAction({ view, recording, unplayedLine }: EditorContext): PrimaryAction {
  const [range] = view.selectedRanges;
  if (!range || !recording.can_edit) return "next";
  return range.line === unplayedLine ? "play" : getLineAction(range.line, range.from < range.to);
}

/** Save the current line's changes, or else confirm it. With `saveAndConfirm`, do both. */
export function runPrimaryAction(context: EditorContext, { saveAndConfirm = false } = {}): void {
  const { view } = context;
  const { selectedRanges, currentLine: line } = view;
  if (!line) return;
  if (selectedRanges.length > MAX_SELECTED_LINE_COUNT) return showSelectionLimitWarning(context);
  // A line that is not visible must not be confirmed.
  if (!context.playbackTracker.isLineVisible(line)) {
    return context.goToLine(line, selectedRanges[0]);
  }
  view.focus();

  const action = getPrimaryAction(context);
  if (action === "resolve") {
    const selector = `.verdict-card[data-start="${line.segment.start}"] button`;
    requireElement(selector, HTMLElement).focus();
  } else if (action === "play") playUnplayedLine(context, line);
  else if (action === "next") advanceToNextLine(context, line);
  else if (action === "confirm" || saveAndConfirm || !line.segment.words.length) {
    submitLine(context, line, [line.fullSpan]);
    advanceToNextLine(context, line);
    // The habitual second Enter after a save must not confirm the next line.
    if (action === "save" && !saveAndConfirm && view.currentLine !== line) {
      context.unplayedLine = view.currentLine;
      context.renderStatus();
    }
  } else if (action === "save") {
    submitLine(context, line);
    context.player.resumeAfterTyping();
  } else confirmSelection(context);
}

export function submitLine(
  context: EditorContext,
  line: TranscriptLine,
  extraSpans: WordSpan[] = [],
  soundsLike?: Record<string, string>,
): void {
  context.store.submitLine(line, extraSpans, soundsLike);
  context.lastOperation = undefined;
  context.showMessage("");
  context.commitChanges();
  context.sync.scheduleSend();
}

/** Discard the changes to `line`, except a pending submission. Undo restores them. */
export function discardLineChanges(context: EditorContext, line: TranscriptLine): void {
  const { store } = context;
  const submission = line.lastSubmission;
  if (submission && line.isDirty && (submission.result?.state ?? "pending") === "pending") {
    line.text = submission.text;
    store.markChanged(line);
  } else store.discardEdit(line);
  context.showMessage("");
  context.commitChanges({ undoable: store.lines.includes(line) });
  context.view.focus();
  context.sync.scheduleSend();
}

/** Resolve a conflict with the server's version, and retain the user's non-conflicting changes. */
export function acceptServerText(context: EditorContext, line: TranscriptLine): void {
  const { store } = context;
  store.discardChanges(line, line.segment.id === null ? "" : line.getNonConflictingText());
  context.showMessage(line.isDirty ? gettext("Your other changes are kept. Save them next.") : "");
  context.commitChanges({ undoable: store.lines.includes(line) });
  if (line.isDirty) context.goToLine(line);
  else context.view.focus();
  context.sync.scheduleSend();
}

/** Add an empty line for the waveform's selection, the gap at the playhead, or the next gap. */
export function addSegment(context: EditorContext): void {
  const { store, player, waveform, view } = context;
  const range =
    waveform.selection ??
    findNewSegmentRange(context, player.currentTime) ??
    findNewSegmentRange(context, view.currentLine?.segment.end ?? 0);
  if (!range) {
    const message = gettext(
      "There is no pause after this sentence. Type the missing words into it, or drag over them in the waveform first.",
    );
    return context.showMessage(message, "warning");
  }
  if (isRestricted([[range.start, range.end]], store.restrictedRanges)) {
    const message = gettext("This passage is restricted, and can have no text.");
    return context.showMessage(message, "warning");
  }
  const line = store.addEmptyLine(range, store.getLineAtTime(range.start)?.segment.speaker);
  context.commitChanges();
  context.goToLine(line);
  player.playRange(range);
}

export function showSelectionLimitWarning(context: EditorContext): void {
  const message = gettext("Too many sentences are selected. Click in the one you mean.");
  context.showMessage(message, "warning");
}

function confirmSelection(context: EditorContext): void {
  const { selectedRanges, editorView } = context.view;
  for (const range of selectedRanges) {
    const { line } = range;
    if (getLineAction(line, true) === "resolve") continue;
    submitLine(context, line, [getSelectedSpan(line.segment, line.text, range)]);
  }
  editorView.dispatch({ selection: { anchor: editorView.state.selection.main.to } });
}

function playUnplayedLine(context: EditorContext, line: TranscriptLine): void {
  context.unplayedLine = undefined;
  context.goToLine(line);
  context.player.seekTo(line.segment.start);
  context.player.play();
}

function advanceToNextLine(context: EditorContext, line: TranscriptLine): void {
  const { player, store } = context;
  const nextLine = store.lines[store.lines.indexOf(line) + 1];
  if (!nextLine) return context.showMessage(gettext("That was the last sentence."));
  context.goToLine(nextLine);
  if (player.isLooping || !nextLine.segment.words.length) {
    return player.playRange(nextLine.segment, player.isLooping);
  }
  const isNearLineEnd = player.currentTime >= line.segment.end - CONTINUE_PLAYBACK_SECONDS;
  if (player.isPlaying && !player.activeRange && isNearLineEnd) return;
  player.seekTo(nextLine.segment.start);
  player.play();
}

function findNewSegmentRange(
  { store, player }: EditorContext,
  time: number,
): TimeRange | undefined {
  const gap = store.findGapAtTime(time, player.duration);
  if (!gap || getDuration(gap) < MIN_GAP_SECONDS) return undefined;
  const start = Math.max(
    gap.start,
    Math.min(time - NEW_SEGMENT_LOOKBACK_SECONDS, gap.end - MAX_NEW_SEGMENT_SECONDS),
  );
  return { start, end: Math.min(gap.end, start + MAX_NEW_SEGMENT_SECONDS) };
}
