"""Short clips with phone times, and the augmented training windows that are made from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from aligner.array_types import Float32Array
from aligner.compact.spectrogram import BAND_COUNT, compute_spectrogram
from aligner.frames import FRAMES_PER_SECOND
from aligner.training.augmentation import degrade_audio, perturb_speed
from aligner.training.examples import Supervision, build_labels
from audio.decode import SAMPLE_RATE
from audio.types import Waveform
from timedtext.records import Phone

WINDOW_SECONDS, MAX_CLIP_SECONDS = 7, 5.5
SPEED_RANGE = 0.82, 1.22
MEAN_PAUSE_SECONDS = 0.1
# A window ends after this many clips in a row do not fit.
MAX_MISFIT_COUNT = 3
CLEAN_PROBABILITY, PADDED_PROBABILITY = 0.15, 0.3
MAX_MASKED_BAND_COUNT, MAX_MASKED_FRAME_COUNT = 8, 6
GROUPS_PER_BATCH, WINDOWS_PER_GROUP = 4, 8


class Clip(NamedTuple):
    samples: Waveform
    phones: Sequence[Phone]


@dataclass(frozen=True)
class ClipSet:
    """Clips of one language. `weight` is proportional to its share of the batches."""

    inventory: tuple[str, ...]
    clips: list[Clip]
    weight: float


class WindowGroup(NamedTuple):
    """Windows of one clip set. The labels are those of TrainingExample, concatenated."""

    clip_set_index: int
    # Shape (window_count, timing_frame_count, BAND_COUNT).
    spectrograms: Tensor
    ctc_targets: list[tuple[int, ...]]
    frame_labels: Tensor
    onset_labels: Tensor


class WindowBatches(IterableDataset[list[WindowGroup]]):
    def __init__(self, clip_sets: Sequence[ClipSet]) -> None:
        self._clip_sets = clip_sets

    def __iter__(self) -> Iterator[list[WindowGroup]]:
        worker = get_worker_info()
        weights = np.array([clip_set.weight for clip_set in self._clip_sets])
        for batch_index in count():
            rng = np.random.default_rng((worker.id if worker else 0, batch_index))
            indices = rng.choice(len(weights), GROUPS_PER_BATCH, p=weights / weights.sum())
            yield [self._sample_group(index, rng) for index in indices.tolist()]

    def _sample_group(self, index: int, rng: Generator) -> WindowGroup:
        clip_set, frame_count = self._clip_sets[index], WINDOW_SECONDS * FRAMES_PER_SECOND
        windows = [_sample_window(clip_set.clips, rng) for _ in range(WINDOWS_PER_GROUP)]
        spectrograms = [_mask_regions(compute_spectrogram(samples), rng) for samples, _ in windows]
        targets, frame_labels, onset_labels = zip(
            *(build_labels(phones, clip_set.inventory, 0, frame_count) for _, phones in windows),
            strict=True,
        )
        return WindowGroup(
            index,
            torch.from_numpy(np.stack(spectrograms)),
            list(targets),
            torch.from_numpy(np.concatenate(frame_labels)),
            torch.from_numpy(np.concatenate(onset_labels)),
        )


def _sample_window(clips: Sequence[Clip], rng: Generator) -> Clip:
    samples = np.zeros(WINDOW_SECONDS * SAMPLE_RATE, np.float32)
    phones: list[Phone] = []
    # Whether the clips have digital silence around them, as a short file has in its block.
    is_padded = rng.random() < PADDED_PROBABILITY
    first_start = end = int(SAMPLE_RATE * rng.random()) * is_padded
    misfit_count = 0
    while not phones or misfit_count < (1 if is_padded else MAX_MISFIT_COUNT):
        clip, speed = clips[int(rng.integers(len(clips)))], rng.uniform(*SPEED_RANGE)
        start = end + int(SAMPLE_RATE * rng.exponential(MEAN_PAUSE_SECONDS))
        # `perturb_speed` rounds the speed.
        if start + 1.02 * len(clip.samples) / speed > len(samples):
            misfit_count += 1
            continue
        speech, time_scale = perturb_speed(clip.samples, SAMPLE_RATE, speed)
        end = start + len(speech)
        samples[start:end] = speech * rng.uniform(0.4, 1) / (speech.std() + 1e-6)
        supervision = Supervision(0, 0, clip.phones)
        phones += supervision.transform_times(start / SAMPLE_RATE, time_scale).phones
    if rng.random() > CLEAN_PROBABILITY:
        samples = degrade_audio(samples, rng, severity=rng.random() ** 2)
    if is_padded:
        samples[:first_start] = 0
        samples[end + int(SAMPLE_RATE * rng.exponential(MEAN_PAUSE_SECONDS)) :] = 0
    return Clip(samples, phones)


def _mask_regions(spectrogram: Float32Array, rng: Generator) -> Float32Array:
    """Apply SpecAugment, in place."""
    for band in rng.integers(BAND_COUNT, size=2):
        spectrogram[:, band : band + rng.integers(MAX_MASKED_BAND_COUNT)] = 0
    for frame in rng.integers(len(spectrogram), size=WINDOW_SECONDS):
        spectrogram[frame : frame + rng.integers(MAX_MASKED_FRAME_COUNT)] = 0
    return spectrogram
