"""Progress callbacks. Each takes the completed fraction, and may raise to cancel the work."""

from audio.types import ProgressCallback


def ignore_progress(fraction: float) -> None:
    pass


def scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Return a callback for a subtask, which maps [0, 1] onto [start, end] of `progress`."""
    return lambda fraction: progress(start + fraction * (end - start))
