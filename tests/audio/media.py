"""Generates media files with audio events at known times."""

from fractions import Fraction

import av
import numpy as np

from audio.decode import SAMPLE_RATE, decode_audio

CLICK_SECONDS = 0.004
# Flushing fails with ENOMEM after stereo digital silence if LAME's bit reservoir is enabled.
DEFAULT_ENCODER_OPTIONS = {"libmp3lame": {"reservoir": "0"}}


def generate_clicks(seconds, times, sample_rate=SAMPLE_RATE):
    """Return `seconds` of silence with a smooth pulse that peaks at each of `times`."""
    samples = np.zeros(round(seconds * sample_rate), np.float32)
    for time in times:
        window = np.arange(
            round((time - CLICK_SECONDS) * sample_rate), round((time + CLICK_SECONDS) * sample_rate)
        )
        offsets = window / sample_rate - time
        samples[window] = (
            0.8 * np.exp(-((offsets / 0.0006) ** 2)) * np.cos(2 * np.pi * 1000 * offsets)
        )
    return samples


def find_click_time(samples, time, sample_rate=SAMPLE_RATE):
    """Return the time of the highest sample within 0.4 s of `time`."""
    start_index = max(round((time - 0.4) * sample_rate), 0)
    window = samples[start_index : round((time + 0.4) * sample_rate)]
    assert window.max() > 0.2
    return (start_index + window.argmax()) / sample_rate


def generate_tone(seconds, frequency=440, sample_rate=SAMPLE_RATE, amplitude=0.5):
    times = np.arange(round(seconds * sample_rate)) / sample_rate
    return (amplitude * np.sin(2 * np.pi * frequency * times)).astype(np.float32)


def encode_media(
    path,
    samples,
    codec="pcm_s16le",
    sample_rate=SAMPLE_RATE,
    *,
    video_codec=None,
    get_time_offset=None,
    **settings,
):
    """Encode `samples`, of shape (sample_count,) or (channel_count, sample_count), to `path`.

    `get_time_offset` maps a packet's time to the seconds that are added to its timestamp.
    """
    samples = np.atleast_2d(samples)
    layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(samples)]
    with av.open(str(path), "w", container_options=settings.get("muxer", {})) as output:
        options = settings.get("encoder", DEFAULT_ENCODER_OPTIONS.get(codec, {}))
        track = output.add_stream(codec, sample_rate, options, layout=layout)
        output.metadata.update(settings.get("tags", {}))
        if video_codec:
            _add_video_track(output, video_codec)
        frame = av.AudioFrame.from_ndarray(samples.T.reshape(1, -1).copy(), "flt", layout)
        frame.sample_rate, frame.pts, frame.time_base = sample_rate, 0, Fraction(1, sample_rate)
        packets = track.encode(frame) + track.encode(None)
        if codec == "libmp3lame":
            _set_encoder_delay(packets, track.cctx.initial_padding)
        for packet in packets:
            if get_time_offset:
                pts_offset = round(
                    get_time_offset(packet.pts * packet.time_base) / packet.time_base
                )
                packet.pts += pts_offset
                packet.dts += pts_offset
            output.mux(packet)
    return path


def _set_encoder_delay(packets, sample_count):
    """FFmpeg splits a delay longer than one packet, and its MP3 muxer keeps only the last part."""
    for packet in packets[:2]:
        if packet.has_sidedata("skip_samples"):
            side_data = packet.get_sidedata("skip_samples")
            side_data.update(sample_count.to_bytes(4, "little") + bytes(side_data)[4:])
            packet.set_sidedata(side_data)


def _add_video_track(output, codec):
    track = output.add_stream(codec, 25, width=16, height=16)
    track.cctx.pix_fmt = "rgb24" if codec == "png" else "yuv420p"
    if codec == "png":
        track.disposition = av.stream.Disposition.attached_pic
    frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8), "rgb24")
    output.mux(track.encode(frame) + track.encode(None))


def decode_file(path):
    return np.concatenate(list(decode_audio(path)))
