/** Handles a new segment whose time range overlaps segments that already have text. */
import { getDuration, getOverlap } from "./time-ranges";
import type { TranscriptLine } from "./transcript-line";
import type { TimeRange } from "./types";

export const MIN_GAP_SECONDS = 0.3;

/** Return the other lines with words in the time range of `line`, in order of time. */
export const findOverlappingLines = (lines: readonly TranscriptLine[], line: TranscriptLine) =>
  lines.filter(
    (other) =>
      other !== line &&
      other.segment.words.length > 0 &&
      getOverlap(other.segment, line.segment) > 0,
  );

/** Return the longest part of `range` outside all of `lines`, if it lasts MIN_GAP_SECONDS. */
export function findLongestGap(
  range: TimeRange,
  lines: readonly TranscriptLine[],
): TimeRange | undefined {
  const segments = lines.map(({ segment }) => segment).sort((a, b) => a.start - b.start);
  let longestGap = { start: 0, end: 0 };
  let start = range.start;
  for (const segment of [...segments, { start: range.end, end: range.end }]) {
    const gap = { start, end: Math.min(segment.start, range.end) };
    if (getDuration(gap) > getDuration(longestGap)) longestGap = gap;
    start = Math.max(start, segment.end);
  }
  return getDuration(longestGap) >= MIN_GAP_SECONDS ? longestGap : undefined;
}

/** Return the line that transcribes the same speech: it overlaps most of the shorter segment. */
export function findDuplicateLine(
  lines: readonly TranscriptLine[],
  line: TranscriptLine,
): TranscriptLine | undefined {
  const getLineOverlap = (other: TranscriptLine) => getOverlap(other.segment, line.segment);
  const getShorterDuration = (other: TranscriptLine) =>
    Math.min(getDuration(other.segment), getDuration(line.segment));
  return findOverlappingLines(lines, line)
    .filter((other) => getLineOverlap(other) > getShorterDuration(other) / 2)
    .sort((a, b) => getLineOverlap(b) - getLineOverlap(a))[0];
}
