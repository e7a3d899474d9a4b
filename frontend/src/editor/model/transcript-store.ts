import { joinTokens, normalizeText } from "./diff";
import { combineRequests, findLinkedLines, findSharingLines } from "./linked-lines";
import { findOverlappingLines } from "./overlaps";
import { combinePieces, cutIntoPieces, embedPiece, indexWords, planRegrouping } from "./regrouping";
import { getTextTimeRanges, isRestricted } from "./restrictions";
import { type SegmentUpdate, ServerTranscript } from "./server-transcript";
import { getOverlap } from "./time-ranges";
import { isApplied, type LineState, TranscriptLine } from "./transcript-line";
import type {
  Edit,
  Segment,
  Speaker,
  TextRange,
  TimeRange,
  TranscriptDelta,
  WordSpan,
} from "./types";

/** `identical`: the transcript has the user's text. `merged`: their changes remain, unsaved. */
export type ConflictOutcome = "conflict" | "identical" | "merged";

/** A range of the text that `source` had, which now starts at `offset` in `target`. */
export interface TextMove extends TextRange {
  source: LineState;
  target: TranscriptLine;
  offset: number;
}

/** The transcript with the user's local changes: one line per segment, in order of time. */
export class TranscriptStore {
  lines: TranscriptLine[] = [];
  speakers: Speaker[] = [];
  restrictedRanges: TimeRange[] = [];
  revision = 0;
  /** The lines that may have local state, so that a keystroke need not scan all lines. */
  readonly trackedLines = new Set<TranscriptLine>();
  /** Keys of the edits that the user has discarded, until the server has dismissed them. */
  readonly discardedEditKeys = new Set<string>();
  /** Lines that `unloadLine` has reset, until the draft store has unbound them. */
  readonly unloadedLines = new Set<TranscriptLine>();
  /** The text that splits and joins have moved, until the view has moved the caret with it. */
  readonly textMoves: TextMove[] = [];
  readonly server = new ServerTranscript();
  private readonly linesBySegmentId = new Map<number | null, TranscriptLine>();
  private readonly knownEditKeys = new Set<string>();

  applyDelta(delta: TranscriptDelta): void {
    this.revision = delta.revision;
    this.restrictedRanges = delta.restricted;
    for (const line of this.trackedLines) {
      if (isRestricted(getTextTimeRanges(line.segment), delta.restricted)) this.unloadLine(line);
    }
    this.applyUpdate(this.server.applyDelta(delta));
    this.clearAppliedSubmissions();
  }

  /** Show the result of `server.operations`, after a change to them. */
  updatePreview(): void {
    this.applyUpdate(this.server.updatePreview());
  }

  /** Queue one edit for the changes to `line` and to the lines that they continue into. */
  submitLine(
    line: TranscriptLine,
    extraSpans: WordSpan[] = [],
    soundsLike: Record<string, string> = {},
  ): void {
    const lines = findLinkedLines(this.lines, line);
    const request = combineRequests(lines, (item, spans) =>
      item.buildRequest(
        this.revision,
        item === line ? [...spans, ...extraSpans] : spans,
        soundsLike,
      ),
    );
    for (const item of lines) {
      item.addSubmission(this.server.resolveSegments(request));
      this.markChanged(item);
    }
  }

  /** Clear the submissions that `revision` includes, and remove obsolete lines. */
  clearAppliedSubmissions(): void {
    for (const line of this.trackedLines) {
      const submission = line.lastSubmission;
      const appliedRevision = submission?.result?.revision ?? 0;
      if (submission && isApplied(submission) && appliedRevision <= this.revision) {
        line.verdict = submission.result;
        this.queueDismissals(line);
        line.clearSubmissions();
      }
      const isObsolete = line.isOrphaned || (line.segment.id === null && !!line.verdict);
      if (line.status === "clean" && isObsolete) this.removeLine(line);
    }
  }

