"""A language's general word list with frequencies, which supplements a collection's text."""

import heapq
import math
import re
from collections.abc import Container, Mapping
from functools import lru_cache
from typing import NamedTuple

from lexicon.vocabulary import load_lemma_dictionary

WORDFREQ_CODES = {"bs": "sh", "hr": "sh", "no": "nb", "tl": "fil"}
# For a language without counts, each letter multiplies a word's estimated frequency by this.
FREQUENCY_DECAY_PER_LETTER = 0.35


class WordFrequencies(NamedTuple):
    # Relative frequencies of wordforms, most frequent first. They sum to 1.
    frequencies: dict[str, float]
    # The written form of each wordform that is always capitalized.
    capitalized_forms: dict[str, str]


class GeneralVocabulary:
    """Looks up single wordforms. It loads much faster than `load_word_frequencies`."""

    def __init__(self, frequencies: Mapping[str, float], known_words: Container[str]) -> None:
        """The keys of `frequencies` are case-folded."""
        self._frequencies, self._known_words = frequencies, known_words

    def __contains__(self, wordform: str) -> bool:
        return wordform.casefold() in self._frequencies or wordform in self._known_words

    def get_zipf_frequency(self, wordform: str) -> float:
        """Return log10 of the count per billion words, or 0 for an unlisted word."""
        return math.log10(1e9 * self._frequencies.get(wordform.casefold(), 1e-9))


@lru_cache(2)
def load_general_vocabulary(language_code: str) -> GeneralVocabulary | None:
    """Return None if the language has no word frequencies."""
    if not language_code or not (code := _find_wordfreq_code(language_code)):
        return None
    import wordfreq

    frequencies = wordfreq.get_frequency_dict(code)
    return GeneralVocabulary(frequencies, load_lemma_dictionary(language_code))


def load_word_frequencies(language_code: str, max_word_count: int) -> WordFrequencies:
    known_words = load_lemma_dictionary(language_code)
    # Short words are excluded, because word lists include the name of every letter.
    weights = load_corpus_frequencies(language_code) or {
        word: FREQUENCY_DECAY_PER_LETTER ** len(word)
        for word in known_words
        if word.islower() and len(word) > 2
    }
    words = heapq.nlargest(max_word_count, filter(str.isalpha, weights), key=weights.__getitem__)
    total_weight = sum(weights[word] for word in words)
    return WordFrequencies(
        {word: weights[word] / total_weight for word in words},
        {
            word: word.title()
            for word in words
            if word not in known_words and word.title() in known_words
        },
    )


def load_corpus_frequencies(language_code: str) -> dict[str, float]:
    """Return the relative frequency of each wordform; empty if the language has no counts."""
    import wordfreq

    if not (code := _find_wordfreq_code(language_code)):
        return {}
    # Its words are case-folded, which loses ß and the final sigma.
    sharp_s_words = {
        word.casefold(): word.lower()
        for word in load_lemma_dictionary(language_code)
        if "ß" in word
    }
    return {
        sharp_s_words.get(word) or re.sub("σ$", "ς", word): frequency
        for word, frequency in wordfreq.get_frequency_dict(code).items()
    }


def _find_wordfreq_code(language_code: str) -> str | None:
    import wordfreq

    primary_subtag = language_code.partition("-")[0]
    code = WORDFREQ_CODES.get(primary_subtag, primary_subtag)
    # For an unsupported language, wordfreq would fall back to a related language's list.
    return code if code in wordfreq.available_languages() else None
