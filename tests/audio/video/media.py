"""Generates videos whose pictures show their own time, and reads that time back."""

import io
from fractions import Fraction

import av
import numpy as np

from audio.video.chunks import CHUNK_SECONDS
from tests.audio.media import SAMPLE_RATE, generate_clicks

WIDTH, HEIGHT = 128, 64
# The top quarter is gray. Below it, one column per bit shows the time in these units.
TIME_UNIT_SECONDS, BIT_COUNT = 0.02, 16
GRAY = 128


def draw_time(time):
    bits = round(time / TIME_UNIT_SECONDS) >> np.arange(BIT_COUNT) & 1
    image = np.tile(np.repeat(255 * bits, WIDTH // BIT_COUNT).astype(np.uint8), (HEIGHT, 1))
    image[: HEIGHT // 4] = GRAY
    return image


def read_time(image):
    """Return the time that `draw_time` drew into the grayscale `image`, or None if it is black."""
    if image.max() < 8:
        return None
    height, width = image.shape
    assert abs(int(image[height // 8, width // 2]) - GRAY) < 25, "The picture is not upright."
    columns = ((np.arange(BIT_COUNT) + 0.5) * width / BIT_COUNT).astype(int)
    bits = image[height * 3 // 4, columns] > GRAY
    return int((bits << np.arange(BIT_COUNT)).sum()) * TIME_UNIT_SECONDS


def read_chunk_times(data, chunk_index):
    """Return each frame's time in the recording, and the time that its picture shows."""
    with av.open(io.BytesIO(data)) as container:
        return [
            (chunk_index * CHUNK_SECONDS + frame.time, read_time(frame.to_ndarray(format="gray")))
            for frame in container.decode(video=0)
        ]


def encode_video(
    path,
    seconds,
    *,
    frame_times=None,
    frame_rate=25,
    samples=None,
    audio_start=0,
    get_timestamp=lambda time: time,
    codecs=("libx264", "aac"),
    rotation=0,
    sample_aspect_ratio=None,
):
    """Encode `seconds` of audio from `audio_start`, and a frame for each of `frame_times`.

    `get_timestamp` maps the time of each packet to its timestamp. A player must turn the stored
    pictures by `rotation` degrees counterclockwise.
    """
    if frame_times is None:
        frame_times = np.arange(seconds * frame_rate) / frame_rate
    samples = generate_clicks(seconds, [1]) if samples is None else samples
    with av.open(str(path), "w") as output:
        width, height = (HEIGHT, WIDTH) if rotation % 180 else (WIDTH, HEIGHT)
        video_track = output.add_stream(codecs[0], frame_rate, width=width, height=height)
        video_track.cctx.gop_size = 2 * frame_rate
        if rotation:
            video_track.set_display_rotation(rotation)
        if sample_aspect_ratio:
            video_track.cctx.sample_aspect_ratio = sample_aspect_ratio
        audio_track = output.add_stream(codecs[1], SAMPLE_RATE, layout="mono")
        packets = []
        for time in frame_times:
            image = np.rot90(draw_time(time), -rotation // 90).copy()
            frame = av.VideoFrame.from_ndarray(image, "gray")
            frame.pts, frame.time_base = round(time * frame_rate), Fraction(1, frame_rate)
            packets += video_track.encode(frame)
        sound = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        sound.sample_rate, sound.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
        sound.pts = round(audio_start * SAMPLE_RATE)
        packets += video_track.encode(None) + audio_track.encode(sound) + audio_track.encode(None)
        for packet in sorted(packets, key=lambda packet: packet.dts * packet.time_base):
            time = packet.dts * packet.time_base
            offset = round((get_timestamp(time) - time) / packet.time_base)
            packet.pts += offset
            packet.dts += offset
            output.mux(packet)
    return path
