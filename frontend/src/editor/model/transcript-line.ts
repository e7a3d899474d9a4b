import { generateUuid } from "../../common/uuid";
import { joinTokens, locateWords, normalizeText, splitTokens } from "./diff";
import { applyChanges, mergeTexts } from "./merge";
import type { Edit, EditRequest, EditResult, Segment, TextRange, Token, WordSpan } from "./types";
import { applyReplacement, buildReplacement, locateReplacement } from "./word-spans";
import { isChecked } from "./words";

/** One edit of a line, queued or sent. */
export interface Submission {
  request: EditRequest;
  /** The text of the whole line at submission. */
  text: string;
  /** Undefined until the server has responded. */
  result?: EditResult;
}

/** The part of a line that a draft persists. */
export interface LineState {
  segment: Segment;
  text: string;
  submissions: Submission[];
  hasConflict: boolean;
  isOrphaned: boolean;
  conflictBase?: Token[];
}

export type LineStatus =
  | "clean"
  | "unsent"
  | "sending"
  | "pending"
  | "rejected"
  | "failed"
  | "disputed"
  | "conflict"
  | "orphaned";

export const isApplied = ({ result }: Submission) =>
  result?.state === "accepted" || result?.state === "flagged";

/** Whether `submission` is queued, pending, or applied with its transcript delta still to come. */
export const isInFlight = (submission: Submission) =>
  !submission.result || submission.result.state === "pending" || isApplied(submission);

/** One line of the editor: a server segment plus the user's local changes to it. */
export class TranscriptLine implements LineState {
  text: string;
  /** Oldest first. Each covers the words of its predecessor, so the last determines the status. */
  submissions: Submission[] = [];
  /** Another user has changed words that this user has changed too. */
  hasConflict = false;
  /** While `hasConflict` is set: the merge base of the two versions. */
  conflictBase?: Token[];
  /** How often the user has changed or submitted the line in this tab. */
  changeCount = 0;
  /** The text belongs to no segment: its segment was removed, or shows another draft. */
  isOrphaned = false;
  /** The result of the last edit that was applied since the page loaded. */
  verdict?: EditResult;

  constructor(public segment: Segment) {
    this.text = joinTokens(segment.words);
  }

  get lastSubmission(): Submission | undefined {
    return this.submissions.at(-1);
  }

  get serverText(): string {
    return joinTokens(this.segment.words);
  }

  /** Whether `text` differs from the last submission or, without one, from the server's text. */
  get isDirty(): boolean {
    const baseText = this.lastSubmission?.text ?? this.serverText;
    return this.text !== baseText && normalizeText(this.text) !== normalizeText(baseText);
  }

  get status(): LineStatus {
    const { lastSubmission, isDirty } = this;
    if (lastSubmission && !isDirty && isInFlight(lastSubmission)) {
      return lastSubmission.result ? "pending" : "sending";
    }
    if (!lastSubmission && !isDirty) return "clean";
    if (this.isOrphaned) return "orphaned";
    if (this.hasConflict) return "conflict";
    if (isDirty) return "unsent";
    const state = lastSubmission?.result?.state;
    // The conflicting change has not arrived yet: see `TranscriptStore.classifyConflict`.
    if (state === "conflict") return "pending";
    return state === "rejected" || state === "failed" || state === "disputed" ? state : "unsent";
  }

  /** Whether the line has any state besides its text, which a verdict card may depend on. */
  get hasEditState(): boolean {
    return !!this.lastSubmission || !!this.verdict || this.hasConflict || this.isOrphaned;
  }

  get isFullyChecked(): boolean {
    return this.segment.words.length > 0 && this.segment.words.every(isChecked);
  }

  get fullSpan(): WordSpan {
    return { startIndex: 0, endIndex: this.segment.words.length };
  }

  /** The range of the last submission's problem, while `text` still contains the submitted text. */
  get problemRange(): TextRange | undefined {
    const { lastSubmission, segment, text } = this;
    if (!lastSubmission?.result?.problem || isApplied(lastSubmission)) return undefined;
    const { request } = lastSubmission;
    const { startIndex } = locateReplacement(segment, request);
    const leftWordRange = locateWords(segment.words, text)[startIndex - 1];
    const editOffset = text.indexOf(request.text, leftWordRange?.to);
    if (editOffset < 0) return undefined;
    const codePoints = Array.from(request.text);
    const toTextOffset = (codePointIndex: number) =>
      editOffset + codePoints.slice(0, codePointIndex).join("").length;
    const [from, to] = lastSubmission.result.problem.offset;
    return { from: toTextOffset(from), to: toTextOffset(to) };
  }

