/** Builds the card below a line that shows the result of its edit and the available actions. */
import type { WidgetType } from "@codemirror/view";
import { acceptServerText, discardLineChanges, submitLine } from "../commands/editing";
import { playWithPadding } from "../commands/playback";
import type { EditorContext } from "../context";
import { findSharingLines, shareSubmission } from "../model/linked-lines";
import { findDuplicateLine, findLongestGap, findOverlappingLines } from "../model/overlaps";
import type { TranscriptLine } from "../model/transcript-line";
import type { EditResult } from "../model/types";
import { openPronunciationDialog } from "./pronunciation-dialog";
import { type CardAction, type CardContent, VerdictWidget } from "./verdict-widget";

export function createVerdictCard(
  context: EditorContext,
  line: TranscriptLine,
): WidgetType | undefined {
  const content = buildCardContent(context, line);
  return content && new VerdictWidget(line, content);
}

function buildCardContent(context: EditorContext, line: TranscriptLine): CardContent | undefined {
  const { verdict, status } = line;
  const result = line.lastSubmission?.result;
  if (status === "orphaned") return buildOrphanCard(context, line);
  if (status === "conflict" && line.segment.id === null) return buildOverlapCard(context, line);
  if (status === "conflict") return buildConflictCard(context, line);
  // An edit across several lines has one card, below the last of them.
  const nextLine = context.store.lines[context.store.lines.indexOf(line) + 1];
  if (
    nextLine &&
    (shareSubmission(line, nextLine) ||
      (verdict && verdict.revision === nextLine.verdict?.revision))
  )
    return undefined;
  if (result?.state === "rejected") return buildRejectedCard(context, line, result);
  if (result?.state === "failed") return buildFailedCard(context, line, result);
  if (result?.state === "disputed") return buildDisputedCard(context, line);
  if (status === "clean" && verdict?.state === "flagged") {
    return buildFlaggedCard(context, line, verdict);
  }
  return undefined;
}

function buildOrphanCard(context: EditorContext, line: TranscriptLine): CardContent {
  const moveText = () => {
    const target = context.store.moveText(line);
    context.commitChanges();
    context.goToLine(target);
  };
  return {
    severity: "warning",
    title: gettext("Your text has been kept."),
    text: gettext("Its sentence was replaced, or you changed it in another tab as well."),
    actions: [[gettext("Use this text here"), moveText], createDiscardAction(context, line)],
  };
}

function buildConflictCard(context: EditorContext, line: TranscriptLine): CardContent {
  return {
    severity: "warning",
    title: gettext("Somebody else has just changed these words."),
    text: gettext("Listen again and choose."),
    versions: [
      [gettext("Their text"), line.serverText],
      [gettext("Your text"), line.text],
    ],
    actions: [
      ...createConflictActions(context, line),
      [gettext("Save mine"), () => resubmitLine(context, line)],
    ],
  };
}

/** Build the card of a new segment that the server rejected because its time range has text. */
function buildOverlapCard(context: EditorContext, line: TranscriptLine): CardContent {
  const { store } = context;
  const overlappingLines = findOverlappingLines(store.lines, line);
  const gap = findLongestGap(line.segment, overlappingLines);
  const duplicate = findDuplicateLine(store.lines, line) ?? (gap ? undefined : overlappingLines[0]);
  const saveLine = (target: TranscriptLine) => {
    submitLine(context, target);
    context.goToLine(target);
  };
  const actions = createConflictActions(context, line);
  if (duplicate) {
    actions.push([gettext("Save mine"), () => saveLine(store.moveText(line, duplicate))]);
  }
  if (gap) {
    const saveInGap = () => {
      line.segment = { ...line.segment, ...gap };
      saveLine(line);
    };
    actions.push([duplicate ? gettext("Keep both") : gettext("Save mine"), saveInGap]);
  }
  return {
    severity: "warning",
    title: gettext("Part of this passage already has text."),
    text: duplicate
      ? gettext("Listen again and choose.")
      : gettext("Yours can be saved in the pause beside it."),
    versions: [
      [gettext("Their text"), overlappingLines.map(({ serverText }) => serverText).join(" ")],
      [gettext("Your text"), line.text],
    ],
    actions,
  };
}

