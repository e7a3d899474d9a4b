"""The division of a recording into stretches for training, validation and testing."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from timedtext.records import Segment, Word
from transcribe.corpus.models.recording import Split, Stretch

STRETCH_SECONDS = 30.0
# How far a boundary may move in order to fall between two segments.
MAX_BOUNDARY_SHIFT_SECONDS = 10.0
# A fixed cycle instead of random sampling, so that five minutes of audio contain every split.
SPLIT_CYCLE = [*[Split.TRAIN] * 4, Split.HELD_OUT, *[Split.TRAIN] * 4, Split.TEST]


def compute_stretch_boundaries(segments: Sequence[Segment], duration: float) -> list[float]:
    """Return the times between stretches: about every STRETCH_SECONDS, in a gap if one is near."""
    gap_times = sorted(
        (left.end + right.start) / 2
        for left, right in pairwise(segments)
        if left.end <= right.start
    )
    boundaries, boundary = [], 0.0
    while (target := boundary + STRETCH_SECONDS) < duration - STRETCH_SECONDS / 2:
        index = bisect_right(gap_times, target)
        candidates = [
            time
            for time in gap_times[max(index - 1, 0) : index + 1]
            if abs(time - target) < MAX_BOUNDARY_SHIFT_SECONDS
        ]
        boundary = min(candidates, key=lambda time: abs(time - target), default=target)
        boundaries.append(boundary)
    return boundaries


def get_word_split(word: Word, stretches: Sequence[Stretch]) -> Split | None:
    """Return the split of `word`, or None if it spans two. `stretches` are sorted by start."""
    start_split, end_split = _get_split(word.start, stretches), _get_split(word.end, stretches)
    return start_split if start_split == end_split else None


def _get_split(time: float, stretches: Sequence[Stretch]) -> Split:
    index = bisect_right(stretches, time, key=lambda stretch: stretch.start) - 1
    return Split(stretches[max(index, 0)].split)
