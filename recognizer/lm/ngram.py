"""A trigram model with interpolated Kneser-Ney smoothing, stored in backoff form.

An n-gram's key packs its word ids into one integer, with the last word in the lowest bits.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from aligner.array_types import Float64Array, Int64Array

# The first entries of every vocabulary.
SPECIAL_TOKENS = ("<unk>", "<s>", "</s>")
UNKNOWN_ID, BEGIN_ID, END_ID = range(3)
# Three word ids fit in one 64-bit key.
WORD_ID_BITS = 21
MAX_VOCABULARY_SIZE = 2**WORD_ID_BITS
DISCOUNT = 0.8


class NgramTable(NamedTuple):
    """The n-grams of one order. Each array has shape (ngram_count,), and logarithms are base 10."""

    # Sorted.
    keys: Int64Array
    log_probs: Float64Array
    # The weight of each n-gram as the context of an unseen longer one.
    log_backoffs: Float64Array


def estimate_ngram_tables(
    sentences: Iterable[Sequence[int]], prior: Float64Array
) -> list[NgramTable]:
    """Return the unigram, bigram and trigram tables of sentences of word ids.

    `prior` has shape (vocabulary_size,) and sums to less than 1. It is the unigram probability
    that each word has without occurring in `sentences`.
    """
    word_ids = np.fromiter(
        (word_id for sentence in sentences for word_id in (BEGIN_ID, *sentence, END_ID)), np.int64
    )
    bigram_occurrences = (word_ids[:-1] << WORD_ID_BITS) | word_ids[1:]
    trigram_occurrences = (bigram_occurrences[:-1] << WORD_ID_BITS) | word_ids[2:]
    is_within_sentence = (word_ids[:-2] != END_ID) & (word_ids[1:-1] != END_ID)
    trigrams, trigram_counts = np.unique(
        trigram_occurrences[is_within_sentence], return_counts=True
    )
    # Lower orders use continuation counts, except that nothing precedes the start of a sentence.
    trigram_suffixes = trigrams % MAX_VOCABULARY_SIZE**2
    initial_bigrams = bigram_occurrences[word_ids[:-1] == BEGIN_ID]
    bigrams, bigram_counts = np.unique(np.r_[trigram_suffixes, initial_bigrams], return_counts=True)
    bigram_suffixes = bigrams % MAX_VOCABULARY_SIZE
    unigrams = np.arange(len(prior))
    unigram_counts = np.bincount(bigram_suffixes, minlength=len(prior))

    unigram_probs = prior + (1 - prior.sum()) * unigram_counts / unigram_counts.sum()
    bigram_probs, unigram_backoffs = _interpolate_order(
        bigrams, bigram_counts, unigrams, unigram_probs[bigram_suffixes]
    )
    trigram_probs, bigram_backoffs = _interpolate_order(
        trigrams, trigram_counts, bigrams, bigram_probs[np.searchsorted(bigrams, trigram_suffixes)]
    )
    return [
        NgramTable(keys, np.log10(probabilities.clip(min=1e-12)), np.log10(backoffs))
        for keys, probabilities, backoffs in (
            (unigrams, unigram_probs, unigram_backoffs),
            (bigrams, bigram_probs, bigram_backoffs),
            (trigrams, trigram_probs, np.ones(len(trigrams))),
        )
    ]


def _interpolate_order(
    keys: Int64Array, counts: Int64Array, context_keys: Int64Array, suffix_probs: Float64Array
) -> tuple[Float64Array, Float64Array]:
    """Return the probability of each of `keys`, and the backoff weight of each of `context_keys`.

    `suffix_probs` holds each n-gram's probability under the next lower order.
    """
    context_indices = np.searchsorted(context_keys, keys >> WORD_ID_BITS)
    context_counts = np.bincount(context_indices, counts, len(context_keys))
    follower_counts = np.bincount(context_indices, minlength=len(context_keys))
    backoffs = np.where(
        context_counts > 0, DISCOUNT * follower_counts / context_counts.clip(min=1), 1
    )
    discounted_probs = (counts - DISCOUNT) / context_counts[context_indices]
    return discounted_probs + backoffs[context_indices] * suffix_probs, backoffs


@register_jitable
def compute_log_prob(tables: Sequence[NgramTable], history: int, word_id: int) -> float:
    """Return log10 P(word_id | history). `history` is the key of up to two preceding words."""
    backoff = 0.0
    for length in (2, 1):
        context = history % MAX_VOCABULARY_SIZE**length
        index = _find_ngram(tables[length], context << WORD_ID_BITS | word_id)
        if index >= 0:
            return backoff + float(tables[length].log_probs[index])
        index = _find_ngram(tables[length - 1], context)
        if index >= 0:
            backoff += float(tables[length - 1].log_backoffs[index])
    return backoff + float(tables[0].log_probs[word_id])


@register_jitable
def advance_history(tables: Sequence[NgramTable], history: int, word_id: int) -> int:
    """Return the history after word_id. An unseen bigram predicts nothing, so it is shortened."""
    bigram = (history % MAX_VOCABULARY_SIZE) << WORD_ID_BITS | word_id
    return bigram if _find_ngram(tables[1], bigram) >= 0 else word_id


@register_jitable
def _find_ngram(table: NgramTable, key: int) -> int:
    """Return the index of key, or -1."""
    index = int(np.searchsorted(table.keys, key))
    return index if index < len(table.keys) and table.keys[index] == key else -1


def compute_ngram_log_prob(tables: Sequence[NgramTable], word_ids: Sequence[int]) -> float:
    """Return the log10 probability of the last of up to three words, given the others."""
    # UNKNOWN_ID is 0 and occurs in no n-gram, so a key's leading zeros are an empty context.
    history = reduce(lambda key, word_id: key << WORD_ID_BITS | word_id, word_ids[:-1], UNKNOWN_ID)
    return compute_log_prob(tables, history, word_ids[-1])
