/** Relates restricted time ranges to lines and to unsaved text. */
import { locateWords } from "./diff";
import type { TranscriptLine } from "./transcript-line";
import type { Segment, TimeRange } from "./types";

/** A time range in the form that the drafts API uses. */
export type TimePair = [start: number, end: number];

export interface MarkerAnchor {
  lineIndex: number;
  /** The offset in that line's text. If undefined, the marker precedes the line. */
  offset?: number;
}

/** Return the times that a restriction must overlap to remove text from `segment`. */
export function getTextTimeRanges({ words, start, end }: Segment): TimePair[] {
  if (!words.length) return [[start, end]];
  // The server assigns a word to a restriction by its midpoint.
  return words.map((word) => [(word.start + word.end) / 2, (word.start + word.end) / 2]);
}

export const isRestricted = (
  timeRanges: readonly TimePair[],
  restrictedRanges: readonly TimeRange[],
) =>
  restrictedRanges.some((range) =>
    timeRanges.some(([start, end]) => start < range.end && range.start < end),
  );

/** Return the anchor of the marker of `range`. `lineIndex` may be `lines.length`. */
export function findMarkerAnchor(lines: readonly TranscriptLine[], range: TimeRange): MarkerAnchor {
  const midpoint = (range.start + range.end) / 2;
  const lineIndex = lines.findIndex(
    ({ segment }) => (segment.words.at(-1) ?? segment).start >= midpoint,
  );
  const line = lines[lineIndex];
  if (!line) return { lineIndex: lines.length };
  const { words } = line.segment;
  const precedingCount = words.filter((word) => word.start < midpoint).length;
  if (!precedingCount) return { lineIndex };
  const wordRanges = locateWords(words, line.text).slice(0, precedingCount);
  return { lineIndex, offset: wordRanges.findLast(Boolean)?.to ?? 0 };
}
