"""Frame ranges. A frame lasts 20 ms, as in the aligner."""

from itertools import pairwise

import numpy as np

from aligner.array_types import BoolArray, Int64Array
from aligner.frames import FRAMES_PER_SECOND
from audio.decode import SAMPLE_RATE

FRAME_SAMPLES = SAMPLE_RATE // FRAMES_PER_SECOND
# A chunk must fit in the encoder window of the block that contains its midpoint.
MAX_CHUNK_FRAMES = 75

# Shape (range_count, 2): the start and the exclusive end of each range, sorted by start.
type FrameRanges = Int64Array


def find_runs(mask: BoolArray) -> FrameRanges:
    """Return the maximal ranges in which `mask`, of shape (frame_count,), is true."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def split_into_chunks(is_solo: BoolArray, is_change: BoolArray) -> FrameRanges:
    """Split each run of `is_solo` at `is_change`, and then evenly, to at most MAX_CHUNK_FRAMES."""
    chunks: list[tuple[int, int]] = []
    for run_start, run_end in find_runs(is_solo):
        changes = run_start + 1 + np.flatnonzero(is_change[run_start + 1 : run_end])
        for start, end in pairwise([run_start, *changes, run_end]):
            chunk_count = -((start - end) // MAX_CHUNK_FRAMES)
            chunks += pairwise(np.linspace(start, end, chunk_count + 1).round())
    return np.array(chunks, np.int64).reshape(-1, 2)


def compute_durations(ranges: FrameRanges) -> np.ndarray:
    """Return the duration of each range in seconds."""
    return np.asarray((ranges[:, 1] - ranges[:, 0]) / FRAMES_PER_SECOND)


def find_nearest_ranges(ranges: FrameRanges, frames: Int64Array) -> Int64Array:
    """Return, for each of `frames`, the index of the nearest of `ranges`, which are disjoint."""
    return np.searchsorted((ranges[:-1, 1] + ranges[1:, 0]) / 2, frames, side="right")
