"""Encodes and redacts chunks: fragmented MP4 files of H.264 that each start at time 0."""

import io
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from audio.redaction import TimeSpans, add_redaction_margin

CHUNK_SECONDS = 5
FRAME_RATE = 15
CHUNK_FRAME_COUNT = CHUNK_SECONDS * FRAME_RATE
MAX_SIDE_PIXELS = 640
PIXEL_FORMAT = "yuv420p"
BLACK_LUMA, NEUTRAL_CHROMA = 16, 128
# Constrained Baseline, level 3.0, which every H.264 decoder supports.
CHUNK_MEDIA_TYPE = 'video/mp4; codecs="avc1.42C01E"'
ENCODER_OPTIONS = {
    "profile": "baseline",
    "level": "3.0",
    "preset": "superfast",
    "crf": "28",
    "maxrate": "500k",
    "bufsize": "1000k",
    "threads": "1",
    "colorspace": "bt709",
    "color_primaries": "bt709",
    "color_trc": "bt709",
}
MUXER_OPTIONS = {"movflags": "+frag_keyframe+empty_moov+default_base_moof+skip_trailer"}


class Chunk(NamedTuple):
    data: bytes
    # For each frame, the time in seconds at which its picture first appears, or None if it has
    # none. A picture is repeated until the source's next one, which may be much later.
    picture_times: list[float | None]


class FrameConverter:
    """Makes frames upright and small, with square pixels."""

    def __init__(self, sample_aspect_ratio: float) -> None:
        self._sample_aspect_ratio = sample_aspect_ratio
        self._reformatter = VideoReformatter()

    def convert_frame(self, frame: VideoFrame) -> VideoFrame:
        display_width = frame.width * self._sample_aspect_ratio
        scale = min(MAX_SIDE_PIXELS / max(display_width, frame.height), 1)
        width, height = (
            2 * max(round(side * scale / 2), 1) for side in (display_width, frame.height)
        )
        scaled = self._reformatter.reformat(
            frame,
            width,
            height,
            PIXEL_FORMAT,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        return _rotate_frame(scaled, round(frame.rotation / 90))


def _rotate_frame(frame: VideoFrame, quarter_turn_count: int) -> VideoFrame:
    """Return a copy of `frame`, rotated counterclockwise, without its side data."""
    planes = [
        np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]
        for plane in frame.planes
    ]
    rotated = [np.rot90(plane, quarter_turn_count) for plane in planes]
    samples = np.concatenate([plane.ravel() for plane in rotated])
    return VideoFrame.from_ndarray(samples.reshape(-1, rotated[0].shape[1]), PIXEL_FORMAT)


def encode_chunk(frames: Sequence[VideoFrame | None]) -> bytes:
    """Encode converted `frames` at the size of the last one. None stands for a black frame."""
    sizes = [(frame.width, frame.height) for frame in frames if frame]
    width, height = sizes[-1] if sizes else (MAX_SIDE_PIXELS, MAX_SIDE_PIXELS * 9 // 16)
    black_samples = np.full((height * 3 // 2, width), NEUTRAL_CHROMA, np.uint8)
    black_samples[:height] = BLACK_LUMA
    black_frame = VideoFrame.from_ndarray(black_samples, PIXEL_FORMAT)
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4", container_options=MUXER_OPTIONS) as output:
        track = output.add_stream("h264", FRAME_RATE, ENCODER_OPTIONS, width=width, height=height)
        for index, frame in enumerate(frame or black_frame for frame in frames):
            frame.time_base = Fraction(1, FRAME_RATE)
            frame.pts, frame.duration = index, 1
            output.mux(track.encode(frame))
        output.mux(track.encode(None))
    return buffer.getvalue()


def redact_chunk(chunk: Chunk, chunk_index: int, spans: TimeSpans) -> bytes:
    """Return the data of `chunk`, with black for each frame that `spans` or their margins cover."""
    padded_spans = add_redaction_margin(spans)

    def is_restricted(frame_index: int, picture_time: float | None) -> bool:
        time = chunk_index * CHUNK_SECONDS + frame_index / FRAME_RATE
        return picture_time is not None and any(
            # A picture from before time 0 first appears at 0.
            start - 1 / FRAME_RATE < time < end or start <= max(picture_time, 0) < end
            for start, end in padded_spans
        )

    restricted_mask = [is_restricted(*item) for item in enumerate(chunk.picture_times)]
    if not any(restricted_mask):
        return chunk.data
    with av.open(io.BytesIO(chunk.data), "r", format="mp4") as container:
        frames = zip(container.decode(video=0), restricted_mask, strict=True)
        return encode_chunk([None if is_masked else frame for frame, is_masked in frames])