function buildRejectedCard(
  context: EditorContext,
  line: TranscriptLine,
  result: EditResult,
): CardContent {
  const { problem } = result;
  const goToProblem = () => {
    const lines = findSharingLines(context.store.trackedLines, line);
    const target = lines.find(({ problemRange }) => problemRange) ?? line;
    context.goToLine(target, target.problemRange, { forTyping: true });
  };
  const actions: CardAction[] = [
    createPlayProblemAction(context, line, result),
    [gettext("Fix it"), goToProblem],
  ];
  if (problem?.word) {
    const openDialog = () => {
      const suggestion = context.recording.respells_in_letters ? problem.heard : "";
      openPronunciationDialog(context, line, problem.word, suggestion);
    };
    actions.push([gettext("How is it pronounced?"), openDialog]);
  }
  actions.push(...createDisputeActions(context, line), createDiscardAction(context, line));
  return { severity: "error", title: gettext("Not saved yet."), text: result.reason, actions };
}

function buildFailedCard(
  context: EditorContext,
  line: TranscriptLine,
  result: EditResult,
): CardContent {
  const actions: CardAction[] = [
    [gettext("Try again"), () => resubmitLine(context, line)],
    ...createDisputeActions(context, line),
    createDiscardAction(context, line),
  ];
  return { severity: "error", title: gettext("Not saved yet."), text: result.reason, actions };
}

function buildDisputedCard(context: EditorContext, line: TranscriptLine): CardContent {
  return {
    severity: "info",
    title: gettext("Sent to a reviewer."),
    text: gettext("Others will see your text once it is approved."),
    actions: [[gettext("Take it back"), () => discardLineChanges(context, line), "subtle"]],
  };
}

function buildFlaggedCard(
  context: EditorContext,
  line: TranscriptLine,
  verdict: EditResult,
): CardContent {
  const closeCard = () => {
    for (const other of context.store.trackedLines) {
      if (other.verdict?.revision === verdict.revision) other.verdict = undefined;
    }
    context.commitChanges();
    context.view.focus();
  };
  return {
    severity: "warning",
    title: gettext("Saved, and flagged."),
    text: verdict.reason,
    actions: [
      createPlayProblemAction(context, line, verdict),
      [gettext("Close"), closeCard, "subtle"],
    ],
  };
}

function resubmitLine(context: EditorContext, line: TranscriptLine): void {
  submitLine(context, line);
  context.view.focus();
}

function createDiscardAction(context: EditorContext, line: TranscriptLine): CardAction {
  return [gettext("Discard my text"), () => discardLineChanges(context, line), "subtle"];
}

function createPlayProblemAction(
  context: EditorContext,
  line: TranscriptLine,
  { problem }: EditResult,
): CardAction {
  const range = problem ?? line.lastSubmission?.request;
  return [gettext("Play that spot"), () => playWithPadding(context, range ?? line.segment)];
}

function createConflictActions(context: EditorContext, line: TranscriptLine): CardAction[] {
  return [
    [gettext("Play the sentence"), () => context.player.playRange(line.segment)],
    [gettext("Keep theirs"), () => acceptServerText(context, line)],
  ];
}

/** Return no action unless the server has an edit with the line's current text. */
function createDisputeActions(context: EditorContext, line: TranscriptLine): CardAction[] {
  const submission = line.lastSubmission;
  if (!submission || submission.result?.isRequestError || line.isDirty) return [];
  const disputeEdit = () => {
    context.sync
      .disputeSubmission(line, submission)
      .catch((error: unknown) => context.showMessage((error as Error).message, "error"));
  };
  return [[gettext("Send to a reviewer"), disputeEdit]];
}
