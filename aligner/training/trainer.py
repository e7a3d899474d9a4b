"""Trains an aligner: a bootstrap model on synthetic speech, and later models on real speech."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from aligner.acoustic.heads import AcousticHeads
from aligner.checkpoint import AlignerModel, merge_fold_weights
from aligner.exceptions import InsufficientDataError
from aligner.progress import ignore_progress, scale_progress
from aligner.training.calibration import BOOTSTRAP_THRESHOLDS, calibrate_thresholds
from aligner.training.config import MAX_DRAFT_SECONDS, SMALL_DATASET_SECONDS, TrainingConfig
from aligner.training.dataset import build_synthetic_examples, encode_spans
from aligner.training.examples import TrainingExample
from aligner.training.optimization import (
    LossCallback,
    initialize_heads,
    tie_rare_phones,
    train_ctc_head,
    train_timing_head,
)
from aligner.training.packing import TrainingSpan, split_spans
from aligner.training.validation import ValidationResult, validate_models
from aligner.training.windows import sample_blocks
from audio.types import ProgressCallback
from lexicon.base import Language
from timedtext.spans import sum_durations

BOOTSTRAP_SECONDS = 15 * 60
BOOTSTRAP_STEP_COUNT = 600
# Training on real speech takes this many steps, times the square root of its seconds.
STEPS_PER_ROOT_SECOND = 25
# Features take 600 MB per hour, so this bounds the memory use.
MAX_TRAINING_SECONDS = 2 * 3600
MAX_VALIDATION_SECONDS = 20 * 60
MIN_VALIDATION_SPAN_COUNT = 10
# If there are too few validation spans, one in this many training spans becomes one.
FALLBACK_VALIDATION_MODULUS = 8
SMALL_DATASET_COPY_COUNT = 2
DRAFT_FOLD_COUNT = 2
# A model that adds the transducer wins even if its phone error rate is higher by this fraction.
TRANSDUCER_TOLERANCE = 0.1
DRAFT_VALIDATION_SECONDS = 3 * 60


@dataclass(frozen=True, slots=True)
class TrainingResult:
    model: AlignerModel
    # Its phone error rate is lower than the active model's. False without validation speech.
    is_better: bool
    # One sentence for the user.
    summary: str


def train_bootstrap_model(
    language: Language, config: TrainingConfig, progress: ProgressCallback
) -> AlignerModel:
    """Train on synthetic speech alone."""
    seconds = BOOTSTRAP_SECONDS * config.effort
    examples = build_synthetic_examples(
        language, seconds, config.encoder, config.seed, scale_progress(progress, 0, 0.5)
    )
    heads = initialize_heads(examples, len(language.inventory), config.seed)
    step_count = math.ceil(BOOTSTRAP_STEP_COUNT * math.sqrt(config.effort))
    training_progress = scale_progress(progress, 0.5, 1)
    _train_heads(heads, examples, step_count, config.seed, training_progress)
    tie_rare_phones(heads, examples, language.inventory)
    weights = heads.export_weights()
    progress(1)
    report = {"synthetic_seconds": round(seconds), "manual_seconds": 0}
    return AlignerModel(config.encoder, language.inventory, weights, BOOTSTRAP_THRESHOLDS, report)


def finetune_model(
    bootstrap_model: AlignerModel,
    teacher: AlignerModel,
    spans: Sequence[TrainingSpan],
    config: TrainingConfig,
    progress: ProgressCallback,
    on_loss: LossCallback = ignore_progress,
) -> AlignerModel:
    """Continue training `bootstrap_model` on `spans`, with one set of heads per fold.

    `teacher` has the same encoder, and chooses the pronunciations and times of the labels.
    """
    fold_examples = _build_fold_examples(teacher, spans, config, scale_progress(progress, 0, 0.6))
    training_progress, fold_weights = scale_progress(progress, 0.6, 1), []
    for fold, (examples, seconds) in enumerate(fold_examples):
        heads = AcousticHeads.from_weights(bootstrap_model.weights)
        step_count = math.ceil(STEPS_PER_ROOT_SECOND * math.sqrt(seconds * config.effort))
        fold_range = fold / len(fold_examples), (fold + 1) / len(fold_examples)
        fold_progress = scale_progress(training_progress, *fold_range)
        if examples:
            _train_heads(heads, examples, step_count, config.seed, fold_progress, on_loss)
        fold_weights.append(heads.export_weights())
    report = {
        "synthetic_seconds": bootstrap_model.report["synthetic_seconds"],
        "manual_seconds": round(sum_durations([span for span in spans if not span.is_draft])),
        "draft_seconds": round(sum_durations([span for span in spans if span.is_draft])),
    }
    return bootstrap_model.replace_weights(merge_fold_weights(fold_weights), report)


def train_aligner_model(
    active_model: AlignerModel,
    bootstrap_model: AlignerModel,
    training_spans: Sequence[TrainingSpan],
    validation_spans: Sequence[TrainingSpan],
    config: TrainingConfig,
    progress: ProgressCallback,
    on_loss: LossCallback = ignore_progress,
) -> TrainingResult:
    """Fine-tune `bootstrap_model`, calibrate the result, and compare it with `active_model`.

    Drafts among `training_spans` are used only while there is little manual speech.
    """
    manual_spans, validation_spans = _select_manual_spans(training_spans, validation_spans, config)
    draft_spans = []
    if sum_durations(manual_spans) < SMALL_DATASET_SECONDS * config.effort:
        draft_spans = select_draft_spans(training_spans, config)
    if not manual_spans and not draft_spans:
        raise InsufficientDataError(
            "There is no checked manual speech to train on yet: correct some first."
        )
    is_compatible = (active_model.encoder, active_model.inventory) == (
        bootstrap_model.encoder,
        bootstrap_model.inventory,
    )
    model = finetune_model(
        bootstrap_model,
        active_model if is_compatible else bootstrap_model,
        [*manual_spans, *draft_spans],
        config,
        scale_progress(progress, 0, 0.9),
        on_loss,
    )

    # The heads that score a block never trained on its draft, so any draft is held out.
    is_validated_on_drafts = draft_spans and len(validation_spans) < MIN_VALIDATION_SPAN_COUNT
    if is_validated_on_drafts:
        validation_spans = sample_blocks(draft_spans, DRAFT_VALIDATION_SECONDS, config.seed)
    validation, baseline = validate_models(
        # The transducer affects only the scores, which calibrate the new model's thresholds.
        (
            replace(model, transducer="") if is_validated_on_drafts else model,
            replace(active_model, transducer=""),
        ),
        validation_spans,
        scale_progress(progress, 0.9, 1),
    )
    if not is_validated_on_drafts:
        thresholds = calibrate_thresholds(validation.scores, bool(model.transducer))
        model = replace(model, thresholds=thresholds)
    # These keys are stored in model.json and served by the API.
    report = model.report | {
        "held_out_seconds": round(sum_durations(validation_spans)),
        "held_out_phones": validation.phone_count,
        "phone_error_rate": validation.phone_error_rate if validation.phone_count else None,
        "trade_off": {} if is_validated_on_drafts else validation.measure_trade_off(model),
    }
    progress(1)
    tolerance = TRANSDUCER_TOLERANCE if model.transducer and not active_model.transducer else 0
    return _build_training_result(replace(model, report=report), validation, baseline, tolerance)


def select_draft_spans(spans: Sequence[TrainingSpan], config: TrainingConfig) -> list[TrainingSpan]:
    drafts = list(split_spans(span for span in spans if span.is_draft))
    return sample_blocks(drafts, MAX_DRAFT_SECONDS * config.effort, config.seed)


def _select_manual_spans(
    training_spans: Sequence[TrainingSpan],
    validation_spans: Sequence[TrainingSpan],
    config: TrainingConfig,
) -> tuple[list[TrainingSpan], list[TrainingSpan]]:
    """Return the training set and the validation set, both of bounded duration."""
    training_set = list(
        split_spans(span for span in training_spans if span.is_trusted and not span.is_draft)
    )
    validation_set = list(split_spans(validation_spans))
    # Without any validation span the model cannot be compared, so a smaller training set is split.
    min_span_count = MIN_VALIDATION_SPAN_COUNT * (3 if validation_set else 1)
    if len(validation_set) < MIN_VALIDATION_SPAN_COUNT and len(training_set) >= min_span_count:
        remaining_spans = [span for span in training_set if not _is_fallback_validation(span)]
        if remaining_spans:
            validation_set += filter(_is_fallback_validation, training_set)
            training_set = remaining_spans
    return (
        sample_blocks(training_set, MAX_TRAINING_SECONDS * config.effort, config.seed),
        sample_blocks(validation_set, MAX_VALIDATION_SECONDS * config.effort, config.seed),
    )


def _is_fallback_validation(span: TrainingSpan) -> bool:
    """Decide by a hash of the start time, so that every run holds out the same spans."""
    return zlib.crc32(str(round(span.start)).encode()) % FALLBACK_VALIDATION_MODULUS == 0


def _build_fold_examples(
    teacher: AlignerModel,
    spans: Sequence[TrainingSpan],
    config: TrainingConfig,
    progress: ProgressCallback,
) -> list[tuple[list[TrainingExample], float]]:
    """Return each fold's examples, and their seconds without the augmented copies."""
    manual_seconds = sum_durations([span for span in spans if not span.is_draft])
    fold_count = DRAFT_FOLD_COUNT if any(span.is_draft for span in spans) else 1
    copy_count = SMALL_DATASET_COPY_COUNT * (manual_seconds < SMALL_DATASET_SECONDS * config.effort)
    examples: list[list[TrainingExample]] = [[] for _ in range(fold_count)]
    seconds = [manual_seconds] * fold_count
    for window in encode_spans(spans, teacher.encoder, copy_count, config.seed, progress):
        manual_examples, draft_examples = window.label_examples(teacher)
        for fold in range(fold_count):
            examples[fold] += manual_examples
            if window.block and window.block.get_fold(fold_count) != fold:
                examples[fold] += draft_examples
                seconds[fold] += sum_durations([span for span in window.spans if span.is_draft])
    return list(zip(examples, seconds, strict=True))


def _train_heads(
    heads: AcousticHeads,
    examples: Sequence[TrainingExample],
    ctc_step_count: int,
    seed: int,
    progress: ProgressCallback,
    on_loss: LossCallback = ignore_progress,
) -> None:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    timing_step_count = math.ceil(ctc_step_count**0.5 * 20)
    train_ctc_head(
        heads.verdict, examples, ctc_step_count, rng, scale_progress(progress, 0, 0.6), on_loss
    )
    train_timing_head(
        heads.timing, examples, timing_step_count, rng, scale_progress(progress, 0.6, 1)
    )


def _build_training_result(
    model: AlignerModel, validation: ValidationResult, baseline: ValidationResult, tolerance: float
) -> TrainingResult:
    if not validation.phone_count:
        return TrainingResult(model, False, "There is no held-out speech to compare the models on.")
    summary = (
        f"The new model mishears {validation.phone_error_rate:.1%} of {validation.phone_count} "
        f"held-out phones, the active one {baseline.phone_error_rate:.1%}."
    )
    is_better = validation.phone_error_rate < (1 + tolerance) * baseline.phone_error_rate
    return TrainingResult(model, is_better, summary)
