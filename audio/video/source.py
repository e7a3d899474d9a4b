"""Decodes a file's video track into frames with their times in the playback copy."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from audio.container import open_container
from audio.gap_filling import demux_packets
from audio.video.timeline import Timeline, is_timestamp_reset

STILL_IMAGE_DISPOSITIONS = Disposition.attached_pic | Disposition.timed_thumbnails
# Bounds the decoder's memory. It admits 8K video.
MAX_PIXEL_COUNT = 8192 * 4320
# From this many frames per second, the frames that no other frame refers to are not decoded.
MIN_FRAME_RATE_FOR_SKIPPING = 29
# From this height, downscaling hides the artifacts of decoding without the deblocking filter.
MIN_HEIGHT_WITHOUT_DEBLOCKING = 720
MAX_KEYFRAME_INTERVAL_PACKETS = 2000

type VideoPacket = av.Packet[VideoStream]


class TimedFrame(NamedTuple):
    # In seconds, in the playback copy.
    time: float
    frame: VideoFrame


def find_video_track(container: InputContainer) -> VideoStream | None:
    """Return the main video track. Cover art and chapter thumbnails are not video."""
    tracks = [
        track
        for track in container.streams.video
        if not track.disposition & STILL_IMAGE_DISPOSITIONS and track.frames != 1
    ]
    best_track = container.streams.best("video")
    return best_track if best_track in tracks else next(iter(tracks), None)


def has_video_track(path: Path) -> bool:
    with open_container(path) as container:
        return find_video_track(container) is not None


def decode_timed_frames(
    container: InputContainer,
    track: VideoStream,
    timeline: Timeline,
    start: float,
    on_packet: Callable[[], None],
) -> Iterator[TimedFrame]:
    """Yield frames in increasing time, from the last keyframe before `start` seconds.

    Corrupt packets are skipped. `on_packet` is called for each packet, decoded or not.
    """
    _configure_decoder(track)
    previous_time = -math.inf
    numbered_packets = _number_epochs(demux_packets(container, track), on_packet)
    for epoch_index, epoch in groupby(numbered_packets, itemgetter(0)):
        packets = _skip_packets(map(itemgetter(1), epoch), track, timeline, epoch_index, start)
        for frame in _decode_packets(track, packets):
            time = _get_playback_time(frame, track, timeline, epoch_index)
            if time is not None and time > previous_time:
                previous_time = time
                yield TimedFrame(time, frame)


def _configure_decoder(track: VideoStream) -> None:
    options = {"max_pixels": str(MAX_PIXEL_COUNT), "threads": "1"}
    if (track.average_rate or 0) >= MIN_FRAME_RATE_FOR_SKIPPING:
        options["skip_frame"] = "noref"
    if min(track.cctx.width, track.cctx.height) >= MIN_HEIGHT_WITHOUT_DEBLOCKING:
        options["skip_loop_filter"] = "all"
    track.cctx.options = {**options}


def _get_playback_time(
    item: VideoFrame | VideoPacket, track: VideoStream, timeline: Timeline, epoch_index: int
) -> float | None:
    timestamp = item.dts if item.pts is None else item.pts
    if timestamp is None or not track.time_base:
        return None
    return timeline.get_playback_time(epoch_index, float(timestamp * track.time_base))


def _number_epochs(
    packets: Iterable[VideoPacket], on_packet: Callable[[], None]
) -> Iterator[tuple[int, VideoPacket]]:
    """Yield each packet that has data with the index of its epoch. See `Timeline`."""
    epoch_index, previous_time = 0, -math.inf
    for packet in packets:
        on_packet()
        if packet.dts is not None and packet.time_base:
            time = float(packet.dts * packet.time_base)
            epoch_index += is_timestamp_reset(previous_time, time)
            previous_time = time
        if packet.size:
            yield epoch_index, packet


def _skip_packets(
    packets: Iterator[VideoPacket],
    track: VideoStream,
    timeline: Timeline,
    epoch_index: int,
    start: float,
) -> Iterator[VideoPacket]:
    """Omit the packets before the last keyframe that precedes `start` seconds.

    This reads instead of seeking, because a seek would lose count of the epochs.
    """
    retained: deque[VideoPacket] = deque(maxlen=MAX_KEYFRAME_INTERVAL_PACKETS)
    for packet in packets:
        time = _get_playback_time(packet, track, timeline, epoch_index)
        if time is not None and time >= start:
            return chain(retained, [packet], packets)
        if packet.is_keyframe and time is not None:
            retained.clear()
        retained.append(packet)
    return iter(retained)


def _decode_packets(track: VideoStream, packets: Iterable[VideoPacket]) -> Iterator[VideoFrame]:
    """Yield the frames of `packets`, and then reset the decoder."""
    for packet in chain(packets, [None]):
        with suppress(av.FFmpegError):
            yield from track.decode(packet)
    track.cctx.flush_buffers()
