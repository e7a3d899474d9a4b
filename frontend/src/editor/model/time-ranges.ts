import type { TimeRange } from "./types";

export const getDuration = ({ start, end }: TimeRange) => end - start;

/** Return the duration of the intersection in seconds. It is negative for disjoint ranges. */
export const getOverlap = (a: TimeRange, b: TimeRange) =>
  Math.min(a.end, b.end) - Math.max(a.start, b.start);

export const getMidpoint = ({ start, end }: TimeRange) => (start + end) / 2;
