"""CTC beam search, constrained by a lexicon trie and scored by the trigram language model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from aligner.acoustic.emissions import BLANK
from aligner.array_types import Float32Array, Int64Array
from recognizer.ctc.lexicon_trie import NONE, ROOT, LexiconTrie
from recognizer.lm.ngram import BEGIN_ID, END_ID, NgramTable, advance_history, compute_log_prob

BEAM_SIZE = 100
# A new phone must be among this many best columns of its frame.
BEAM_PHONE_COUNT = 10
BEAM_THRESHOLD_NATS = 20.0
# Multiplies the language model's log10 probabilities.
LM_WEIGHT = 1.2
WORD_SCORE = -1.5


class Hypothesis(NamedTuple):
    score: float
    # The language model's state.
    history: int
    node: int
    # The emission column of this frame, and the trie entry that it completes or NONE.
    column: int
    entry: int
    # Index of the previous frame's hypothesis.
    parent: int


@njit(cache=True, nogil=True)
def find_best_path(
    log_probs: Float32Array, trie: LexiconTrie, ngram_tables: Sequence[NgramTable]
) -> tuple[Int64Array, Int64Array]:
    """Return each frame's emission column, and the trie entry that it completes or NONE.

    `log_probs` has shape (frame_count, column_count). An entry is completed on the first frame of
    its last phone.
    """
    hypotheses = [Hypothesis(0.0, BEGIN_ID, ROOT, BLANK, NONE, NONE)]
    beam_start = 0
    for frame_log_probs in log_probs:
        candidates = _expand_beam(hypotheses, beam_start, frame_log_probs, trie, ngram_tables)
        beam_start = len(hypotheses)
        hypotheses.extend(_prune_candidates(candidates))

    index = _select_final_hypothesis(hypotheses, beam_start, ngram_tables)
    columns, entries = np.empty(len(log_probs), np.int64), np.empty(len(log_probs), np.int64)
    for frame_index in range(len(log_probs) - 1, -1, -1):
        hypothesis = hypotheses[index]
        columns[frame_index], entries[frame_index] = hypothesis.column, hypothesis.entry
        index = hypothesis.parent
    return columns, entries


@njit(cache=True)
def _expand_beam(
    hypotheses: list[Hypothesis],
    beam_start: int,
    frame_log_probs: Float32Array,
    trie: LexiconTrie,
    ngram_tables: Sequence[NgramTable],
) -> list[Hypothesis]:
    """Return the successors of hypotheses[beam_start:] after one more frame."""
    min_phone_log_prob = np.sort(frame_log_probs)[-min(BEAM_PHONE_COUNT, len(frame_log_probs))]
    candidates = []
    for parent in range(beam_start, len(hypotheses)):
        score, history, node, column, _, _ = hypotheses[parent]
        candidates.append(
            Hypothesis(score + frame_log_probs[BLANK], history, node, BLANK, NONE, parent)
        )
        if column != BLANK:
            candidates.append(
                Hypothesis(score + frame_log_probs[column], history, node, column, NONE, parent)
            )
        # A word's lookahead stands in for its language model score until the word is complete.
        score -= LM_WEIGHT * trie.lookahead[node]
        child = trie.first_child[node]
        while child != NONE:
            phone = trie.columns[child]
            # CTC requires a blank between two equal phones.
            if phone != column and frame_log_probs[phone] >= min_phone_log_prob:
                phone_score = score + frame_log_probs[phone]
                if trie.first_child[child] != NONE:
                    total = phone_score + LM_WEIGHT * trie.lookahead[child]
                    candidates.append(Hypothesis(total, history, child, phone, NONE, parent))
                entry = trie.first_entry[child]
                while entry != NONE:
                    word_id = trie.word_ids[entry]
                    lm_score = LM_WEIGHT * compute_log_prob(ngram_tables, history, word_id)
                    total = phone_score + lm_score + WORD_SCORE
                    next_history = advance_history(ngram_tables, history, word_id)
                    candidates.append(Hypothesis(total, next_history, ROOT, phone, entry, parent))
                    entry = trie.next_entry[entry]
            child = trie.next_sibling[child]
    return candidates


@njit(cache=True)
def _prune_candidates(candidates: list[Hypothesis]) -> list[Hypothesis]:
    """Return the best candidate of each search state, best first, within the beam's limits."""
    scores = np.array([candidate.score for candidate in candidates])
    indices = np.flatnonzero(scores >= scores.max() - BEAM_THRESHOLD_NATS)
    beam, states = [], set()
    for index in indices[np.argsort(-scores[indices])]:
        candidate = candidates[index]
        state = candidate.history, candidate.node, candidate.column
        if state not in states:
            states.add(state)
            beam.append(candidate)
            if len(beam) == BEAM_SIZE:
                break
    return beam


@njit(cache=True)
def _select_final_hypothesis(
    hypotheses: list[Hypothesis], beam_start: int, ngram_tables: Sequence[NgramTable]
) -> int:
    """Return the index of the best hypothesis, preferring those that end between words."""
    best_index, best_score = beam_start, -np.inf
    for index in range(beam_start, len(hypotheses)):
        hypothesis = hypotheses[index]
        score = hypothesis.score + LM_WEIGHT * compute_log_prob(
            ngram_tables, hypothesis.history, END_ID
        )
        if hypothesis.node == ROOT and score > best_score:
            best_index, best_score = index, score
    return best_index
