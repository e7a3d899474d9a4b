"""Transcodes a video into parts: ZIP files of consecutive chunks, which are stored one by one."""

import json
import math
from collections.abc import Iterable, Iterator
from itertools import batched, islice
from pathlib import Path
from zipfile import ZipFile

from av.video.frame import VideoFrame

from audio.container import open_container
from audio.exceptions import AudioError
from audio.types import ProgressCallback
from audio.video.chunks import (
    CHUNK_FRAME_COUNT,
    CHUNK_SECONDS,
    FRAME_RATE,
    Chunk,
    FrameConverter,
    encode_chunk,
)
from audio.video.source import TimedFrame, decode_timed_frames, find_video_track
from audio.video.timeline import compute_timeline

PART_CHUNK_COUNT = 24


def count_chunks(duration: float) -> int:
    return math.ceil(duration / CHUNK_SECONDS)


def transcode_parts(
    source: Path, duration: float, first_part_index: int, progress: ProgressCallback
) -> Iterator[tuple[Chunk, ...]]:
    """Yield the chunks of each part from `first_part_index`, up to `duration` seconds.

    `progress` is called for each packet, and may raise an exception to stop the work.
    """
    chunk_index, chunk_count = first_part_index * PART_CHUNK_COUNT, count_chunks(duration)

    def report_progress() -> None:
        progress(min(chunk_index / chunk_count, 1))

    def encode_chunks(samples: Iterator[TimedFrame | None]) -> Iterator[Chunk]:
        nonlocal chunk_index
        while chunk_index < chunk_count:
            chunk_samples = list(islice(samples, CHUNK_FRAME_COUNT))
            frames: list[VideoFrame | None] = [s.frame if s else None for s in chunk_samples]
            yield Chunk(encode_chunk(frames), [s.time if s else None for s in chunk_samples])
            chunk_index += 1
            report_progress()

    with open_container(source) as container:
        track = find_video_track(container)
        if track is None or track.codec_context is None:
            raise _build_decoding_error()
        timeline = compute_timeline(source, lambda _fraction: report_progress())
        start = chunk_index * CHUNK_SECONDS
        timed_frames = decode_timed_frames(container, track, timeline, start, report_progress)
        converter = FrameConverter(float(track.sample_aspect_ratio or 1))
        samples = _resample_frames(timed_frames, converter, start * FRAME_RATE)
        yield from batched(encode_chunks(samples), PART_CHUNK_COUNT, strict=False)


def _resample_frames(
    timed_frames: Iterator[TimedFrame], converter: FrameConverter, frame_index: int
) -> Iterator[TimedFrame | None]:
    """Yield the converted picture for each output frame from `frame_index`, without end.

    There is no picture before the source's first frame. Its last frame is repeated.
    """
    upcoming = next(timed_frames, None)
    if upcoming is None:
        raise _build_decoding_error()
    picture = None
    while True:
        latest = None
        while upcoming and upcoming.time <= (frame_index + 0.5) / FRAME_RATE:
            latest, upcoming = upcoming, next(timed_frames, None)
        if latest:
            picture = TimedFrame(round(latest.time, 3), converter.convert_frame(latest.frame))
        yield picture
        frame_index += 1


def _build_decoding_error() -> AudioError:
    return AudioError("The video track is damaged, or in a codec that FFmpeg lacks.")


def write_part(chunks: Iterable[Chunk], target: Path) -> None:
    with ZipFile(target, "w") as archive:
        for index, chunk in enumerate(chunks):
            archive.writestr(f"{index}.mp4", chunk.data)
            archive.writestr(f"{index}.json", json.dumps(chunk.picture_times))


def read_chunk(part_path: Path, index: int) -> Chunk:
    """Return the chunk at `index` within the part."""
    with ZipFile(part_path) as archive:
        return Chunk(archive.read(f"{index}.mp4"), json.loads(archive.read(f"{index}.json")))
