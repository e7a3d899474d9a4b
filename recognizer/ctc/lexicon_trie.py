"""A prefix tree of pronunciations, as flat arrays for the compiled beam search."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numba import njit

from aligner.array_types import Float64Array, Int64Array

ROOT, NONE = 0, -1


class LexiconTrie(NamedTuple):
    """Children and entries are singly linked lists that end with NONE."""

    # Shape (node_count,). `columns` is the emission column of the phone that leads to the node.
    columns: Int64Array
    first_child: Int64Array
    next_sibling: Int64Array
    first_entry: Int64Array
    # The highest unigram log10 probability at or below the node; 0 at the root.
    lookahead: Float64Array
    # Shape (entry_count,).
    next_entry: Int64Array
    word_ids: Int64Array


def build_trie(
    pronunciations: Sequence[Sequence[int]],
    word_ids: Sequence[int],
    unigram_log_probs: Float64Array,
) -> LexiconTrie:
    """Entry n has the emission columns pronunciations[n] and the language model id word_ids[n]."""
    return _insert_entries(
        np.fromiter(chain.from_iterable(pronunciations), np.int64),
        np.cumsum([0, *map(len, pronunciations)]),
        np.array(word_ids, np.int64),
        unigram_log_probs,
    )


@njit(cache=True)
def _insert_entries(
    phone_columns: Int64Array,
    offsets: Int64Array,
    word_ids: Int64Array,
    unigram_log_probs: Float64Array,
) -> LexiconTrie:
    columns, first_child, next_sibling, first_entry = np.full((4, len(phone_columns) + 1), NONE)
    lookahead = np.full(len(columns), -np.inf)
    next_entry = np.full(len(word_ids), NONE)
    lookahead[ROOT], node_count = 0.0, 1
    for entry, word_id in enumerate(word_ids):
        node = ROOT
        for column in phone_columns[offsets[entry] : offsets[entry + 1]]:
            child = first_child[node]
            while child != NONE and columns[child] != column:
                child = next_sibling[child]
            if child == NONE:
                child, node_count = node_count, node_count + 1
                columns[child], next_sibling[child] = column, first_child[node]
                first_child[node] = child
            node = child
            lookahead[node] = max(lookahead[node], unigram_log_probs[word_id])
        next_entry[entry], first_entry[node] = first_entry[node], entry
    return LexiconTrie(
        columns[:node_count].copy(),
        first_child[:node_count].copy(),
        next_sibling[:node_count].copy(),
        first_entry[:node_count].copy(),
        lookahead[:node_count].copy(),
        next_entry,
        word_ids,
    )
