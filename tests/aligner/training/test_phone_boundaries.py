import pytest

from aligner.training.phone_boundaries import estimate_phone_boundaries
from lexicon.espeak.library import synthesize_speech
from lexicon.languages import load


def synthesize_word(text):
    """Return the speech, and its timed phones by symbol."""
    language = load("en")
    speech = synthesize_speech(text, language.voice)
    return speech, {phone.symbol: phone for phone in estimate_phone_boundaries(speech, language)}


def test_stop_includes_the_closure_before_its_burst():
    speech, phones = synthesize_word("lucky")
    vowel_start, stop_start = (round(phones[symbol].start * speech.sample_rate) for symbol in "ʌk")
    closure = speech.samples[stop_start : stop_start + speech.sample_rate // 50]
    assert closure.std() < 0.3 * speech.samples[vowel_start:stop_start].std()
    assert phones["ʌ"].end == pytest.approx(phones["k"].start)


def test_coda_liquid_has_a_duration():
    _, phones = synthesize_word("jail")
    assert phones["l"].end - phones["l"].start > 0.05
