"""The language model: a vocabulary with pronunciations and n-gram tables. Training and storage."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from random import Random

import numpy as np
from safetensors.numpy import load_file, save_file

from aligner.array_types import Float64Array
from lexicon.dictionary import Lexicon
from lexicon.ipa import Phones
from lexicon.verbalization import is_written_out
from recognizer.dataset import join_spoken_forms
from recognizer.exceptions import RecognizerError
from recognizer.lm.frequencies import load_word_frequencies
from recognizer.lm.ngram import SPECIAL_TOKENS, UNKNOWN_ID, NgramTable, estimate_ngram_tables
from recognizer.lm.subwords import segment_into_subwords
from timedtext.records import Word
from timedtext.tokenizer import strip_punctuation, to_wordform, tokenize

NGRAMS_FILENAME, WORDS_FILENAME = "ngrams.safetensors", "words.json"
# The stored name of each NgramTable field. A tensor's key is "{table index}.{name}".
STORED_TENSOR_NAMES = {"keys": "keys", "log_probs": "probabilities", "log_backoffs": "backoffs"}
# A subword's vocabulary entry is one of these, followed by its letters.
WORD_START_PREFIX, CONTINUATION_PREFIX = "^", "+"

MAX_TEXT_WORD_COUNT = 10_000_000
MAX_GENERAL_WORD_COUNT = 200_000
MAX_SEGMENTED_WORD_COUNT = 4000
MAX_VARIANT_COUNT = 4
# The fractions of the out-of-vocabulary probability that go to words seen once, and to the
# language's general word list.
SINGLETON_MASS_FRACTION, GENERAL_MASS_FRACTION = 0.35, 0.45
# Limits the weight of the general word list relative to the collection's text.
MAX_GENERAL_WEIGHT = 0.5


@dataclass(frozen=True)
class LanguageModel:
    # Special tokens, wordforms and subwords, indexed by word id.
    vocabulary: Sequence[str]
    # For each word id, its variants as strings of space-separated phones.
    pronunciations: Sequence[Sequence[str]]
    # The written form of each wordform that is usually capitalized.
    capitalized_forms: dict[str, str]
    # Unigrams, bigrams and trigrams.
    ngram_tables: Sequence[NgramTable]

    def save(self, directory: Path) -> None:
        words = [self.vocabulary, self.pronunciations, self.capitalized_forms]
        words_json = json.dumps(words, ensure_ascii=False)
        (directory / WORDS_FILENAME).write_text(words_json, encoding="utf-8")
        tensors = {
            f"{index}.{STORED_TENSOR_NAMES[field]}": array
            for index, table in enumerate(self.ngram_tables)
            for field, array in table._asdict().items()
        }
        save_file(tensors, directory / NGRAMS_FILENAME)

    @classmethod
    def load(cls, directory: Path) -> LanguageModel:
        words = json.loads((directory / WORDS_FILENAME).read_bytes())
        vocabulary, pronunciations, capitalized_forms = words
        tensors = load_file(directory / NGRAMS_FILENAME)
        tables = [
            NgramTable(
                **{field: tensors[f"{index}.{name}"] for field, name in STORED_TENSOR_NAMES.items()}
            )
            for index in range(3)
        ]
        return cls(vocabulary, pronunciations, capitalized_forms, tables)


def train_language_model(
    manual_spans: Sequence[Sequence[Word]],
    book_sentences: Iterable[str],
    lexicon: Lexicon,
    effort: float = 1,
) -> LanguageModel:
    """Train on spans of aligned manual words, and on sentences from books.

    `effort` scales how many words are taken from the language's general word list.
    """
    texts = chain(map(join_spoken_forms, manual_spans), book_sentences)
    sentences, capitalized_forms = _tokenize_texts(texts)
    word_counts = Counter(chain.from_iterable(sentences))
    if not word_counts:
        raise RecognizerError("There is no manual text to learn words from yet.")
    pronunciations = _collect_pronunciations(word_counts, manual_spans, lexicon)
    singletons = [
        word for word, count in word_counts.items() if count == 1 and pronunciations[word]
    ]
    subwords_by_word = _add_subwords(singletons, pronunciations)

    max_word_count = round(MAX_GENERAL_WORD_COUNT * min(effort, 1))
    frequencies, general_capitalized_forms = load_word_frequencies(
        lexicon.language.code, max_word_count
    )
    general_words = {
        word: variants[:1]
        for word in frequencies
        if word not in word_counts and (variants := lexicon.get_phone_variants(word))
    }
    pronunciations |= general_words
    capitalized_forms |= {
        word: form for word, form in general_capitalized_forms.items() if word in general_words
    }

    vocabulary = [*SPECIAL_TOKENS, *pronunciations]
    word_ids = {word: word_id for word_id, word in enumerate(vocabulary)}
    prior = _build_unigram_prior(
        word_ids,
        token_count=word_counts.total(),
        singleton_count=max(len(singletons), 1),
        segmented_words=subwords_by_word,
        general_words=general_words,
        frequencies=frequencies,
    )
    encoded_sentences = (
        [word_ids[unit] for word in sentence for unit in subwords_by_word.get(word, (word,))]
        for sentence in sentences
    )
    return LanguageModel(
        vocabulary,
        [_select_common_variants(pronunciations.get(word, ())) for word in vocabulary],
        capitalized_forms,
        estimate_ngram_tables(encoded_sentences, prior),
    )


def _tokenize_texts(texts: Iterable[str]) -> tuple[list[list[str]], dict[str, str]]:
    """Return runs of wordforms, and the form of those that are usually capitalized mid-sentence."""
    sentences, word_count = [], 0
    form_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        occurrences = tokenize(text)
        wordforms = list(map(to_wordform, occurrences))
        for previous, occurrence, wordform in zip(
            occurrences, occurrences[1:], wordforms[1:], strict=False
        ):
            if previous[-1].isalpha() or previous[-1] == ",":
                form_counts[wordform][strip_punctuation(occurrence)] += 1
        # The spoken form of digits in a book is unknown, so they split the sentence.
        sentences += [
            list(run) for is_word, run in groupby(wordforms, _is_vocabulary_word) if is_word
        ]
        word_count += len(wordforms)
        if word_count > MAX_TEXT_WORD_COUNT:
            break
    forms = {wordform: counts.most_common(1)[0][0] for wordform, counts in form_counts.items()}
    return sentences, {wordform: form for wordform, form in forms.items() if form != form.lower()}


def _is_vocabulary_word(wordform: str) -> bool:
    return (
        is_written_out(wordform)
        and wordform[0].isalpha()
        and len(wordform.split()) == 1
        and wordform[-1] != "-"
    )


def _collect_pronunciations(
    wordforms: Iterable[str], manual_spans: Sequence[Sequence[Word]], lexicon: Lexicon
) -> dict[str, list[Phones]]:
    """Return each wordform's first two lexicon variants, then one for each aligned occurrence."""
    pronunciations = {wordform: lexicon.get_phone_variants(wordform)[:2] for wordform in wordforms}
    for word in chain.from_iterable(manual_spans):
        if word.phones and not word.spoken and word.wordform in pronunciations:
            pronunciations[word.wordform].append(word.symbols)
    return pronunciations


