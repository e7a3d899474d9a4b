"""Overlap queries on time intervals, in seconds."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

# Adjacent intervals may touch, and stored times are rounded.
OVERLAP_TOLERANCE_SECONDS = 0.02


class IntervalSet:
    """A set of (start, end) intervals of one recording, which may overlap each other."""

    def __init__(self, intervals: Iterable[Sequence[float]] = ()) -> None:
        sorted_intervals = sorted((start, end) for start, end in intervals)
        self._starts = [start for start, _end in sorted_intervals]
        self._cumulative_max_ends = list(accumulate((end for _start, end in sorted_intervals), max))

    def overlaps(self, start: float, end: float) -> bool:
        """Return whether any interval overlaps `start` to `end` by more than the tolerance."""
        started_count = bisect_left(self._starts, end - OVERLAP_TOLERANCE_SECONDS)
        if not started_count:
            return False
        return self._cumulative_max_ends[started_count - 1] > start + OVERLAP_TOLERANCE_SECONDS


def group_intervals_by_recording(rows: Iterable[Sequence[float]]) -> defaultdict[int, IntervalSet]:
    """Group rows of (recording id, start, end). Any other recording id maps to an empty set."""
    intervals_by_recording = defaultdict(list)
    for recording_id, start, end in rows:
        intervals_by_recording[int(recording_id)].append((start, end))
    interval_sets = {pk: IntervalSet(intervals) for pk, intervals in intervals_by_recording.items()}
    return defaultdict(IntervalSet, interval_sets)
