import { requireElement } from "../common/dom";
import type { Player } from "../editor/playback/player";
import { findParagraph, type Paragraph, type Word } from "./paragraphs";
import { isInViewport, scrollToRectangle } from "./scrolling";
import { getTextRectangles } from "./text-ranges";

/** A media element rounds the time that it is given. */
const SEEK_TOLERANCE_SECONDS = 0.005;
const SCROLL_THRESHOLD_FRACTION = 0.8;
const USER_INPUT_DELAY_MS = 1500;

/** Highlights the word and the chapter at the player's time, and keeps that word in view. */
export class PlaybackTracker {
  private readonly highlight = requireElement("#word-highlight", HTMLElement);
  private readonly returnButton = requireElement("#return-button", HTMLButtonElement);
  private readonly chapterLinks = [...document.querySelectorAll<HTMLElement>("#chapters a")];
  private paragraph: Paragraph | undefined;
  private word: Word | undefined;
  private lastInputTime = -Infinity;

  constructor(
    private readonly transcript: HTMLElement,
    private readonly paragraphs: Paragraph[],
    private readonly player: Player,
  ) {
    player.addEventListener("timeupdate", () => this.update());
    player.addEventListener("statechange", () => this.updateReturnButton());
    player.audio.addEventListener("seeking", () => {
      this.update();
      if (!this.isHighlightVisible) this.scrollToHighlight();
    });
    this.returnButton.addEventListener("click", () => this.scrollToHighlight());
    addEventListener("scroll", () => this.updateReturnButton());
    for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      addEventListener(type, (event) => (this.lastInputTime = event.timeStamp), { passive: true });
    }
    new ResizeObserver(() => this.moveHighlight()).observe(transcript);
  }

  scrollToHighlight(isAnimated = false): void {
    if (this.word) scrollToRectangle(this.highlight.getBoundingClientRect(), isAnimated);
  }

  private get isHighlightVisible(): boolean {
    return !!this.word && isInViewport(this.highlight.getBoundingClientRect());
  }

  private update(): void {
    const time = this.player.currentTime + SEEK_TOLERANCE_SECONDS;
    this.updateChapter(time);
    const paragraph = findParagraph(this.paragraphs, time);
    const word = paragraph?.words.findLast(({ start }) => start <= time);
    if (word === this.word) return;
    // A user who has scrolled away from the highlight is reading something else.
    const isFollowing = this.player.isPlaying && (!this.word || this.isHighlightVisible);
    this.paragraph?.element.classList.remove("current");
    paragraph?.element.classList.add("current");
    this.paragraph = paragraph;
    this.word = word;
    this.moveHighlight();
    if (isFollowing) this.followHighlight();
    this.updateReturnButton();
  }

  private followHighlight(): void {
    const hasRecentInput = performance.now() - this.lastInputTime < USER_INPUT_DELAY_MS;
    const isSelecting = getSelection()?.isCollapsed === false;
    const { bottom } = this.highlight.getBoundingClientRect();
    const isNearBottom = bottom > innerHeight * SCROLL_THRESHOLD_FRACTION;
    if (!this.isHighlightVisible) this.scrollToHighlight();
    else if (isNearBottom && !hasRecentInput && !isSelecting) this.scrollToHighlight(true);
  }

  private moveHighlight(): void {
    const { paragraph, word, highlight } = this;
    const rectangles = paragraph && word ? getTextRectangles(paragraph.textElement, word) : [];
    const [first] = rectangles;
    highlight.hidden = !first;
    if (!first) return;
    // A mark divides a word into several rectangles, and so does a line break.
    const lineRectangles = rectangles.filter(({ top }) => top < first.top + first.height / 2);
    const left = Math.min(...lineRectangles.map((rectangle) => rectangle.left));
    const right = Math.max(...lineRectangles.map((rectangle) => rectangle.right));
    const origin = this.transcript.getBoundingClientRect();
    Object.assign(highlight.style, {
      left: `${left - origin.left}px`,
      top: `${first.top - origin.top}px`,
      width: `${right - left}px`,
      height: `${first.height}px`,
    });
  }

  private updateChapter(time: number): void {
    for (const link of this.chapterLinks) {
      const isCurrent = Number(link.dataset.start) <= time && time < Number(link.dataset.end);
      if (isCurrent) link.setAttribute("aria-current", "true");
      else link.removeAttribute("aria-current");
    }
  }

  private updateReturnButton(): void {
    this.returnButton.hidden = !this.player.isPlaying || !this.word || this.isHighlightVisible;
  }
}