def _add_subwords(
    singletons: Sequence[str], pronunciations: dict[str, list[Phones]]
) -> dict[str, list[str]]:
    """Segment a sample of `singletons`, add the subwords to `pronunciations`, and return them.

    Singletons stand in for unknown words, and so show where subwords occur and how they combine.
    """
    words = Random(0).sample(singletons, min(len(singletons), MAX_SEGMENTED_WORD_COUNT))
    segmentations = segment_into_subwords({word: pronunciations[word][0] for word in words})
    subwords_by_word: dict[str, list[str]] = {word: [] for word in segmentations}
    for word, subwords in segmentations.items():
        for index, (letters, phones) in enumerate(subwords):
            entry = (CONTINUATION_PREFIX if index else WORD_START_PREFIX) + letters
            subwords_by_word[word].append(entry)
            pronunciations.setdefault(entry, []).append(phones)
    return subwords_by_word


def _build_unigram_prior(
    word_ids: Mapping[str, int],
    token_count: int,
    singleton_count: int,
    segmented_words: Collection[str],
    general_words: Collection[str],
    frequencies: Mapping[str, float],
) -> Float64Array:
    """Distribute the Good-Turing estimate of the out-of-vocabulary probability over word ids."""
    oov_probability = singleton_count / (token_count + 1)
    prior = np.zeros(len(word_ids))
    segmented_ids = [word_ids[word] for word in segmented_words]
    prior[segmented_ids] = oov_probability * SINGLETON_MASS_FRACTION / singleton_count
    general_mass = sum(frequencies[word] for word in general_words) or 1
    weight = min(oov_probability * GENERAL_MASS_FRACTION / general_mass, MAX_GENERAL_WEIGHT)
    prior += weight * np.array([frequencies.get(word, 0) for word in word_ids])
    # The probability of a word that is added to the lexicon after training.
    prior[UNKNOWN_ID] = 0.01 * oov_probability / singleton_count**0.5
    return prior


def _select_common_variants(variants: Iterable[Phones]) -> list[str]:
    return [" ".join(phones) for phones, _ in Counter(variants).most_common(MAX_VARIANT_COUNT)]
