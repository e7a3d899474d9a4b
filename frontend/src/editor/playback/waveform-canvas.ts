/** Draws the waveform and the overview of the whole recording. */
import { getDuration, getOverlap } from "../model/time-ranges";
import type { TranscriptStore } from "../model/transcript-store";
import type { TimeRange } from "../model/types";
import { isChecked, isUncertain } from "../model/words";

const PEAKS_PER_SECOND = 20;
const BAR_WIDTH_PX = 3;
const CHECKED_BAND_HEIGHT_PX = 4;
/** The lowest peak value (0 to 255) that is scaled to full height. */
const MIN_FULL_SCALE_PEAK = 16;

/** The waveform has one bar per peak. */
export const PIXELS_PER_SECOND = BAR_WIDTH_PX * PEAKS_PER_SECOND;

/** Divide `extent` into `binCount` equal bins, and return the fraction of each in `ranges`. */
export function computeCoverage(
  ranges: Iterable<TimeRange>,
  extent: TimeRange,
  binCount: number,
): Float32Array {
  const fractions = new Float32Array(binCount);
  const binsPerSecond = binCount / getDuration(extent);
  for (const { start, end } of ranges) {
    const from = (start - extent.start) * binsPerSecond;
    const to = (end - extent.start) * binsPerSecond;
    for (let bin = Math.max(0, Math.floor(from)); bin < Math.min(binCount, to); bin++) {
      fractions[bin] = (fractions[bin] ?? 0) + Math.min(to, bin + 1) - Math.max(from, bin);
    }
  }
  return fractions;
}

/** Draw `visibleRange` of `peaks`. Checked speech has the accent color and a band below it. */
export function drawWaveform(
  canvas: HTMLCanvasElement,
  peaks: Uint8Array,
  store: TranscriptStore,
  visibleRange: TimeRange,
): void {
  const { width, height, fillRect, getColor } = resetCanvas(canvas);
  const checkedColor = getColor("--accent");
  const defaultColor = getColor("--waveform");
  const uncertainColor = getColor("--warning-soft");
  const getX = (time: number) => ((time - visibleRange.start) / getDuration(visibleRange)) * width;
  for (const { segment } of store.lines) {
    if (getOverlap(segment, visibleRange) < 0) continue;
    for (const { start, end } of segment.words.filter(isUncertain)) {
      fillRect(uncertainColor, getX(start), 0, getX(end) - getX(start), height);
    }
  }
  const checkedRanges = getCheckedRanges(store, visibleRange);
  const bandTop = height - CHECKED_BAND_HEIGHT_PX;
  for (const { start, end } of checkedRanges) {
    fillRect(checkedColor, getX(start), bandTop, getX(end) - getX(start), CHECKED_BAND_HEIGHT_PX);
  }
  const startIndex = Math.floor(visibleRange.start * PEAKS_PER_SECOND);
  const visiblePeaks = peaks.subarray(startIndex, Math.ceil(visibleRange.end * PEAKS_PER_SECOND));
  // Normalize to the visible peaks, so that a quiet recording has a visible waveform too.
  const maxPeak = Math.max(MIN_FULL_SCALE_PEAK, ...visiblePeaks);
  const barCount = Math.round(getDuration(visibleRange) * PEAKS_PER_SECOND);
  const checkedFractions = computeCoverage(checkedRanges, visibleRange, barCount);
  const maxBarHeight = height - 2 * CHECKED_BAND_HEIGHT_PX - 2;
  visiblePeaks.forEach((peak, index) => {
    const barHeight = Math.max(1, (peak / maxPeak) * maxBarHeight);
    const x = Math.round(getX((startIndex + index) / PEAKS_PER_SECOND));
    const color = (checkedFractions[index] ?? 0) > 0.5 ? checkedColor : defaultColor;
    fillRect(color, x, (bandTop - barHeight) / 2, BAR_WIDTH_PX - 1, barHeight);
  });
}

/** Draw the whole recording as a thin track, which is thicker where the speech is checked. */
export function drawOverview(
  canvas: HTMLCanvasElement,
  store: TranscriptStore,
  duration: number,
): void {
  const { width, height, fillRect, getColor } = resetCanvas(canvas);
  const extent = { start: 0, end: duration };
  const checkedColor = getColor("--accent");
  const bandTop = height / 2 - CHECKED_BAND_HEIGHT_PX;
  fillRect(getColor("--waveform"), 0, height / 2 - 1, width, 2);
  computeCoverage(getCheckedRanges(store, extent), extent, width).forEach((fraction, x) => {
    if (fraction > 0.25) fillRect(checkedColor, x, bandTop, 1, 2 * CHECKED_BAND_HEIGHT_PX);
  });
}

/** Return the ranges of consecutive checked words in the segments that overlap `extent`. */
function getCheckedRanges(store: TranscriptStore, extent: TimeRange): TimeRange[] {
  const ranges: TimeRange[] = [];
  for (const { segment } of store.lines) {
    if (getOverlap(segment, extent) < 0) continue;
    let currentRange: TimeRange | undefined;
    for (const word of segment.words) {
      if (!isChecked(word)) currentRange = undefined;
      else if (currentRange) currentRange.end = word.end;
      else ranges.push((currentRange = { start: word.start, end: word.end }));
    }
  }
  return ranges;
}

/** Clear `canvas`, size it for the display, and return drawing functions in CSS pixels. */
function resetCanvas(canvas: HTMLCanvasElement) {
  const { clientWidth, clientHeight } = canvas;
  canvas.width = clientWidth * devicePixelRatio;
  canvas.height = clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  context?.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const fillRect = (color: string, x: number, y: number, width: number, height: number) => {
    if (!context) return;
    context.fillStyle = color;
    context.fillRect(x, y, width, height);
  };
  const getColor = (cssProperty: string) => style.getPropertyValue(cssProperty);
  return { width: clientWidth, height: clientHeight, fillRect, getColor };
}
