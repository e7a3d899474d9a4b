"""Builds training examples from synthetic speech, and from manual spans aligned by a teacher."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from aligner.acoustic.blocks import Block
from aligner.acoustic.cache import load_heads
from aligner.acoustic.emissions import BLANK, Emissions, PrecomputedEmissions
from aligner.acoustic.encoder import compute_features
from aligner.acoustic.features import AcousticFeatures
from aligner.checkpoint import AlignerModel
from aligner.frames import FRAMES_PER_SECOND, WINDOW_SECONDS, round_to_frame
from aligner.training.augmentation import degrade_audio, perturb_speed
from aligner.training.examples import Supervision, TrainingExample, build_examples
from aligner.training.packing import CONTEXT_SECONDS, TrainingSpan, TrainingWindow
from aligner.training.synthesis import synthesize_windows
from aligner.training.windows import iter_training_windows
from aligner.types import Passage
from aligner.verification.verifier import analyze_passage
from audio.decode import SAMPLE_RATE
from audio.types import ProgressCallback, Waveform
from lexicon.base import Language
from timedtext.records import Word
from timedtext.spans import sum_durations


class AugmentedCopy(NamedTuple):
    features: AcousticFeatures
    # The ratio of its duration to the original's.
    time_scale: float


@dataclass(frozen=True, slots=True)
class EncodedWindow:
    """The features of a training window, and of its augmented copies."""

    passages: list[Passage]
    spans: list[TrainingSpan]
    block: Block | None
    features: AcousticFeatures
    augmented_copies: list[AugmentedCopy]

    def label_examples(
        self, teacher: AlignerModel
    ) -> tuple[list[TrainingExample], list[TrainingExample]]:
        """Return the examples of the manual spans and of the drafts, as `teacher` aligns them."""
        source = compute_window_emissions(teacher, self.features, self.block)
        manual: list[Supervision] = []
        drafts: list[Supervision] = []
        for passage, span in zip(self.passages, self.spans, strict=True):
            analysis = analyze_passage(source, passage)
            if analysis and all(word.phones for word in analysis.words):
                supervision = build_supervision(source.emissions, passage, analysis.words)
                if all(phone.symbol in teacher.inventory for phone in supervision.phones):
                    (drafts if span.is_draft else manual).append(supervision)
        return (
            self._build_examples(manual, teacher.inventory),
            self._build_examples(drafts, teacher.inventory),
        )

    def _build_examples(
        self, supervisions: Sequence[Supervision], inventory: tuple[str, ...]
    ) -> list[TrainingExample]:
        examples = list(build_examples(self.features, supervisions, inventory))
        for features, time_scale in self.augmented_copies:
            scaled = [supervision.transform_times(scale=time_scale) for supervision in supervisions]
            # Slowing may push the last span past the end of the window.
            complete = [item for item in scaled if item.phones[-1].end <= WINDOW_SECONDS]
            examples += build_examples(features, complete, inventory)
        return examples


def build_synthetic_examples(
    language: Language, seconds: float, encoder_name: str, seed: int, progress: ProgressCallback
) -> list[TrainingExample]:
    window_count = math.ceil(seconds / WINDOW_SECONDS)
    windows = islice(synthesize_windows(language, seed), window_count)
    examples: list[TrainingExample] = []
    for index, (samples, supervisions) in enumerate(windows):
        progress(index / window_count)
        features = compute_features(encoder_name, samples)
        examples += build_examples(features, supervisions, language.inventory)
    return examples


def encode_spans(
    spans: Sequence[TrainingSpan],
    encoder_name: str,
    copy_count: int,
    seed: int,
    progress: ProgressCallback,
) -> Iterator[EncodedWindow]:
    """Encode the spans. A window with manual speech also gets `copy_count` augmented copies."""
    completed_seconds, total_seconds = 0.0, sum_durations(spans)
    for window_index, window in enumerate(iter_training_windows(spans)):
        progress(min(completed_seconds / total_seconds, 1))
        completed_seconds += sum_durations(window.spans)
        copies = []
        for copy_index in range(0 if all(span.is_draft for span in window.spans) else copy_count):
            rng = np.random.default_rng((seed, window_index, copy_index))
            samples, time_scale = _augment_window(window, rng)
            copies.append(AugmentedCopy(compute_features(encoder_name, samples), time_scale))
        features = compute_features(encoder_name, window.samples)
        yield EncodedWindow(window.passages, window.spans, window.block, features, copies)


def compute_window_emissions(
    model: AlignerModel, features: AcousticFeatures, block: Block | None
) -> PrecomputedEmissions:
    heads = load_heads(model, block.get_fold(model.fold_count) if block else 0)
    return PrecomputedEmissions(model, heads.compute_emissions(features))


def build_supervision(emissions: Emissions, passage: Passage, words: Sequence[Word]) -> Supervision:
    """Return the aligned `words`, with the adjacent frames that both heads classify as silence."""
    frame_count = len(emissions.ctc_log_probs)
    timing_classes = emissions.timing_log_likelihoods[:, :-1].argmax(axis=1)
    is_silent = timing_classes.reshape(frame_count, -1).max(axis=1) == BLANK
    is_silent &= emissions.ctc_log_probs.argmax(axis=1) == BLANK
    start_frame = round_to_frame(min(passage.start, words[0].start))
    end_frame = round_to_frame(max(passage.end, words[-1].end))
    context_frames = round_to_frame(CONTEXT_SECONDS)
    start_frame -= int(is_silent[:start_frame][::-1][:context_frames].cumprod().sum())
    end_frame += int(is_silent[end_frame:][:context_frames].cumprod().sum())
    phones = [phone for word in words for phone in word.phones]
    return Supervision(start_frame / FRAMES_PER_SECOND, end_frame / FRAMES_PER_SECOND, phones)


def _augment_window(window: TrainingWindow, rng: Generator) -> tuple[Waveform, float]:
    """Return WINDOW_SECONDS of degraded, speed-perturbed audio, and its time scale."""
    samples, time_scale = perturb_speed(window.samples, SAMPLE_RATE, rng.uniform(0.9, 1.12))
    sample_count = WINDOW_SECONDS * SAMPLE_RATE
    samples = np.pad(samples, (0, sample_count))[:sample_count]
    return degrade_audio(samples, rng, severity=rng.random() ** 0.7), time_scale
