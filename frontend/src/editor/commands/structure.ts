/** The commands that split, join and move sentences, and set who speaks them. */
import type { EditorContext } from "../context";
import { computeWordHunks } from "../model/merge";
import type { LineRange } from "../model/navigation";
import { getBoundaryOffset } from "../model/regrouping";
import type { OperationFields } from "../model/server-transcript";
import type { TranscriptLine } from "../model/transcript-line";
import type { TimeRange, Word } from "../model/types";
import { getSelectedSpan } from "../model/word-spans";

/** Start a new sentence at the word boundary that is nearest to the caret. */
export function splitSegment(context: EditorContext): void {
  const [caret] = context.view.selectedRanges;
  if (!caret || !checkLines(context, [caret.line])) return;
  const { line, from } = caret;
  const { words } = line.segment;
  // The server knows no boundary inside new text, unless it replaces the old words one for one.
  const isInNewText = computeWordHunks(words, line.text).some(
    (hunk) =>
      /\S\s+\S/.test(line.text.slice(hunk.from, hunk.to)) &&
      line.text.slice(hunk.from, from).trim() &&
      line.text.slice(from, hunk.to).trim(),
  );
  if (isInNewText) return showSaveFirstWarning(context);
  const distances = Array.from({ length: words.length + 1 }, (_, index) =>
    Math.abs(getBoundaryOffset(words, line.text, index) - from),
  );
  const index = distances.lastIndexOf(Math.min(...distances));
  const word = words[index];
  if (!index || !word) {
    const message = gettext("Click between the two words where the sentence should be split.");
    return context.showMessage(message, "warning");
  }
  queueOperation(context, { kind: "split" }, [line], [word]);
  context.showMessage(gettext("The sentence is split."));
  const newLine = context.store.lines.find(({ segment }) => segment.words[0]?.id === word.id);
  if (newLine) context.goToLine(newLine);
}

export function joinWithPreviousSegment(context: EditorContext): void {
  const { store, view } = context;
  const line = view.currentLine;
  if (!line) return;
  const previous = store.lines[store.lines.indexOf(line) - 1];
  if (!previous) return context.showMessage(gettext("This is the first sentence."), "warning");
  if (!checkLines(context, [previous, line])) return;
  const [lastWord, firstWord] = [previous.segment.words.at(-1), line.segment.words[0]];
  if (!lastWord || !firstWord) {
    return context.showMessage(gettext("Only sentences that have text can be joined."), "warning");
  }
  const speakerIds = [previous, line].map(({ segment }) => segment.speaker);
  if (speakerIds.every(Boolean) && speakerIds[0] !== speakerIds[1]) {
    const message = gettext(
      "These sentences have different speakers. Give them the same one first.",
    );
    return context.showMessage(message, "warning");
  }
  queueOperation(context, { kind: "join" }, [previous, line], [lastWord, firstWord]);
  context.showMessage(gettext("The sentences are joined."));
}

/** Return the selected words if they are a part of one sentence, or else none. */
export function getSelectedWords([range, ...otherRanges]: LineRange[]): Word[] {
  if (!range || otherRanges.length || range.from === range.to) return [];
  const { segment, text } = range.line;
  const { startIndex, endIndex } = getSelectedSpan(segment, text, range);
  const words = segment.words.slice(startIndex, endIndex);
  return words.length < segment.words.length ? words : [];
}

/** Give the selected words, or else the selected sentences, to the speaker `name`. */
export function assignSpeaker(context: EditorContext, name: string): void {
  const ranges = context.view.selectedRanges;
  const lines = ranges.map(({ line }) => line).filter(({ segment }) => segment.id !== null);
  queueOperation(context, { kind: "assign", speaker: name }, lines, getSelectedWords(ranges));
}

/** Align `line` within `range` or, without one, wherever it is found nearby. */
export function moveSegment(context: EditorContext, line: TranscriptLine, range?: TimeRange): void {
  if (!checkLines(context, [line])) return;
  const fields = range && { start: range.start, end: range.end };
  queueOperation(context, { kind: fields ? "retime" : "realign", ...fields }, [line]);
  context.showMessage(gettext("Aligning the sentence…"));
}

export function undoLastOperation(context: EditorContext): void {
  const { store, lastOperation: operation } = context;
  if (!operation) return;
  operation.isCancelled = true;
  if (!store.server.operations.includes(operation)) store.server.operations.push(operation);
  context.lastOperation = undefined;
  context.showMessage("");
  context.operationSync.saveOperation(operation);
  publishOperations(context);
}

/** Return whether the user may change the structure of `lines`, or else show why not. */
export function checkLines(context: EditorContext, lines: TranscriptLine[]): boolean {
  const { can_edit, cannot_edit, user } = context.recording;
  if (!can_edit) context.showMessage(cannot_edit, "warning");
  else if (!user) {
    const message = gettext("Log in to split, join or move sentences, or to set speakers.");
    context.showMessage(message, "warning");
  } else if (lines.some(({ segment }) => segment.id === null)) showSaveFirstWarning(context);
  else return true;
  return false;
}

function showSaveFirstWarning(context: EditorContext): void {
  context.showMessage(gettext("Save this sentence first."), "warning");
}

function queueOperation(
  context: EditorContext,
  fields: OperationFields,
  lines: TranscriptLine[],
  words: Word[] = [],
): void {
  context.lastOperation = context.store.server.addOperation(
    fields,
    lines.map(({ segment }) => segment),
    words,
  );
  context.operationSync.saveOperation(context.lastOperation);
  publishOperations(context);
}

function publishOperations(context: EditorContext): void {
  context.store.updatePreview();
  context.commitChanges();
  context.view.focus();
  context.sync.scheduleSend();
}
