"""Finds the channels and tracks of a file that each carry their own speaker.

Dual mono has equal levels, and a stereo microphone's levels differ by a few decibels. Separate
telephone legs or close microphones differ by much more, in favor of whoever is speaking.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from aligner.array_types import BoolArray, Float32Array
from aligner.frames import FRAMES_PER_SECOND
from aligner.progress import scale_progress
from audio.container import open_track
from audio.decode import SAMPLE_RATE, decode_track
from audio.redaction import TimeSpans
from audio.source import spool_audio
from audio.tracks import select_tracks
from audio.types import ProgressCallback, Waveform
from recognizer.diarization.frames import FRAME_SAMPLES
from recognizer.diarization.segmentation import detect_activity

MAX_CHANNEL_COUNT = 16
SMOOTHING_FRAMES = 11
MIN_POWER = 1e-10
# A channel's gain is measured at this quantile of its levels, and its noise at the other.
GAIN_QUANTILE, NOISE_QUANTILE = 0.99, 0.1
# Gains are equalized by at most this much, so that a channel of faint crosstalk stays faint.
MAX_GAIN_DECIBELS = 20.0
MIN_DYNAMIC_RANGE_DECIBELS = 15.0
# A channel dominates a frame if it is this much louder than every other channel.
DOMINANCE_DECIBELS = 8.0
MIN_DOMINANT_SECONDS = 1.0
# The fraction of single-speaker frames that some channel must dominate.
MIN_DOMINATED_FRACTION = 0.6


@dataclass(frozen=True)
class Channel:
    path: Path
    track_index: int
    channel_index: int
    # The (start, end) seconds that are replaced by silence.
    silenced_spans: TimeSpans

    def decode_blocks(self) -> Iterator[Waveform]:
        """Yield the channel's samples, on the timeline of the playback copy."""
        spans = np.round(np.reshape(self.silenced_spans, (-1, 2)) * SAMPLE_RATE).astype(int)
        for block in decode_track(self.path, self.track_index, channel_index=self.channel_index):
            for start, end in spans[(spans[:, 0] < len(block)) & (spans[:, 1] > 0)]:
                block[max(start, 0) : end] = 0
            spans -= len(block)
            yield block


def list_channels(path: Path, silenced_spans: TimeSpans = ()) -> list[Channel]:
    """Return every channel of the tracks that the playback copy mixes."""
    channels = []
    for track_index in select_tracks(path).indices:
        with open_track(path, track_index) as (_, track):
            indices = range(track.codec_context.channels)
        channels += [Channel(path, track_index, index, silenced_spans) for index in indices]
    return channels


def detect_channel_speech(
    channels: Sequence[Channel], is_solo: BoolArray, progress: ProgressCallback
) -> BoolArray | None:
    """Return when each voice channel has speech, or None unless there are at least two of them.

    `is_solo`, of shape (frame_count,), marks the frames in which the mix has one speaker. The
    result has shape (voice_channel_count, frame_count).
    """
    if not 2 <= len(channels) <= MAX_CHANNEL_COUNT or not is_solo.any():
        return None
    levels = {}
    for index, channel in enumerate(channels):
        progress(0.2 * index / len(channels))
        levels[index] = _compute_levels(channel, len(is_solo))
    if not (margins := compute_voice_margins(levels, is_solo)):
        return None
    is_speech = np.zeros((len(margins), len(is_solo)), bool)
    bounds = np.linspace(0.2, 1, len(margins) + 1)
    for row, (index, margin) in enumerate(margins.items()):
        with spool_audio(channels[index].decode_blocks()) as audio:
            activity = detect_activity(audio, scale_progress(progress, *bounds[row : row + 2]))
        counts = activity.speaker_counts[: len(is_solo)]
        is_speech[row, : len(counts)] = counts > 0
        # Speech that another channel dominates is crosstalk.
        is_speech[row] &= margin > -DOMINANCE_DECIBELS
    return is_speech


def compute_voice_margins(
    levels: dict[int, Float32Array], is_solo: BoolArray
) -> dict[int, Float32Array]:
    """Return by how many decibels each voice channel exceeds the loudest other one, per frame.

    `levels` has each channel's decibels per frame. The result is empty unless the voice channels
    separate the speakers.
    """
    gains = {index: np.quantile(level, GAIN_QUANTILE) for index, level in levels.items()}
    min_gain = max(gains.values()) - MAX_GAIN_DECIBELS
    candidates = {
        index: level - max(gains[index], min_gain)
        for index, level in levels.items()
        if gains[index] - np.quantile(level, NOISE_QUANTILE) > MIN_DYNAMIC_RANGE_DECIBELS
    }
    while len(candidates) > 1:
        stacked = np.stack(list(candidates.values()))
        margins = {
            index: level - np.delete(stacked, row, axis=0).max(axis=0)
            for row, (index, level) in enumerate(candidates.items())
        }
        frame_counts = {
            index: np.count_nonzero(is_solo & (margin > DOMINANCE_DECIBELS))
            for index, margin in margins.items()
        }
        min_frame_count = MIN_DOMINANT_SECONDS * FRAMES_PER_SECOND
        weak_indices = [index for index, count in frame_counts.items() if count < min_frame_count]
        if not weak_indices:
            is_separated = sum(frame_counts.values()) >= MIN_DOMINATED_FRACTION * is_solo.sum()
            return margins if is_separated else {}
        # A duplicate or a mix keeps other channels from dominating. A mix is loud most often.
        del candidates[max(weak_indices, key=lambda index: candidates[index].mean())]
    return {}


def _compute_levels(channel: Channel, frame_count: int) -> Float32Array:
    """Return the smoothed level of each frame in decibels."""
    powers, remainder = [], np.empty(0, np.float32)
    for block in channel.decode_blocks():
        samples = np.concatenate([remainder, block])
        samples, remainder = np.split(samples, [len(samples) // FRAME_SAMPLES * FRAME_SAMPLES])
        powers.append(samples.reshape(-1, FRAME_SAMPLES).var(axis=1))
    padded = np.concatenate([*powers, np.zeros(frame_count, np.float32)])[:frame_count]
    windows = sliding_window_view(np.pad(padded, SMOOTHING_FRAMES // 2), SMOOTHING_FRAMES)
    return np.asarray(10 * np.log10(windows.mean(axis=1) + MIN_POWER), np.float32)
