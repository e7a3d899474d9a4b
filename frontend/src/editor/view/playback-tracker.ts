import { EditorView } from "@codemirror/view";
import { getWordRangeAtTime, type LineRange } from "../model/navigation";
import type { TranscriptLine } from "../model/transcript-line";
import type { TranscriptStore } from "../model/transcript-store";
import type { Player } from "../playback/player";
import type { TranscriptView } from "./transcript-view";

const AUTO_SCROLL_SUSPENSION_MS = 3000;
/** Browsers round a seek down slightly, which would highlight the previous word. */
const SEEK_TOLERANCE_SECONDS = 0.02;

/** Highlights the word being played and scrolls to it, unless the user has scrolled away. */
export class PlaybackTracker {
  /** Identifies the highlighted ranges, to skip redundant updates. */
  private highlightKey: string | undefined;
  private playingLine: TranscriptLine | undefined;
  private suspendedUntilMs = 0;

  constructor(
    private readonly view: TranscriptView,
    private readonly store: TranscriptStore,
    private readonly player: Player,
    private readonly playerBar: HTMLElement,
  ) {
    player.addEventListener("timeupdate", () => this.updateHighlight());
    player.addEventListener("seek", () => this.handleSeek());
    for (const eventType of ["wheel", "touchmove"]) {
      addEventListener(eventType, () => this.suspendAutoScroll(), { passive: true });
    }
  }

  /** Do not move the scroll position or the caret for AUTO_SCROLL_SUSPENSION_MS. */
  suspendAutoScroll(): void {
    this.suspendedUntilMs = performance.now() + AUTO_SCROLL_SUSPENSION_MS;
  }

  /** Scroll `offset` in `line` into view, with space for the following lines below it. */
  scrollToLine(line: TranscriptLine, offset = 0): void {
    const { editorView } = this.view;
    const position = this.view.getDocumentPosition(line, offset);
    const rect = editorView.coordsAtPos(position);
    const { top, height } = this.getTextViewport();
    if (rect && rect.top >= top + 0.08 * height && rect.bottom <= top + 0.8 * height) return;
    const yMargin = 0.3 * height;
    const isNearby = rect && Math.abs(rect.top) < 2 * height;
    if (isNearby && !matchMedia("(prefers-reduced-motion)").matches) {
      scrollBy({ top: rect.top - top - yMargin, behavior: "smooth" });
    } else {
      const effects = EditorView.scrollIntoView(position, { y: "start", yMargin });
      editorView.dispatch({ effects });
    }
  }

  /** Whether any part of `line` is in the viewport. */
  isLineVisible(line: TranscriptLine): boolean {
    const { editorView } = this.view;
    const startRect = editorView.coordsAtPos(this.view.getDocumentPosition(line));
    const endRect = editorView.coordsAtPos(this.view.getDocumentPosition(line, Infinity), -1);
    const { top, height } = this.getTextViewport();
    return !!startRect && !!endRect && endRect.bottom > top && startRect.top < top + height;
  }

  /** Recompute the highlight after the words have changed. */
  refreshHighlight(): void {
    this.highlightKey = undefined;
    this.updateHighlight();
  }

  /** The part of the viewport between the video, if it covers text, and the player bar. */
  private getTextViewport(): { top: number; height: number } {
    const top = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
    return { top, height: this.playerBar.getBoundingClientRect().top - top };
  }

  /** Scroll to the new time. A visible line does not move, since it may be under the pointer. */
  private handleSeek(): void {
    const time = this.player.currentTime + SEEK_TOLERANCE_SECONDS;
    const line = this.store.getLineAtTime(time);
    this.playingLine = line;
    if (!line || this.isLineVisible(line)) return;
    const offset = getWordRangeAtTime(line, time)?.from ?? 0;
    this.view.setSelection(line, { from: offset, to: offset });
    this.scrollToLine(line, offset);
  }

  private updateHighlight(): void {
    if (this.view.isComposing) return;
    const { currentTime, isPlaying } = this.player;
    const time = currentTime + (isPlaying ? 0 : SEEK_TOLERANCE_SECONDS);
    const ranges: LineRange[] = [];
    for (const line of this.store.lines) {
      if (time < line.segment.start || time >= line.segment.end) continue;
      ranges.push({ line, ...(getWordRangeAtTime(line, time) ?? { from: 0, to: 0 }) });
    }
    const key = ranges.map(({ line, from, to }) => [line.segment.id, from, to].join()).join(" ");
    if (key === this.highlightKey) return;
    this.highlightKey = key;
    this.view.highlightPlayingWords(ranges.filter(({ from, to }) => from < to));
    const lastRange = ranges.at(-1);
    if (lastRange && isPlaying) this.autoScrollTo(lastRange);
  }

  private autoScrollTo({ line, from }: LineRange): void {
    const hasScrolledAway = !!this.playingLine && !this.isLineVisible(this.playingLine);
    this.playingLine = line;
    if (hasScrolledAway || performance.now() < this.suspendedUntilMs) return;
    this.scrollToLine(line, from);
    // With the caret off screen, the next key press would act on a line that is not visible.
    const { currentLine } = this.view;
    if (currentLine && !this.isLineVisible(currentLine)) this.view.setSelection(line);
  }
}
