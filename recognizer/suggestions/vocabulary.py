"""The words that can be suggested: those of the language, and those of the collection."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from lexicon.dictionary import SENTENCE_TERMINATORS, Lexicon
from lexicon.verbalization import is_written_out
from lexicon.vocabulary import load_lemma_dictionary
from recognizer.lm.frequencies import load_corpus_frequencies, load_general_vocabulary
from recognizer.rescoring.candidates import Candidate, CandidateIndex
from timedtext.records import Word
from timedtext.tokenizer import split_punctuation, strip_punctuation

MAX_GENERAL_WORD_COUNT = 200_000
# An automatic word with a lower confidence may be misspelled, and is not counted.
MIN_TRUSTED_CONFIDENCE = 0.5
# For a word of a list or a dictionary, which have no counts.
DEFAULT_ZIPF_FREQUENCY = 3.0
# The weight of the collection's frequencies relative to the language's. A text of fewer than
# MIN_TOTAL_COUNT words would overestimate them.
COLLECTION_WEIGHT, MIN_TOTAL_COUNT = 0.1, 5000


def get_zipf_frequency(wordform: str, language_code: str) -> float:
    """Return log10 of the count per billion words, or 0 for an unlisted word."""
    if vocabulary := load_general_vocabulary(language_code):
        return vocabulary.get_zipf_frequency(wordform)
    return DEFAULT_ZIPF_FREQUENCY if wordform in load_lemma_dictionary(language_code) else 0.0


def starts_sentence(words: Sequence[Word], index: int) -> bool:
    if not index:
        return True
    punctuation = split_punctuation(words[index - 1].occurrence)[2]
    return any(terminator in punctuation for terminator in SENTENCE_TERMINATORS)


class Vocabulary:
    def __init__(
        self,
        lexicon: Lexicon,
        sentences: Iterable[Sequence[Word]],
        hidden_wordforms: Container[str] = (),
    ) -> None:
        """`sentences` are the collection's text, from which names and topical words come.

        The entries that `lexicon` has for `hidden_wordforms` are ignored.
        """
        self.language_code = lexicon.language.code
        self._dictionary_words = dict.fromkeys(
            wordform for wordform in lexicon.wordforms if wordform not in hidden_wordforms
        )
        self._counts = Counter[str]()
        self._written_forms: dict[str, str] = {}
        for words in sentences:
            for index, word in enumerate(words):
                if word.manual or (word.confidence or 0) >= MIN_TRUSTED_CONFIDENCE:
                    wordform = word.wordform
                    self._counts[wordform] += 1
                    if not starts_sentence(words, index):
                        self._written_forms[wordform] = strip_punctuation(word.occurrence)
        self._total_count = max(self._counts.total(), MIN_TOTAL_COUNT)

    def find_candidates(self, queries: Sequence[str]) -> list[list[Candidate]]:
        """Return, for each query, the words and word pairs whose spelling is close to it."""
        general_lists = _load_general_index(self.language_code).find_candidates(queries)
        local_lists = self._local_index.find_candidates(queries)
        return [local + general for local, general in zip(local_lists, general_lists, strict=True)]

    def compute_log_prob(self, wordform: str) -> float:
        """Return the log10 unigram probability in the language and the collection together."""
        zipf_frequency = get_zipf_frequency(wordform, self.language_code)
        if wordform in self._dictionary_words:
            zipf_frequency = max(zipf_frequency, DEFAULT_ZIPF_FREQUENCY)
        local_probability = self._counts[wordform] / self._total_count
        return math.log10(10 ** (zipf_frequency - 9) + COLLECTION_WEIGHT * local_probability)

    def get_written_form(self, wordform: str) -> str:
        """Return `wordform` in the case that it has inside a sentence."""
        if wordform in self._written_forms:
            return self._written_forms[wordform]
        known_words = load_lemma_dictionary(self.language_code)
        is_capitalized = wordform not in known_words and wordform.title() in known_words
        return wordform.title() if is_capitalized else wordform

    @cached_property
    def _local_index(self) -> CandidateIndex:
        words = [*(word for word, _ in self._counts.most_common()), *self._dictionary_words]
        return CandidateIndex(filter(_is_word, words))


@lru_cache(2)
def _load_general_index(language_code: str) -> CandidateIndex:
    if frequencies := load_corpus_frequencies(language_code):
        words = sorted(frequencies, key=frequencies.__getitem__, reverse=True)
    else:
        words = sorted(filter(str.islower, load_lemma_dictionary(language_code)), key=len)
    return CandidateIndex(islice(filter(_is_word, words), MAX_GENERAL_WORD_COUNT))


def _is_word(wordform: str) -> bool:
    return wordform.isalpha() or (is_written_out(wordform) and wordform[0].isalpha())
