"""Finds vocabulary words whose spelling is close to that of draft words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

# A candidate may differ by one letter plus one per three letters, up to this limit.
MAX_EDIT_DISTANCE = 3
MAX_CANDIDATE_COUNT = 60
BATCH_SIZE = 64

# One or two wordforms.
Candidate = tuple[str, ...]


class CandidateIndex:
    def __init__(self, vocabulary: Iterable[str]) -> None:
        """Among equally distant words, those that come first in `vocabulary` are preferred."""
        self._words = list(dict.fromkeys(vocabulary))
        self._word_set = set(self._words)

    def __contains__(self, word: str) -> bool:
        return word in self._word_set

    def find_candidates(self, queries: Sequence[str]) -> Iterator[list[Candidate]]:
        """Yield, for each query, the nearest words and its splits into two vocabulary words."""
        for batch in batched(queries, BATCH_SIZE, strict=False):
            distance_matrix = cdist(
                batch,
                self._words,
                scorer=Levenshtein.distance,
                score_cutoff=MAX_EDIT_DISTANCE,
                dtype=np.uint8,
            )
            for query, distances in zip(batch, distance_matrix, strict=True):
                indices = np.flatnonzero(distances <= min(1 + len(query) // 3, MAX_EDIT_DISTANCE))
                indices = indices[distances[indices].argsort(kind="stable")[:MAX_CANDIDATE_COUNT]]
                yield [*((self._words[index],) for index in indices), *self._iter_splits(query)]

    def _iter_splits(self, query: str) -> Iterator[Candidate]:
        for index in range(1, len(query)):
            if query[:index] in self and query[index:] in self:
                yield query[:index], query[index:]
