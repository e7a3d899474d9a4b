"""Maps a file's timestamps to the timeline of its playback copy."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from audio.gap_filling import MAX_OVERLAP_SECONDS, decode_positioned_frames
from audio.types import ProgressCallback

# A smaller change in the offset between the two timelines starts no new interval.
MAX_DRIFT_SECONDS = 0.04


@dataclass(slots=True)
class _Interval:
    """A range of source timestamps with a constant offset to the playback copy, in seconds."""

    source_start: float
    offset: float
    playback_end: float = math.inf


class Timeline:
    """The playback copy's time for each source timestamp.

    An epoch is a part of the file in which timestamps increase. Concatenated broadcasts have
    several, so a timestamp alone is ambiguous.
    """

    def __init__(self) -> None:
        self._epochs: list[list[_Interval]] = []
        self._previous_source_time = math.inf

    def add_point(self, source_time: float, playback_time: float) -> None:
        """Record the times of an audio frame. Frames must be added in order."""
        previous = self._epochs[-1][-1] if self._epochs else None
        is_new_epoch = is_timestamp_reset(self._previous_source_time, source_time)
        self._previous_source_time = source_time
        offset = playback_time - source_time
        if is_new_epoch:
            self._epochs.append([])
        elif previous and abs(offset - previous.offset) <= MAX_DRIFT_SECONDS:
            return
        if previous:
            previous.playback_end = playback_time
        self._epochs[-1].append(_Interval(source_time, offset))

    def get_playback_time(self, epoch_index: int, source_time: float) -> float | None:
        """Return None for a time that the playback copy omits, such as a closed gap."""
        if epoch_index >= len(self._epochs):
            return None
        intervals = self._epochs[epoch_index]
        index = bisect_right(intervals, source_time, key=lambda interval: interval.source_start)
        interval = intervals[max(index - 1, 0)]
        playback_time = source_time + interval.offset
        return playback_time if playback_time < interval.playback_end else None


def is_timestamp_reset(previous_time: float, time: float) -> bool:
    return time < previous_time - MAX_OVERLAP_SECONDS


def compute_timeline(path: Path, progress: ProgressCallback) -> Timeline:
    """Decode the audio of `path`, positioning each frame as the playback copy does."""
    timeline = Timeline()
    playback_time = 0.0
    for gap_seconds, frame in decode_positioned_frames(path, progress):
        playback_time += gap_seconds
        if frame.time is not None:
            timeline.add_point(frame.time, playback_time)
        playback_time += frame.samples / frame.sample_rate
    return timeline
