"""The beam search, against an exhaustive search over every CTC path and segmentation."""

from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognizer.ctc.beam_search import LM_WEIGHT, WORD_SCORE, find_best_path
from recognizer.ctc.lexicon_trie import NONE, build_trie
from recognizer.lm.ngram import BEGIN_ID, END_ID, compute_ngram_log_prob, estimate_ngram_tables

# Homophones, a word that is a prefix of another, and a doubled phone.
PRONUNCIATIONS = [(1,), (1, 2), (1, 2), (2, 2), (2, 1, 2)]
WORD_IDS = [3, 4, 5, 6, 7]
NGRAM_TABLES = tuple(
    estimate_ngram_tables([[3, 4, 6], [6, 5], [3, 4, 3], [7]], np.r_[0.01, 0, [0.01] * 6])
)
TRIE = build_trie(PRONUNCIATIONS, WORD_IDS, NGRAM_TABLES[0].log_probs)


def collapse_path(columns):
    return tuple(column for column, _ in groupby(columns) if column)


def iter_segmentations(phones):
    if not phones:
        yield ()
    for entry, pronunciation in enumerate(PRONUNCIATIONS):
        if phones[: len(pronunciation)] == pronunciation:
            yield from ((entry, *tail) for tail in iter_segmentations(phones[len(pronunciation) :]))


def compute_score(log_probs, columns, entries):
    words = [BEGIN_ID, *(WORD_IDS[entry] for entry in entries), END_ID]
    contexts = (words[max(end - 3, 0) : end] for end in range(2, len(words) + 1))
    lm_score = sum(compute_ngram_log_prob(NGRAM_TABLES, context) for context in contexts)
    acoustic_score = log_probs[range(len(columns)), columns].sum()
    return acoustic_score + LM_WEIGHT * lm_score + WORD_SCORE * len(entries)


@settings(max_examples=40)
@given(seed=st.integers(0, 10**6), frame_count=st.integers(1, 7))
def test_search_finds_the_best_scoring_path(seed, frame_count):
    probabilities = np.random.default_rng(seed).dirichlet([0.4] * 3, frame_count)
    log_probs = np.log(probabilities.clip(1e-4)).astype(np.float32)
    expected_score = max(
        compute_score(log_probs, list(columns), entries)
        for columns in product(range(3), repeat=frame_count)
        for entries in iter_segmentations(collapse_path(columns))
    )

    columns, entries = find_best_path(log_probs, TRIE, NGRAM_TABLES)

    entries = tuple(entries[entries != NONE])
    assert entries in iter_segmentations(collapse_path(columns))
    assert compute_score(log_probs, columns, entries) == pytest.approx(expected_score, abs=1e-4)


def test_empty_input_gives_an_empty_path():
    columns, entries = find_best_path(np.empty((0, 3), np.float32), TRIE, NGRAM_TABLES)
    assert (columns.tolist(), entries.tolist()) == ([], [])
