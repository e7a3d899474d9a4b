import { createElement, requireElement } from "../../common/dom";
import { submitLine } from "../commands/editing";
import { playWithPadding } from "../commands/playback";
import type { EditorContext } from "../context";
import type { LineRange } from "../model/navigation";
import type { LineStatus } from "../model/transcript-line";
import type { Repetition } from "./api";
import { createShortcutButton, typeText } from "./controls";
import { locateSuggestion } from "./locate";

/** In any other line, saving would also send text that the user has not chosen to send. */
const SAVABLE_STATUSES: LineStatus[] = ["clean", "sending", "pending"];

interface Review {
  current: Repetition;
  /** Where the user was before it. */
  origin: { range: LineRange | undefined; time: number; isPlaying: boolean };
}

const getRepetitionKey = ({ word_ids, name }: Repetition) => `${word_ids.join()} ${name}`;

/** Offers the other occurrences of a corrected name, and plays each for the user to decide. */
export class RepetitionBar {
  /** The keys of the edits that accepted a repetition. They must not reopen a closed bar. */
  readonly editKeys = new Set<string>();
  private queue: Repetition[] = [];
  private review: Review | undefined;
  /** A repetition is offered once, also if a later edit finds it again. */
  private readonly reviewedKeys = new Set<string>();
  private readonly message = createElement("p");
  private readonly buttons = {
    start: createShortcutButton(gettext("Listen there"), () => this.playRepetition(), "F9"),
    replace: createShortcutButton(gettext("Replace"), () => this.acceptRepetition(), "Control+1"),
    skip: createShortcutButton(gettext("Skip"), () => this.skipRepetition(), "Control+2"),
    close: createShortcutButton(gettext("Not now"), () => this.closeBar()),
  };
  private readonly element = createElement(
    "div",
    { id: "repetition-bar", hidden: true },
    this.message,
    createElement("div", {}, ...Object.values(this.buttons)),
  );

  constructor(private readonly context: EditorContext) {
    this.message.setAttribute("role", "status");
    requireElement("#find-bar", HTMLElement).before(this.element);
  }

  get isReviewing(): boolean {
    return !!this.review;
  }

  get isVisible(): boolean {
    return this.isReviewing || this.queue.length > 0;
  }

  addRepetitions(repetitions: Repetition[]): void {
    const queuedKeys = new Set(this.queue.map(getRepetitionKey));
    const isNew = (key: string) => !queuedKeys.has(key) && !this.reviewedKeys.has(key);
    this.queue.push(...repetitions.filter((item) => isNew(getRepetitionKey(item))));
    this.render();
  }

  /** Drop the repetitions whose words have changed, and show the rest. */
  render(): void {
    this.queue = this.queue.filter((item) => this.locateRepetition(item));
    const { review, buttons, message } = this;
    this.element.hidden = !this.isVisible;
    buttons.replace.hidden = buttons.skip.hidden = !review;
    buttons.replace.disabled = !review || !this.locateRepetition(review.current);
    const nodes = review ? this.describeReview(review) : [this.describeQueue()];
    // Rewriting a live region with the same text would announce it again.
    const content = createElement("span", {}, ...nodes);
    if (!message.firstChild?.isEqualNode(content)) message.replaceChildren(content);
  }

  /** Start the review, or play its current repetition again. */
  playRepetition(): void {
    const { view, player } = this.context;
    if (this.review) return this.presentRepetition(this.review.current);
    const { currentTime: time, isPlaying } = player;
    this.advanceReview({ range: view.selectedRanges[0], time, isPlaying });
  }

  acceptRepetition(): void {
    const { context, review } = this;
    const range = review && this.locateRepetition(review.current);
    if (!range) return;
    const canSave = SAVABLE_STATUSES.includes(range.line.status);
    typeText(context, range, review.current.text);
    if (canSave) submitLine(context, range.line);
    const submission = range.line.lastSubmission;
    if (canSave && submission) this.editKeys.add(submission.request.key);
    this.advanceReview(review.origin);
    if (canSave) return;
    const message = gettext("Replaced, but not saved: that sentence has other unsaved changes.");
    context.showMessage(message, "warning");
  }

  skipRepetition(): void {
    if (this.review) this.advanceReview(this.review.origin);
  }

  /** Drop every repetition, and return to where the user was before the review. */
  closeBar(): void {
    const { context } = this;
    const { player, store } = context;
    const origin = this.review?.origin;
    this.queue = [];
    this.review = undefined;
    const hadFocus = this.element.contains(document.activeElement);
    this.render();
    if (hadFocus) context.view.focus();
    if (!origin) return;
    const { range, time, isPlaying } = origin;
    if (range && store.lines.includes(range.line)) context.goToLine(range.line, range);
    player.pause();
    player.stopLooping();
    player.seekTo(time);
    if (isPlaying) player.play();
  }

  private advanceReview(origin: Review["origin"]): void {
    this.render();
    const current = this.queue.shift();
    if (!current) return this.closeBar();
    this.reviewedKeys.add(getRepetitionKey(current));
    this.review = { current, origin };
    this.render();
    this.presentRepetition(current);
  }

  private presentRepetition(repetition: Repetition): void {
    const range = this.locateRepetition(repetition);
    if (range) this.context.goToLine(range.line, range);
    playWithPadding(this.context, repetition);
  }

  private locateRepetition(repetition: Repetition): LineRange | undefined {
    return locateSuggestion(this.context.store.lines, repetition);
  }

  private describeQueue(): string {
    const count = this.queue.length;
    const names = [...new Set(this.queue.map(({ name }) => name))].join(", ");
    const format = ngettext(
      "“%(names)s” may have been said in %(count)s more place.",
      "“%(names)s” may have been said in %(count)s more places.",
      count,
    );
    return count ? interpolate(format, { names, count }, true) : "";
  }

  private describeReview({ current }: Review): (Node | string)[] {
    const count = this.queue.length;
    const remainder = createElement(
      "small",
      { className: "muted" },
      count
        ? interpolate(gettext("Places left: %(count)s"), { count }, true)
        : gettext("Last place"),
    );
    if (!this.locateRepetition(current))
      return [gettext("These words have changed."), " ", remainder];
    const { language: lang } = this.context.recording;
    return [
      createElement("del", { dir: "auto", lang }, current.old_text),
      " ",
      createElement("ins", { dir: "auto", lang }, current.text),
      " ",
      remainder,
    ];
  }
}