  /** Rebase the local changes onto `segment`, the server's new version. */
  rebaseOnto(segment: Segment): void {
    const baseWords = this.segment.words;
    const remoteText = joinTokens(segment.words);
    const submittedTexts = this.submissions.map((submission) => submission.text);
    const merged = mergeTexts(baseWords, this.text, remoteText, submittedTexts);
    for (const submission of this.submissions) {
      submission.text = mergeTexts(baseWords, submission.text, remoteText, submittedTexts).text;
    }
    if (remoteText !== this.serverText && !this.lastSubmission) this.verdict = undefined;
    this.segment = segment;
    this.text = merged.text;
    if (merged.hasConflict && !this.hasConflict) this.conflictBase = baseWords;
    this.hasConflict =
      (this.hasConflict || merged.hasConflict) &&
      normalizeText(this.text) !== normalizeText(remoteText);
  }

  /** Return the server's text plus those of the user's changes that do not conflict with it. */
  getNonConflictingText(): string {
    const { conflictBase, serverText, text } = this;
    if (!this.hasConflict || !conflictBase) return serverText;
    return applyChanges(conflictBase, serverText, text).text;
  }

  /** Return an edit that covers every difference from the server's words, and `extraSpans`. */
  buildRequest(
    baseRevision: number,
    extraSpans: WordSpan[] = [],
    soundsLike: Record<string, string> = {},
  ): EditRequest {
    const { isDirty, segment, text } = this;
    // The server has no record of an edit whose request failed, so nothing may refer to it.
    const failed = this.lastSubmission?.result?.isRequestError ? this.lastSubmission : undefined;
    const previous = this.submissions.at(failed ? -2 : -1);
    const inheritedSpans = [previous, isDirty ? undefined : failed].flatMap((submission) =>
      submission ? locateReplacement(segment, submission.request) : [],
    );
    return {
      ...buildReplacement(segment, text, [...extraSpans, ...inheritedSpans]),
      key: generateUuid(),
      base_revision: baseRevision,
      builds_on: previous && isInFlight(previous) ? previous.request.key : null,
      replaces: previous && !isInFlight(previous) ? previous.request.key : null,
      sounds_like: { ...previous?.request.sounds_like, ...soundsLike },
      speaker: segment.speaker,
    };
  }

  /** Queue `request`, which other lines share if it continues into their segments. */
  addSubmission(request: EditRequest): void {
    if (this.lastSubmission?.result?.isRequestError) this.submissions.pop();
    this.submissions.push({ request, text: this.text });
    this.hasConflict = false;
    this.conflictBase = undefined;
    this.verdict = undefined;
  }

  /** Load an open edit from another browser. If it spans lines, the first gets its whole text. */
  loadEdit(edit: Edit, baseRevision: number, isFirstLine = true): void {
    const { key, segment, next_segments, word_ids, left_id, right_id, start, end, text } = edit;
    const request: EditRequest = {
      ...{ key, segment, next_segments, word_ids, left_id, right_id, start, end, text },
      base_revision: baseRevision,
      builds_on: null,
      replaces: null,
      sounds_like: {},
      speaker: this.segment.speaker,
    };
    this.text = applyReplacement(this.segment, isFirstLine ? edit : { ...edit, text: "" });
    if (edit.state === "conflict" && isFirstLine && this.segment.words.length) {
      const baseText = applyReplacement(this.segment, { ...edit, text: edit.old_text ?? "" });
      const baseWords = splitTokens(baseText);
      const merged = mergeTexts(baseWords, this.text, this.serverText);
      this.text = merged.text;
      this.hasConflict = merged.hasConflict;
      this.conflictBase = merged.hasConflict ? baseWords : undefined;
    }
    this.submissions = [{ request, text: this.text, result: edit }];
  }

  /** Remove the submissions, and retain any text typed after the last one. */
  clearSubmissions(): void {
    const { lastSubmission, isDirty, serverText, text } = this;
    if (!isDirty) this.resetToServerText();
    else if (lastSubmission && isApplied(lastSubmission)) {
      // The server may have put some of the submitted words into other segments.
      const merged = mergeTexts(splitTokens(lastSubmission.text), text, serverText);
      if (!merged.hasConflict && merged.text !== text) {
        [this.text, this.hasConflict, this.conflictBase] = [merged.text, false, undefined];
      }
    }
    this.submissions = [];
  }

  resetToServerText(): void {
    this.text = this.serverText;
    this.submissions = [];
    this.hasConflict = false;
    this.conflictBase = undefined;
  }
}
