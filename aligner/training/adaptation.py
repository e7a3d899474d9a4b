"""Adapts the timing head to the audio that is to be aligned, by self-training."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.acoustic.heads import AcousticHeads
from aligner.checkpoint import AlignerModel, merge_fold_weights
from aligner.frames import TIMING_FRAMES_PER_SECOND
from aligner.progress import scale_progress
from aligner.tokenization import build_tokens
from aligner.training.config import TrainingConfig
from aligner.training.dataset import encode_spans
from aligner.training.optimization import train_timing_head
from aligner.training.packing import TrainingSpan, split_spans
from aligner.training.windows import sample_blocks
from aligner.transcript import align_transcript
from audio.source import AudioSource
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon
from timedtext.records import Check, Transcript
from timedtext.spans import sum_durations

MAX_ADAPTATION_SECONDS = 20 * 60
ROUND_COUNT = 4
STEPS_PER_ROUND = 200
EMISSION_CACHE_BYTES = 2**30


def adapt_timing_head(
    model: AlignerModel,
    recordings: Sequence[tuple[AudioSource, Transcript]],
    lexicon: Lexicon,
    config: TrainingConfig,
    progress: ProgressCallback,
) -> AlignerModel:
    """Return `model` with its timing head retrained on its own alignments of `recordings`.

    The CTC head is unchanged, because a head that had trained on this text could not verify it.
    """
    max_seconds = MAX_ADAPTATION_SECONDS * config.effort
    verified_spans = _iter_verified_spans(
        model, recordings, lexicon, max_seconds, scale_progress(progress, 0, 0.3)
    )
    spans = sample_blocks(list(split_spans(verified_spans)), max_seconds, config.seed)
    encoding_progress = scale_progress(progress, 0.3, 0.6)
    windows = list(encode_spans(spans, model.encoder, 1, config.seed, encoding_progress))
    fold_heads = [
        AcousticHeads.from_weights(model.get_fold_weights(fold)) for fold in range(model.fold_count)
    ]
    rng = np.random.default_rng(config.seed)
    step_count = math.ceil(STEPS_PER_ROUND * config.effort)
    training_progress = scale_progress(progress, 0.6, 1)
    for round_index in range(ROUND_COUNT):
        examples = [example for window in windows for example in window.label_examples(model)[0]]
        if not examples:
            break
        round_progress = scale_progress(
            training_progress, round_index / ROUND_COUNT, (round_index + 1) / ROUND_COUNT
        )
        train_timing_head(fold_heads[0].timing, examples, step_count, rng, round_progress)
        for heads in fold_heads:
            heads.timing = fold_heads[0].timing
        weights = merge_fold_weights([heads.export_weights() for heads in fold_heads])
        report = model.report | {"adapted_seconds": round(sum_durations(spans))}
        model = model.replace_weights(weights, report)
    progress(1)
    return model


def _iter_verified_spans(
    model: AlignerModel,
    recordings: Sequence[tuple[AudioSource, Transcript]],
    lexicon: Lexicon,
    required_seconds: float,
    progress: ProgressCallback,
) -> Iterator[TrainingSpan]:
    """Yield the segments with no failed word, from about twice `required_seconds` of recordings."""
    total_seconds = min(sum(audio.duration for audio, _ in recordings), 2 * required_seconds) or 1
    completed_seconds = 0.0
    with TemporaryDirectory() as cache_directory:
        cache = BlockCache(Path(cache_directory), EMISSION_CACHE_BYTES)
        for index in np.random.default_rng(0).permutation(len(recordings)):
            audio, transcript = recordings[index]
            recording_progress = scale_progress(
                progress,
                completed_seconds / total_seconds,
                min((completed_seconds + audio.duration) / total_seconds, 1),
            )
            source = CachedEmissions(model, audio, str(index), cache)
            # Only manual words are checked.
            aligned = align_transcript(
                source, transcript.mark_words_imported(), lexicon, recording_progress
            )
            for segment in aligned.segments:
                if all(word.check is not Check.FAILED for word in segment.words):
                    tokens = build_tokens(segment.words, lexicon)
                    # A word that was clipped at the end of the audio keeps its last timing frame.
                    end = round(segment.end * TIMING_FRAMES_PER_SECOND) / TIMING_FRAMES_PER_SECOND
                    yield TrainingSpan(audio, segment.start, end, tokens)
            completed_seconds += audio.duration
            if completed_seconds >= total_seconds:
                return
