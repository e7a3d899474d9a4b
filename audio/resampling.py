"""Conversion between FFmpeg frames and mono arrays: downmixing and resampling."""

from collections.abc import Iterable, Iterator

import av
import numpy as np
from av.audio.frame import AudioFrame

from audio.types import Waveform

# A channel whose correlation with the first channel is below this has inverted polarity.
INVERTED_CORRELATION = -0.7


def concatenate_frames(frames: list[AudioFrame]) -> Waveform:
    """Return `frames`, which share one format, as an array (channel_count, sample_count)."""
    samples = np.concatenate([frame.to_ndarray() for frame in frames], axis=1)
    if not frames[0].format.is_planar:
        samples = samples.reshape(-1, frames[0].layout.nb_channels).T
    if samples.dtype.kind == "f":
        # Float files can contain any value, and a single NaN makes the encoder fail.
        return np.asarray(np.nan_to_num(samples.clip(-8, 8)), np.float32)
    scaled = samples.astype(np.float32) / np.float32(2 ** (8 * samples.itemsize - 1))
    return scaled - np.float32(1) if samples.dtype.kind == "u" else scaled


class ChannelMixer:
    """Averages channels, negating any with inverted polarity so that it does not cancel out."""

    def __init__(self, channel_count: int) -> None:
        # Accumulated over all blocks: each channel's dot product with the first, and its energy.
        self._dot_products = np.zeros(channel_count)
        self._energies = np.zeros(channel_count)

    def mix_to_mono(self, channels: Waveform) -> Waveform:
        """Downmix `channels`, of shape (channel_count, sample_count), to (sample_count,)."""
        self._dot_products += (channels * channels[0]).sum(axis=1)
        self._energies += (channels * channels).sum(axis=1)
        norms = np.sqrt(self._energies * self._energies[0])
        is_inverted = self._dot_products < INVERTED_CORRELATION * norms
        signs = np.where(is_inverted, -1, 1).astype(np.float32)
        mono: Waveform = (channels * signs[:, None]).mean(axis=0)
        return mono


def build_audio_frame(samples: Waveform, sample_rate: int) -> AudioFrame:
    """Return a mono frame of `samples`, of shape (sample_count,), at `sample_rate` hertz."""
    frame = AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "fltp", "mono")
    frame.sample_rate = sample_rate
    return frame


def resample_blocks(
    blocks: Iterable[Waveform], source_rate: int, target_rate: int
) -> Iterator[Waveform]:
    """Resample consecutive blocks, each of shape (sample_count,). The rates are in hertz."""
    resampler = av.AudioResampler("fltp", "mono", target_rate, threads=1)
    for block in blocks:
        if len(block):
            frame = build_audio_frame(block, source_rate)
            yield from _convert_to_waveforms(resampler.resample(frame))
    yield from _convert_to_waveforms(resampler.resample(None))


def _convert_to_waveforms(frames: list[AudioFrame]) -> Iterator[Waveform]:
    return (frame.to_ndarray()[0].astype(np.float32) for frame in frames)