  /** Load those of the user's open `edits` that this tab does not have yet. */
  loadOpenEdits(edits: Edit[]): void {
    for (const edit of edits.toReversed()) {
      if (this.knownEditKeys.has(edit.key)) continue;
      const segmentLines = this.findEditLines(edit);
      if (segmentLines.some(({ status }) => status !== "clean")) continue;
      const lines = segmentLines.length ? segmentLines : [this.addEmptyLine(edit)];
      lines.forEach((line, index) => {
        line.isOrphaned = !segmentLines.length && edit.segment !== null;
        line.loadEdit(edit, this.revision, !index);
        this.trackLine(line);
      });
    }
  }

  /** As `restoreLine`, for a `state` whose words may have moved to other segments since. */
  restoreLines(state: LineState): TranscriptLine[] {
    const pieces = cutIntoPieces(
      state,
      this.indexSegments(state.segment.words.map(({ id }) => id)),
    );
    if (pieces.every(({ target }) => target.id === state.segment.id))
      return [this.restoreLine(state)];
    return pieces
      .filter(({ text, words, submissions }) => submissions.length || text !== joinTokens(words))
      .map((piece) => this.restoreLine(combinePieces(piece.target, embedPiece(piece)).state));
  }

  /** Restore `state` from an earlier visit or another tab, and return the line that shows it. */
  restoreLine(state: LineState): TranscriptLine {
    const segmentLine = this.getSegmentLine(state.segment.id);
    const restored = Object.assign(new TranscriptLine(state.segment), state);
    if (segmentLine) restored.rebaseOnto(segmentLine.segment);
    // The lines of other segments can share an edit with this one.
    const candidates = [...this.trackedLines].filter(
      (line) => !segmentLine || line === segmentLine || line.segment.id === null,
    );
    const duplicate = candidates.find((line) => isDuplicate(line, restored));
    if (duplicate) return duplicate;

    // `loadOpenEdits` may already have loaded one of these edits, without the text typed after it.
    const editKeys = new Set(state.submissions.map(({ request }) => request.key));
    for (const line of candidates) {
      const isUnchanged = !line.changeCount && !line.isDirty;
      if (isUnchanged && editKeys.has(line.lastSubmission?.request.key ?? "")) {
        this.unloadLine(line);
      }
    }
    const line =
      segmentLine?.status === "clean"
        ? segmentLine
        : this.addEmptyLine(state.segment, state.segment.speaker);
    const { segment, text, submissions, hasConflict, conflictBase } = restored;
    Object.assign(line, { text, submissions, hasConflict, conflictBase });
    if (line !== segmentLine) line.isOrphaned = state.isOrphaned || segment.id !== null;
    this.trackLine(line);
    return line;
  }

  /** Reset `line` without dismissing its edits or deleting its draft. */
  unloadLine(line: TranscriptLine): void {
    for (const { request } of line.submissions) this.knownEditKeys.delete(request.key);
    line.resetToServerText();
    line.changeCount = 0;
    line.verdict = undefined;
    this.unloadedLines.add(line);
    if (line.segment.id === null) this.removeLine(line);
  }

  /** Call after the user has typed in `line` or submitted it. */
  markChanged(line: TranscriptLine): void {
    line.changeCount++;
    this.trackLine(line);
  }

  /**
   * Decide whether the user must resolve the edit of `line` that the server reported as a conflict.
   * Call after applying the delta that contains the conflicting change.
   */
  classifyConflict(line: TranscriptLine): ConflictOutcome {
    const isNewSpeech = !line.segment.words.length;
    const serverTexts = [line, ...(isNewSpeech ? findOverlappingLines(this.lines, line) : [])].map(
      ({ serverText }) => normalizeText(serverText),
    );
    if (serverTexts.includes(normalizeText(line.text))) {
      this.discardChanges(line);
      return "identical";
    }
    line.hasConflict ||= isNewSpeech;
    if (line.hasConflict) return "conflict";
    this.discardChanges(line, line.text);
    return "merged";
  }

  /** Add a line for speech that has no segment. */
  addEmptyLine({ start, end }: TimeRange, speakerId: number | null = null): TranscriptLine {
    const line = new TranscriptLine({ id: null, start, end, speaker: speakerId, words: [] });
    this.insertLines([line]);
    this.trackLine(line);
    return line;
  }

