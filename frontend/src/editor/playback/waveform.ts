import { requireElement } from "../../common/dom";
import { formatTimestamp } from "../../common/timestamps";
import type { TranscriptStore } from "../model/transcript-store";
import type { TimeRange } from "../model/types";
import { EdgeHandles, isDrag } from "./edge-handles";
import type { Player } from "./player";
import { drawOverview, drawWaveform, PIXELS_PER_SECOND } from "./waveform-canvas";

const SEEK_SECONDS_BY_KEY: Record<string, number> = { ArrowLeft: -5, ArrowRight: 5 };

/**
 * The waveform around the playhead, above a seek slider for the whole recording. It scrolls by
 * pages: a continuously moving waveform is hard to click, and needs a redraw on every frame.
 */
export class Waveform {
  /** The range that the user has selected by dragging. */
  selection: TimeRange | undefined;
  private peaks = new Uint8Array();
  private visibleRange: TimeRange = { start: 0, end: 0 };
  private readonly container = requireElement("#waveform", HTMLElement);
  private readonly canvas = requireElement("canvas", HTMLCanvasElement, this.container);
  private readonly playhead = requireElement(".playhead", HTMLElement, this.container);
  private readonly rangeOverlay = requireElement(".range-overlay", HTMLElement, this.container);
  private readonly overviewCanvas = requireElement("#overview", HTMLCanvasElement);
  private readonly seekSlider = requireElement("#seek-slider", HTMLInputElement);
  private readonly timeLabel = requireElement("#current-time", HTMLElement);
  readonly edgeHandles = new EdgeHandles(this.container, {
    getX: (time) => this.getX(time),
    getTime: (clientX) => this.getTime(clientX),
  });
  private width = 0;
  private dragStartX: number | undefined;

  constructor(
    private readonly player: Player,
    private readonly store: TranscriptStore,
    private readonly onSelectionChange: () => void,
  ) {
    const { container, seekSlider } = this;
    new ResizeObserver(() => {
      this.width = container.clientWidth;
      this.scrollToTime(this.visibleRange.start);
      this.render();
    }).observe(container);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.render());
    player.addEventListener("timeupdate", () => this.updatePlayhead());
    player.addEventListener("statechange", () => this.updateRangeOverlay());
    seekSlider.addEventListener("input", () => player.seekTo(seekSlider.valueAsNumber));
    seekSlider.addEventListener("keydown", (event) => {
      const seekSeconds = SEEK_SECONDS_BY_KEY[event.key];
      if (!seekSeconds || event.altKey) return;
      event.preventDefault();
      player.seekTo(player.currentTime + seekSeconds);
    });
    container.addEventListener("pointerdown", (event) => this.handlePointerDown(event));
    container.addEventListener("pointermove", (event) => this.handlePointerMove(event));
    container.addEventListener("pointerup", (event) => this.handlePointerUp(event));
    container.addEventListener("pointercancel", () => (this.dragStartX = undefined));
  }

  async loadPeaks(url: string): Promise<void> {
    const response = await fetch(url);
    if (response.ok) this.peaks = new Uint8Array(await response.arrayBuffer());
    this.render();
  }

  render(): void {
    const { duration } = this.player;
    this.seekSlider.max = String(Math.ceil(duration));
    requireElement("#duration", HTMLElement).textContent = formatTimestamp(duration);
    if (!this.width || !duration) return;
    drawWaveform(this.canvas, this.peaks, this.store, this.visibleRange);
    drawOverview(this.overviewCanvas, this.store, duration);
    this.updatePlayhead();
  }

  setSelection(selection: TimeRange | undefined): void {
    if (selection === this.selection) return;
    this.selection = selection;
    this.updateRangeOverlay();
    this.onSelectionChange();
  }

  private updatePlayhead(): void {
    const { timeLabel, seekSlider } = this;
    const time = this.player.currentTime;
    const { start, end } = this.visibleRange;
    const visibleSeconds = end - start;
    const isDragging = this.dragStartX !== undefined || this.edgeHandles.isDragging;
    if (!isDragging && (time < start || time > end - 0.03 * visibleSeconds)) {
      this.scrollToTime(time - 0.2 * visibleSeconds);
    }
    this.playhead.style.translate = `${this.getX(time)}px`;
    const [timestamp, wholeSeconds] = [formatTimestamp(time), Math.floor(time)];
    if (timeLabel.textContent === timestamp && seekSlider.valueAsNumber === wholeSeconds) return;
    timeLabel.textContent = seekSlider.ariaValueText = timestamp;
    seekSlider.valueAsNumber = wholeSeconds;
  }

  private scrollToTime(time: number): void {
    if (!this.width) return;
    const start = Math.max(0, Math.floor(time));
    this.visibleRange = { start, end: start + this.width / PIXELS_PER_SECOND };
    drawWaveform(this.canvas, this.peaks, this.store, this.visibleRange);
    this.updateRangeOverlay();
    this.edgeHandles.render();
  }

  private updateRangeOverlay(): void {
    const range = this.selection ?? this.player.activeRange;
    this.rangeOverlay.hidden = !range;
    if (!range) return;
    this.rangeOverlay.style.translate = `${this.getX(range.start)}px`;
    this.rangeOverlay.style.width = `${this.getX(range.end) - this.getX(range.start)}px`;
  }

  private getX(time: number): number {
    return (time - this.visibleRange.start) * PIXELS_PER_SECOND;
  }

  private getTime(clientX: number): number {
    const x = clientX - this.container.getBoundingClientRect().left;
    const time = this.visibleRange.start + x / PIXELS_PER_SECOND;
    return Math.max(0, Math.min(time, this.player.duration));
  }

  private handlePointerDown(event: PointerEvent): void {
    if (event.button) return;
    this.container.setPointerCapture(event.pointerId);
    this.dragStartX = event.clientX;
    this.setSelection(undefined);
  }

  private handlePointerMove(event: PointerEvent): void {
    const { dragStartX } = this;
    if (dragStartX === undefined || !isDrag(event, dragStartX)) return;
    const times = [this.getTime(dragStartX), this.getTime(event.clientX)];
    this.setSelection({ start: Math.min(...times), end: Math.max(...times) });
  }

  private handlePointerUp({ clientX }: PointerEvent): void {
    if (this.dragStartX === undefined) return;
    this.dragStartX = undefined;
    if (this.selection) this.player.playRange(this.selection, this.player.isLooping);
    else this.player.seekTo(this.getTime(clientX));
  }
}
