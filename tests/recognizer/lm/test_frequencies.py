import pytest

from recognizer.lm.frequencies import load_word_frequencies


def test_frequencies_preserve_sharp_s_and_capitalization():
    frequencies, capitalized_forms = load_word_frequencies("de", 5000)
    assert frequencies["und"] > frequencies["straße"] > 0
    assert (capitalized_forms["straße"], "und" in capitalized_forms) == ("Straße", False)
    assert sum(frequencies.values()) == pytest.approx(1)


def test_language_without_counts_falls_back_to_its_word_list():
    # Estonian has a word list but no counts, and Faroese has neither.
    assert len(load_word_frequencies("et", 50).frequencies) == 50
    assert len(load_word_frequencies("fo", 50).frequencies) == 0