  /** Discard the edits of `line`. Its text becomes `retainedText`, by default the server's. */
  discardChanges(line: TranscriptLine, retainedText = line.serverText): void {
    this.queueDismissals(line);
    line.resetToServerText();
    line.text = retainedText;
    if (line.segment.id === null && !retainedText) this.removeLine(line);
    else this.markChanged(line);
  }

  /** As `discardChanges`, for `line` and the other lines of its last edit. */
  discardEdit(line: TranscriptLine): void {
    for (const item of [...findSharingLines(this.trackedLines, line), line])
      this.discardChanges(item);
  }

  /** Move the text of `source` to `target`, by default the line that overlaps it most, if any. */
  moveText(source: TranscriptLine, target?: TranscriptLine): TranscriptLine {
    const getSourceOverlap = (line: TranscriptLine) => getOverlap(line.segment, source.segment);
    const [bestMatch] = this.lines
      .filter((line) => line !== source && !line.isOrphaned && getSourceOverlap(line) > 0)
      .sort((a, b) => getSourceOverlap(b) - getSourceOverlap(a));
    target ??= bestMatch ?? this.addEmptyLine(source.segment);
    const { text } = source;
    this.discardChanges(source);
    if (target.isDirty && normalizeText(target.text) !== normalizeText(text)) {
      // Preserve the target's unsaved text in an orphaned line.
      const orphan = this.addEmptyLine(target.segment, target.segment.speaker);
      orphan.text = target.text;
      orphan.isOrphaned = true;
      this.markChanged(orphan);
    }
    target.text = text;
    this.markChanged(target);
    return target;
  }

  /** Return the gap between segments and restricted ranges that contains `time`, if any. */
  findGapAtTime(time: number, recordingDuration: number): TimeRange | undefined {
    const gap = { start: 0, end: recordingDuration };
    for (const range of [...this.lines.map((line) => line.segment), ...this.restrictedRanges]) {
      if (range.end <= time) gap.start = Math.max(gap.start, range.end);
      else if (range.start >= time) gap.end = Math.min(gap.end, range.start);
      else return undefined;
    }
    return gap;
  }

  isRangeRestricted({ start, end }: TimeRange): boolean {
    return this.restrictedRanges.some((range) => start < range.end && range.start < end);
  }

  /** Return the last line that starts at or before `time`, or else the first line. */
  getLineAtTime(time: number): TranscriptLine | undefined {
    return this.lines.findLast((line) => line.segment.start <= time) ?? this.lines[0];
  }

  private applyUpdate({ segments, removed, speakers }: SegmentUpdate): void {
    this.speakers = speakers;
    this.moveRegroupedText(segments, removed);
    for (const segmentId of removed) {
      const line = this.linesBySegmentId.get(segmentId);
      if (line) this.detachLine(line);
    }
    const newLines = [];
    for (const segment of segments) {
      let line = this.linesBySegmentId.get(segment.id) ?? this.findSourceLine(segment);
      if (line) {
        line.rebaseOnto(segment);
        line.isOrphaned = false;
      } else {
        line = new TranscriptLine(segment);
        newLines.push(line);
      }
      this.linesBySegmentId.set(segment.id, line);
    }
    this.insertLines(newLines);
  }

  /** Give each of `segments` that has words of another a line with those words' local text. */
  private moveRegroupedText(segments: Segment[], removedIds: number[]): void {
    const changedLines = [...segments.map(({ id }) => id), ...removedIds].flatMap(
      (id) => this.linesBySegmentId.get(id) ?? [],
    );
    const { sources, results } = planRegrouping(changedLines, segments);
    for (const source of sources) this.linesBySegmentId.delete(source.segment.id);
    const newLines = [];
    for (const { target, pieces, state, offsets } of results) {
      // The line that starts with the same word stays, so that the caret and the scroll do too.
      const firstWordId = state.segment.words[0]?.id;
      let line = [...sources].find(({ segment }) => segment.words[0]?.id === firstWordId);
      if (line) sources.delete(line);
      else newLines.push((line = new TranscriptLine(target)));
      // A line whose words were all replaced has no piece, and keeps its text as an orphan.
      const displacedLine = this.linesBySegmentId.get(target.id);
      if (displacedLine) this.detachLine(displacedLine);
      this.linesBySegmentId.set(target.id, Object.assign(line, state));
      if (line.status !== "clean") this.markChanged(line);
      for (const [index, { source, from, to }] of pieces.entries()) {
        this.textMoves.push({ source, from, to, target: line, offset: offsets[index] ?? 0 });
      }
    }
    for (const source of sources) this.removeLine(source);
    this.insertLines(newLines);
  }

