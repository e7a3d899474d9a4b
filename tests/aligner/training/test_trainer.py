from dataclasses import replace

import pytest

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.exceptions import InsufficientDataError
from aligner.progress import ignore_progress
from aligner.tokenization import build_tokens
from aligner.training.packing import TrainingSpan
from aligner.training.trainer import train_aligner_model, train_bootstrap_model
from aligner.types import Passage, Verdict
from aligner.verification.verifier import verify_passage
from lexicon.languages import load
from tests.tiny_aligner import TINY_TRAINING_CONFIG

FAST_CONFIG = replace(TINY_TRAINING_CONFIG, effort=0.15)
ENGLISH = load("en")


@pytest.fixture(scope="module")
def demo_spans(demo_audio, reference_transcript, english_lexicon):
    return [
        TrainingSpan(
            demo_audio, segment.start, segment.end, build_tokens(segment.words, english_lexicon)
        )
        for segment in reference_transcript.segments
    ]


@pytest.mark.verify
def test_two_minutes_of_one_speaker_improve_on_the_bootstrap_model(
    bootstrap_model, demo_spans, demo_audio, tmp_path
):
    fractions = []
    result = train_aligner_model(
        bootstrap_model,
        bootstrap_model,
        demo_spans[6:],
        demo_spans[:6],
        FAST_CONFIG,
        fractions.append,
    )
    assert result.is_better, result.summary
    trade_off = result.model.report["trade_off"]
    assert trade_off["normal"]["right"] == 6 < trade_off["normal"]["wrong"]
    assert trade_off["lenient"]["wrong_accepted"] >= trade_off["strict"]["wrong_accepted"]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1

    result.model.save(tmp_path / "model")
    model = AlignerModel.load(tmp_path / "model")
    assert (model.version, model.report) == (result.model.version, result.model.report)
    source = CachedEmissions(model, demo_audio, "demo", BlockCache(tmp_path / "cache", 10**8))
    correct_passage = Passage(demo_spans[1].start, demo_spans[1].end, demo_spans[1].tokens)
    incorrect_passage = replace(correct_passage, tokens=demo_spans[2].tokens)
    assert verify_passage(source, correct_passage).verdict is Verdict.ACCEPTED
    assert verify_passage(source, incorrect_passage).verdict is Verdict.REJECTED


def test_training_with_another_encoder_and_no_validation_spans(bootstrap_model, demo_spans):
    config = replace(TINY_TRAINING_CONFIG, encoder="openai/whisper-tiny", effort=0.03)
    other_bootstrap_model = train_bootstrap_model(ENGLISH, config, ignore_progress)
    result = train_aligner_model(
        bootstrap_model, other_bootstrap_model, demo_spans[:4], [], config, ignore_progress
    )
    assert (result.model.encoder, result.is_better) == ("openai/whisper-tiny", False)
    assert result.model.thresholds == bootstrap_model.thresholds
    assert "no held-out speech" in result.summary


def test_untrusted_spans_are_not_trained_on(bootstrap_model, demo_spans):
    untrusted_spans = [replace(span, is_trusted=False) for span in demo_spans]
    with pytest.raises(InsufficientDataError):
        train_aligner_model(
            bootstrap_model,
            bootstrap_model,
            untrusted_spans,
            demo_spans,
            FAST_CONFIG,
            ignore_progress,
        )


def test_progress_callback_can_cancel_training():
    def cancel_training(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_bootstrap_model(ENGLISH, FAST_CONFIG, cancel_training)
