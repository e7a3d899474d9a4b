"""Frame rates, and conversions from seconds to frames.

A "frame" is a 20 ms CTC frame, the unit of verification. A "timing frame" lasts 10 ms and is the
unit of word and phone times. Frame ranges are half-open: [start_frame, end_frame).
"""

import math

FRAMES_PER_SECOND = 50
TIMING_FRAMES_PER_FRAME = 2
TIMING_FRAMES_PER_SECOND = FRAMES_PER_SECOND * TIMING_FRAMES_PER_FRAME

# Emissions are computed and cached in blocks. The encoder reads a window: one block with a margin
# of context on each side.
BLOCK_SECONDS = 28
MARGIN_SECONDS = 1
WINDOW_SECONDS = BLOCK_SECONDS + 2 * MARGIN_SECONDS
BLOCK_FRAMES = BLOCK_SECONDS * FRAMES_PER_SECOND
MARGIN_FRAMES = MARGIN_SECONDS * FRAMES_PER_SECOND


def round_to_frame(seconds: float) -> int:
    """Return the index of the nearest frame boundary, or 0 for a negative time."""
    return max(0, round(seconds * FRAMES_PER_SECOND))


def count_frames(seconds: float) -> int:
    """Return the number of frames that cover a duration."""
    return math.ceil(seconds * FRAMES_PER_SECOND)


def get_block_indices(start_frame: int, end_frame: int) -> range:
    """Return the indices of the blocks that overlap [start_frame, end_frame)."""
    end_block = math.ceil(end_frame / BLOCK_FRAMES) if end_frame > start_frame else 0
    return range(start_frame // BLOCK_FRAMES, end_block)
