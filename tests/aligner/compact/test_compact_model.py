import subprocess
import sys
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from aligner.cascade import AlignmentCascade
from aligner.compact.emissions import CompactEmissions
from aligner.compact.phone_features import build_feature_matrix
from aligner.progress import ignore_progress
from aligner.transcript import align_transcript
from audio.source import InMemoryAudio
from lexicon.languages import load
from timedtext.records import Check


@pytest.fixture(scope="module")
def compact_emissions(english_lexicon, demo_audio):
    return CompactEmissions(english_lexicon.language.inventory, demo_audio)


@pytest.mark.parametrize("code", ["cs", "en", "qu"])
def test_each_phone_has_its_own_features(code):
    matrix = build_feature_matrix(load(code).inventory)
    assert len(np.unique(matrix, axis=1).T) == matrix.shape[1]


@pytest.mark.parametrize("is_timed", [True, False])
def test_word_times_agree_with_the_full_model(
    is_timed, compact_emissions, demo_emissions, reference_transcript, english_lexicon
):
    transcript = replace(reference_transcript, timed=is_timed)
    actual, expected = (
        align_transcript(source, transcript, english_lexicon, ignore_progress)
        for source in (compact_emissions, demo_emissions)
    )
    pairs = zip(actual.iter_words(), expected.iter_words(), strict=True)
    assert np.quantile([abs(left.start - right.start) for left, right in pairs], 0.9) < 0.051
    assert all(word.check is not Check.FAILED for word in actual.iter_words())


def test_next_model_is_used_only_for_text_that_does_not_fit(
    compact_emissions, demo_emissions, reference_transcript, english_lexicon
):
    wrong_transcript = reference_transcript.map_words(
        lambda word: replace(word, occurrence=word.wordform[::-1])
    )
    for transcript, should_fit in ((reference_transcript, True), (wrong_transcript, False)):
        load_full = Mock(return_value=demo_emissions)
        cascade = AlignmentCascade(compact_emissions, load_full, english_lexicon)
        cascade.align_words(transcript, ignore_progress)
        assert load_full.called != should_fit


def test_range_across_blocks_equals_its_parts(compact_emissions):
    whole = compact_emissions.get_emissions(1390, 1410)
    parts = [compact_emissions.get_emissions(*frames) for frames in ((1390, 1400), (1400, 1410))]
    for actual, *expected in zip(whole, *parts, strict=True):
        np.testing.assert_array_equal(actual, np.concatenate(expected))


@pytest.mark.parametrize("seconds", [0, 0.01, 8.03, 28.01])
def test_silence_of_any_length_has_finite_emissions(seconds):
    audio = InMemoryAudio(np.zeros(round(16000 * seconds), np.float32))
    source = CompactEmissions(("a", "t"), audio)
    ctc_log_probs, timing_log_likelihoods = source.get_emissions(0, 10**6)
    assert ctc_log_probs.shape == (source.frame_count, 3)
    assert timing_log_likelihoods.shape == (2 * source.frame_count, 4)
    assert np.isfinite(ctc_log_probs).all() and np.isfinite(timing_log_likelihoods).all()
    assert len(source.get_levels(0, 10**6)) == source.frame_count


def test_importing_the_cascade_does_not_load_torch():
    script = "import sys, aligner.cascade, aligner.compact.emissions; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
