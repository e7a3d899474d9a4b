"""Fits a bootstrap model to audio that has no text, by training on the transducer's hypothesis."""

from collections.abc import Sequence

from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.progress import scale_progress
from aligner.training.config import MIN_DRAFT_SECONDS, TrainingConfig
from aligner.training.drafts import transcribe_draft_spans
from aligner.training.packing import TrainingSpan
from aligner.training.trainer import finetune_model, select_draft_spans
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon
from timedtext.spans import sum_durations

# A recording's emissions, and the ascending indices of the blocks to use.
type BlockSelection = tuple[CachedEmissions, Sequence[int]]


def self_train_model(
    bootstrap_model: AlignerModel,
    selections: Sequence[BlockSelection],
    lexicon: Lexicon,
    config: TrainingConfig,
    progress: ProgressCallback,
) -> AlignerModel:
    """Return the fine-tuned model, or `bootstrap_model` if the blocks have too little speech.

    The selections' model supplies the transducer, which `bootstrap_model` need not verify with.
    """
    spans = _transcribe_blocks(selections, lexicon, scale_progress(progress, 0, 0.7))
    spans = select_draft_spans(spans, config)
    if sum_durations(spans) < MIN_DRAFT_SECONDS * config.effort:
        return bootstrap_model
    training_progress = scale_progress(progress, 0.7, 1)
    return finetune_model(bootstrap_model, bootstrap_model, spans, config, training_progress)


def _transcribe_blocks(
    selections: Sequence[BlockSelection], lexicon: Lexicon, progress: ProgressCallback
) -> list[TrainingSpan]:
    """Return the transducer's drafts of the blocks, or nothing if the model has no transducer."""
    spans: list[TrainingSpan] = []
    completed_count, total_count = 0, sum(len(indices) for _, indices in selections)
    for source, indices in selections:
        for index in indices:
            progress(completed_count / total_count)
            completed_count += 1
            spans += transcribe_draft_spans(source, index, lexicon)
    return spans
