"""Speaker diarization: who speaks when."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from aligner.array_types import BoolArray, Int64Array
from aligner.frames import FRAMES_PER_SECOND
from aligner.progress import ignore_progress, scale_progress
from audio.source import AudioSource
from audio.types import ProgressCallback
from recognizer.diarization.channels import Channel, detect_channel_speech
from recognizer.diarization.clustering import ChunkSet, cluster_chunks
from recognizer.diarization.embeddings import compute_embeddings
from recognizer.diarization.frames import (
    FrameRanges,
    find_nearest_ranges,
    find_runs,
    split_into_chunks,
)
from recognizer.diarization.pretrained import fetch_diarization_models
from recognizer.diarization.segmentation import compare_voices, detect_activity
from timedtext.records import Segment

# A shorter pause does not end a turn.
MAX_TURN_PAUSE_FRAMES = 15


@dataclass(frozen=True)
class Diarization:
    # Segments without words, sorted by start. The speakers are numbered by first appearance.
    turns: list[Segment]
    chunks: ChunkSet
    # Whether the file's channels or tracks separated the speakers.
    has_used_channels: bool


def diarize_audio(
    audio: AudioSource,
    channels: Sequence[Channel] = (),
    speaker_count: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Diarization:
    """Diarize `audio`, the mix of `channels`. `speaker_count` replaces the estimate if given."""
    fetch_diarization_models()
    speaker_counts, is_change = detect_activity(audio, scale_progress(progress, 0, 0.3))
    is_solo = speaker_counts == 1
    channel_speech = detect_channel_speech(channels, is_solo, scale_progress(progress, 0.3, 0.6))
    if channel_speech is not None and speaker_count and speaker_count < len(channel_speech):
        channel_speech = None

    frame_channels = np.zeros(len(is_solo), np.int64)
    if channel_speech is not None:
        is_solo, frame_channels = channel_speech.sum(axis=0) == 1, channel_speech.argmax(axis=0)
        is_change = np.diff(frame_channels, prepend=0) != 0
    ranges = split_into_chunks(is_solo, is_change)
    embeddings = compute_embeddings(audio, ranges, scale_progress(progress, 0.6, 0.95))
    chunks = ChunkSet(ranges, embeddings, frame_channels[ranges[:, 0]])
    if not len(ranges):
        return Diarization([], chunks, has_used_channels=False)

    labels = cluster_chunks(chunks, partial(compare_voices, audio), speaker_count)
    if channel_speech is None:
        is_speaking = _build_mix_activity(ranges, labels, speaker_counts)
    else:
        is_speaking = _build_channel_activity(chunks, labels, channel_speech)
    return Diarization(
        _build_turns(is_speaking, audio.duration), chunks, channel_speech is not None
    )


def _build_mix_activity(
    ranges: FrameRanges, labels: Int64Array, speaker_counts: Int64Array
) -> BoolArray:
    """Return shape (speaker_count, frame_count). An overlap gets the two nearest speakers."""
    is_speaking = np.zeros((labels.max() + 1, len(speaker_counts)), bool)
    for (start, end), label in zip(ranges, labels, strict=True):
        is_speaking[label, start:end] = True
    overlaps = find_runs(speaker_counts > 1)
    midpoints = overlaps.sum(axis=1) // 2
    used_labels = np.unique(labels)
    distances = np.empty((len(overlaps), len(used_labels)))
    for column, label in enumerate(used_labels):
        speaker_ranges = ranges[labels == label]
        nearest_ranges = speaker_ranges[find_nearest_ranges(speaker_ranges, midpoints)]
        distances[:, column] = np.abs(nearest_ranges - midpoints[:, None]).min(axis=1)
    for (start, end), columns in zip(overlaps, distances.argsort(axis=1), strict=True):
        is_speaking[used_labels[columns[:2]], start:end] = True
    return is_speaking


def _build_channel_activity(
    chunks: ChunkSet, labels: Int64Array, channel_speech: BoolArray
) -> BoolArray:
    """Return shape (speaker_count, frame_count). A frame takes its channel's nearest chunk."""
    is_speaking = np.zeros((labels.max() + 1, channel_speech.shape[1]), bool)
    for channel in np.unique(chunks.channels):
        indices = np.flatnonzero(chunks.channels == channel)
        frames = np.flatnonzero(channel_speech[channel])
        nearest_indices = indices[find_nearest_ranges(chunks.ranges[indices], frames)]
        is_speaking[labels[nearest_indices], frames] = True
    return is_speaking


def _build_turns(is_speaking: BoolArray, duration: float) -> list[Segment]:
    turns = []
    is_silent = ~is_speaking.any(axis=0)
    for number, mask in enumerate(sorted(filter(np.any, is_speaking), key=np.argmax), 1):
        runs = find_runs(mask)
        for start, end in zip(runs[:-1, 1], runs[1:, 0], strict=True):
            if end - start < MAX_TURN_PAUSE_FRAMES and is_silent[start:end].all():
                mask[start:end] = True
        turns += [
            Segment(start, min(end, duration), speaker=f"SPEAKER_{number:02}")
            for start, end in (find_runs(mask) / FRAMES_PER_SECOND).tolist()
        ]
    return sorted(turns, key=lambda turn: turn.start)
