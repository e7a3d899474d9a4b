from dataclasses import replace

import numpy as np

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.blocks import Block
from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel, merge_fold_weights
from aligner.frames import BLOCK_FRAMES, BLOCK_SECONDS
from aligner.progress import ignore_progress
from aligner.tokenization import build_tokens
from aligner.training.packing import TrainingSpan
from aligner.training.trainer import finetune_model
from aligner.training.windows import iter_training_windows
from audio.source import InMemoryAudio
from tests.aligner.synthetic_emissions import make_token
from tests.tiny_aligner import TINY_TRAINING_CONFIG

SILENCE = InMemoryAudio(np.zeros(16_000 * 60, np.float32))


def test_heads_that_score_a_block_do_not_train_on_its_draft(
    bootstrap_model, demo_audio, reference_transcript, english_lexicon, tmp_path
):
    segment = reference_transcript.segments[0]
    tokens = build_tokens(segment.words, english_lexicon)
    span = TrainingSpan(demo_audio, segment.start, segment.end, tokens, is_draft=True)
    config = replace(TINY_TRAINING_CONFIG, effort=0.01)
    finetune_model(bootstrap_model, bootstrap_model, [span], config, ignore_progress).save(tmp_path)
    model, cache = AlignerModel.load(tmp_path), BlockCache(tmp_path / "cache", 10**8)

    def is_block_unchanged(index):
        frames = index * BLOCK_FRAMES, index * BLOCK_FRAMES + 100
        before, after = (
            CachedEmissions(item, demo_audio, "demo", cache).get_emissions(*frames)
            for item in (bootstrap_model, model)
        )
        return all(map(np.array_equal, before, after, strict=True))

    assert model.fold_count == 2
    assert [is_block_unchanged(0), is_block_unchanged(1)] == [True, False]


def test_fold_weights_round_trip(bootstrap_model):
    folds = [{"a.b": np.full(1, fold)} for fold in range(3)]
    model = bootstrap_model.replace_weights(merge_fold_weights(folds), {})
    assert [model.get_fold_weights(fold) for fold in range(model.fold_count)] == folds


def test_draft_is_cut_at_a_block_boundary_and_never_packed():
    starts = [BLOCK_SECONDS + offset for offset in (-1.5, -0.4, 0.5)]
    tokens = [make_token("ta", start, start + 0.8) for start in starts]
    span = TrainingSpan(SILENCE, starts[0], starts[-1] + 0.8, tokens, is_draft=True)
    windows = list(iter_training_windows([span]))
    assert [window.block for window in windows] == [Block(SILENCE, 0), Block(SILENCE, 1)]
    assert [window.spans[0].tokens for window in windows] == [tokens[:1], tokens[2:]]


def test_sparse_manual_spans_are_packed_into_one_window():
    spans = [TrainingSpan(SILENCE, start, start + 2, [make_token("ta")]) for start in (5, 35)]
    [window] = iter_training_windows(spans)
    assert (window.block, window.spans) == (None, spans)
