import pytest

from recognizer.ctc.decoder import CtcDecoder
from tests.recognizer.synthetic_emissions import synthesize_log_probs


@pytest.fixture(scope="module")
def czech_decoder(czech_language_model, czech_lexicon):
    return CtcDecoder(czech_language_model, czech_lexicon, czech_lexicon.language.inventory)


def test_vocabulary_words_are_decoded_with_capitals_and_times(czech_decoder, czech_lexicon):
    log_probs = synthesize_log_probs(czech_lexicon, "přišel karel a ryba plave")
    words = czech_decoder.decode_words(log_probs, frame_offset=100)
    assert [word.occurrence for word in words] == ["přišel", "Karel", "a", "ryba", "plave"]
    assert (words[0].start, words[1].start) == (2.04, 2.52)


def test_unknown_word_is_spelled_from_smaller_units(czech_decoder, czech_lexicon):
    log_probs = synthesize_log_probs(czech_lexicon, "kolano")
    words = czech_decoder.decode_words(log_probs, frame_offset=100)
    assert "".join(word.occurrence for word in words) == "kolano"
