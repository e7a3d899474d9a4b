"""Decodes a track's frames, and detects the gaps that corrupt or missing packets leave."""

from collections.abc import Iterator
from datetime import timedelta
from math import remainder
from pathlib import Path
from typing import NamedTuple, cast

import av
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.format import Flags
from av.stream import Stream

from audio.container import open_track
from audio.exceptions import AudioError
from audio.types import ProgressCallback

MAX_DURATION_HOURS = 24
MAX_DURATION_SECONDS = MAX_DURATION_HOURS * 3600
# Containers round or estimate timestamps, so a smaller gap is filled only after a corrupt packet,
# or if it is a whole number of frames.
MAX_JITTER_SECONDS = 0.1
TIMESTAMP_RESOLUTION_SECONDS = 0.001
MIN_FRAME_SECONDS = 0.015
# A larger jump is not a gap but a timestamp reset, as where two broadcasts are concatenated.
MAX_GAP_SECONDS = 3600
MAX_BROADCAST_GAP_SECONDS = 10
MAX_OVERLAP_SECONDS = 1
MAX_CONSECUTIVE_READ_ERRORS = 100
MIN_PROGRESS_STEP = 0.005
# FFmpeg derives timestamps for these by counting packets, which fails once the sample rate changes.
FORMATS_WITHOUT_TIMESTAMPS = {"aac", "ac3", "dts", "eac3", "loas", "mp3"}
# Other containers' durations can be estimates from the bit rate.
FORMATS_WITH_EXACT_DURATION = {"flac", "mov,mp4,m4a,3gp,3g2,mj2"}
# These report an exact container duration, which may extend past the end of the audio.
FORMATS_WITH_END_TIMESTAMP = {"matroska,webm", "ogg"}


class PositionedFrame(NamedTuple):
    # The silence to insert before the frame.
    gap_seconds: float
    frame: AudioFrame


class _GapDetector:
    """Compares each frame's timestamp with the duration of the output so far."""

    def __init__(self, container: InputContainer) -> None:
        is_broadcast = Flags.ts_discont in Flags(container.format.flags)
        self._max_gap_seconds = MAX_BROADCAST_GAP_SECONDS if is_broadcast else MAX_GAP_SECONDS
        self._has_timestamps = container.format.name not in FORMATS_WITHOUT_TIMESTAMPS
        self._origin_seconds = (container.start_time or 0) / av.time_base
        self.output_seconds = 0.0

    def position_frame(self, frame: AudioFrame, follows_corrupt_packet: bool) -> PositionedFrame:
        frame_seconds = frame.samples / frame.sample_rate
        gap = 0.0 if frame.time is None else frame.time - self._origin_seconds - self.output_seconds
        is_reset = not -MAX_OVERLAP_SECONDS <= gap <= self._max_gap_seconds
        if is_reset or not (self._has_timestamps or follows_corrupt_packet):
            self._origin_seconds += gap
            gap = 0.0
        is_whole_frames = (
            gap > MIN_FRAME_SECONDS
            and abs(remainder(gap, frame_seconds)) < TIMESTAMP_RESOLUTION_SECONDS
        )
        is_real_gap = (
            follows_corrupt_packet
            or (is_whole_frames and self.output_seconds > 0)
            or gap > MAX_JITTER_SECONDS
        )
        gap_seconds = max(gap, 0.0) if is_real_gap else 0.0
        self.output_seconds += gap_seconds + frame_seconds
        _validate_duration(self.output_seconds)
        return PositionedFrame(gap_seconds, frame)


def decode_positioned_frames(
    path: Path, progress: ProgressCallback, track_index: int | None = None
) -> Iterator[PositionedFrame]:
    """Yield each frame of a track with the gap before it. See `open_track` for `track_index`.

    Raise `AudioError` if the file is too long, empty, truncated or mostly corrupt.
    """
    with open_track(path, track_index) as (container, track):
        header_seconds = _get_header_duration(container, track)
        _validate_duration(header_seconds)
        if container.format.name in FORMATS_WITH_END_TIMESTAMP and not container.start_time:
            _validate_duration((container.duration or 0) / av.time_base)
        detector = _GapDetector(container)
        decoded_count = corrupt_count = 0
        follows_corrupt_packet = False
        for frame in _decode_frames(container, track, progress):
            if frame is None:
                corrupt_count += 1
            else:
                decoded_count += 1
                yield detector.position_frame(frame, follows_corrupt_packet)
            follows_corrupt_packet = frame is None
    if corrupt_count > decoded_count:
        raise AudioError("The file is damaged: most of its sound cannot be decoded.")
    if not decoded_count:
        raise AudioError("The sound track is empty.")
    if detector.output_seconds < 0.98 * header_seconds - 1:
        raise AudioError(
            "The file is cut short: it ends at %(end_time)s of %(duration)s. "
            "Copy it again, or save what is left as WAV.",
            end_time=timedelta(seconds=round(detector.output_seconds)),
            duration=timedelta(seconds=round(header_seconds)),
        )


def _get_header_duration(container: InputContainer, track: AudioStream) -> float:
    """Return the duration in seconds that the header states, or 0 if it is not reliable."""
    if container.format.name in FORMATS_WITH_EXACT_DURATION and track.duration and track.time_base:
        return float(track.duration * track.time_base)
    if container.format.name == "flv":
        return ((container.duration or 0) - (container.start_time or 0)) / av.time_base
    return 0.0


def _validate_duration(seconds: float) -> None:
    if seconds > MAX_DURATION_SECONDS:
        raise AudioError(
            "The recording is longer than %(max_hours)s hours. Split it into parts.",
            max_hours=MAX_DURATION_HOURS,
        )


def _decode_frames(
    container: InputContainer, track: AudioStream, progress: ProgressCallback
) -> Iterator[AudioFrame | None]:
    """Yield the decoded frames, and None for each corrupt packet."""
    file_size = container.size or 1
    reported_fraction = 0.0
    for packet in demux_packets(container, track):
        fraction = min((packet.pos or 0) / file_size, 1.0)
        if fraction >= reported_fraction + MIN_PROGRESS_STEP:
            progress(reported_fraction := fraction)
        try:
            frames = track.decode(packet)
        except av.FFmpegError:
            yield None
        else:
            yield from (frame for frame in frames if frame.samples)


def demux_packets[S: Stream](container: InputContainer, track: S) -> Iterator[av.Packet[S]]:
    """Yield the packets of `track`, and resume after isolated read errors."""
    error_count = 0
    while error_count < MAX_CONSECUTIVE_READ_ERRORS:
        try:
            for packet in container.demux(track):
                error_count = 0
                yield cast("av.Packet[S]", packet)
            return
        except av.FFmpegError, OSError:
            error_count += 1
    raise AudioError("The file is damaged: it cannot be read to its end.")
