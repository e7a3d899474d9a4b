"""A positional index in memory, for a few hundred thousand words."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from transcribe.search.analysis.keys import KeyKind, build_form_key
from transcribe.search.analysis.lemmas import STEM_PREFIX
from transcribe.search.analysis.terms import strip_diacritics
from transcribe.search.query.plans import TermConstraint
from transcribe.search.text.matching import Positions, merge_positions
from transcribe.search.text.terms import CACHE_SIZE, build_term_keys, list_terms

# An index is reused while its texts are unchanged. Each role and filter may select other texts.
INDEX_CACHE_SIZE = 6

_get_term_keys = lru_cache(maxsize=CACHE_SIZE)(build_term_keys)


class MemoryIndex:
    def __init__(self, texts: tuple[tuple[int, str], ...], language_code: str) -> None:
        """Index (unit id, text) pairs, in which those of one unit are adjacent."""
        self._language_code = language_code
        self._positions: defaultdict[str, array[int]] = defaultdict(partial(array, "q"))
        self.text_starts: list[int] = []
        unit_starts: dict[int, int] = {}
        start = 0
        for unit_id, text in texts:
            unit_starts.setdefault(unit_id, start)
            self.text_starts.append(start)
            terms = list_terms(text)
            for position, term in enumerate(terms, start):
                self._positions[term].append(position)
            # The unused position keeps a phrase within one text.
            start += len(terms) + 1
        self.unit_starts = np.array(list(unit_starts.values()), np.int64)
        self._form_keys = {term: build_form_key(term) for term in self._positions}

    def find_positions(self, constraint: TermConstraint) -> Positions:
        terms = self._iter_matching_terms(constraint)
        return merge_positions([np.array(self._positions[term]) for term in terms])

    def _iter_matching_terms(self, constraint: TermConstraint) -> Iterator[str]:
        _distance, keys, prefixes, patterns = constraint
        # Finding a term's roots is slow, so it is done only if its initial is that of a root.
        initials = {
            strip_diacritics(key[1:].removeprefix(STEM_PREFIX))[:1]
            for key in keys
            if key[0] == KeyKind.ROOT
        }
        for term, key in self._form_keys.items():
            if (
                key in keys
                or key.startswith(prefixes)
                or (key[1] in initials and keys & _get_term_keys(term, self._language_code))
                or (patterns and any(pattern.matches(key) for pattern in patterns))
            ):
                yield term


get_memory_index = lru_cache(maxsize=INDEX_CACHE_SIZE)(MemoryIndex)