  /** Return a lookup for the shown segments that have any of `wordIds`. */
  private indexSegments(wordIds: number[]) {
    return indexWords(this.findWordLines(wordIds).map(({ segment }) => segment));
  }

  private findWordLines(wordIds: number[]): TranscriptLine[] {
    const ids = new Set(wordIds);
    return this.lines.filter(({ segment }) => segment.words.some(({ id }) => ids.has(id)));
  }

  /** Return the lines that have the words of `edit`, or a neighbor, or else its segment. */
  private findEditLines({ word_ids, left_id, right_id, segment }: Edit): TranscriptLine[] {
    const lines = [word_ids, [left_id ?? right_id ?? 0]]
      .map((wordIds) => this.findWordLines(wordIds))
      .find(({ length }) => length);
    return lines ?? [this.getSegmentLine(segment)].filter((line) => !!line);
  }

  private getSegmentLine(segmentId: number | null): TranscriptLine | undefined {
    return segmentId === null ? undefined : this.linesBySegmentId.get(segmentId);
  }

  private trackLine(line: TranscriptLine): void {
    this.trackedLines.add(line);
    for (const { request } of line.submissions) this.knownEditKeys.add(request.key);
  }

  private queueDismissals(line: TranscriptLine): void {
    for (const submission of line.submissions) {
      if (!isApplied(submission)) this.discardedEditKeys.add(submission.request.key);
    }
  }

  /** Return the line whose submission created `newSegment`. */
  private findSourceLine(newSegment: Segment): TranscriptLine | undefined {
    return [...this.trackedLines].find(
      (line) =>
        line.segment.id === null &&
        getOverlap(line.segment, newSegment) > 0 &&
        line.submissions.some(({ text }) => normalizeText(text) === joinTokens(newSegment.words)),
    );
  }

  /** Handle the removal of the line's segment. A line with local changes becomes an orphan. */
  private detachLine(line: TranscriptLine): void {
    this.linesBySegmentId.delete(line.segment.id);
    if (line.status === "clean") this.removeLine(line);
    line.segment = { ...line.segment, id: null, words: [] };
    line.isOrphaned = true;
  }

  private removeLine(line: TranscriptLine): void {
    this.lines = this.lines.filter((other) => other !== line);
    this.trackedLines.delete(line);
  }

  // Existing lines keep their order even if their times change, or the caret would jump.
  private insertLines(newLines: TranscriptLine[]): void {
    if (!newLines.length) return;
    const stack = newLines.sort((a, b) => a.segment.start - b.segment.start).reverse();
    const mergedLines = [];
    for (const line of this.lines) {
      while ((stack.at(-1)?.segment.start ?? Infinity) < line.segment.start) {
        mergedLines.push(...stack.splice(-1));
      }
      mergedLines.push(line);
    }
    this.lines = mergedLines.concat(stack.reverse());
  }
}

/** Whether `line` already contains all the unsaved text of `restored`. */
function isDuplicate(line: TranscriptLine, restored: TranscriptLine): boolean {
  const editKey = restored.lastSubmission?.request.key;
  if (editKey && !line.submissions.some(({ request }) => request.key === editKey)) return false;
  if (editKey && !restored.isDirty) return true;
  const isSameSegment = line.segment.start === restored.segment.start;
  return line.status !== "clean" && isSameSegment && line.text === restored.text;
}
