"""Groups the network's columns into slots. Each slot is decided by one vote."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from recognizer.voting.network import Column, get_key
from recognizer.voting.systems import SourceWord

# An insertion may be longer.
MAX_SLOT_COLUMN_COUNT = 16


class Candidate(NamedTuple):
    # Empty for a deletion.
    keys: tuple[str, ...]
    # The systems that vote for it, in increasing order.
    system_indexes: tuple[int, ...]
    # False if it contradicts the majority in one of the slot's columns.
    is_eligible: bool


class Slot(NamedTuple):
    # For each system.
    words: tuple[tuple[SourceWord, ...], ...]
    # In the order of their first systems.
    candidates: tuple[Candidate, ...]

    def get_words(self, candidate: Candidate) -> tuple[SourceWord, ...]:
        """Return the words of the first system that votes for `candidate`."""
        return self.words[candidate.system_indexes[0]]

    def find_leaders(self) -> list[int]:
        """Return the indexes of the eligible candidates with the most votes."""
        vote_counts = [len(item.system_indexes) * item.is_eligible for item in self.candidates]
        return [index for index, count in enumerate(vote_counts) if count == max(vote_counts)]


def build_slots(columns: Sequence[Column]) -> Iterator[Slot]:
    """Yield one slot per column, except where separate votes could split or duplicate a word."""
    groups: list[list[Column]] = []
    for column in columns:
        if groups and _extends_group(groups[-1], column):
            groups[-1].append(column)
        else:
            groups.append([column])
    for group in groups:
        slot = _build_slot(group)
        if any(candidate.is_eligible for candidate in slot.candidates):
            yield slot
        else:
            yield from (_build_slot([column]) for column in group)


def _find_majority_key(column: Column) -> str | None:
    [(key, vote_count)] = Counter(map(get_key, column)).most_common(1)
    return key if 2 * vote_count > len(column) else None


def _extends_group(group: Sequence[Column], right: Column) -> bool:
    """Return whether `right` continues an insertion, or divides the same letters differently."""
    left = group[-1]
    if _find_majority_key(left) is not None and _find_majority_key(right) is not None:
        return False
    key_pairs = set(zip(map(get_key, left), map(get_key, right), strict=True))
    if len(key_pairs) == 2 and ("", "") in key_pairs:
        return True
    return len(group) < MAX_SLOT_COLUMN_COUNT and any(
        Levenshtein.distance("".join(first), "".join(second))
        < sum(map(Levenshtein.distance, first, second, strict=True))
        for first, second in combinations(key_pairs, 2)
    )


def _build_slot(columns: Sequence[Column]) -> Slot:
    majority_keys = list(map(_find_majority_key, columns))
    rows = list(zip(*columns, strict=True))
    indexes_by_keys: dict[tuple[str, ...], list[int]] = {}
    eligible_indexes = set()
    for index, row in enumerate(rows):
        indexes_by_keys.setdefault(tuple(token.key for token in row if token), []).append(index)
        if all(
            key in (None, get_key(token)) for key, token in zip(majority_keys, row, strict=True)
        ):
            eligible_indexes.add(index)
    return Slot(
        tuple(tuple(word for token in row if token for word in token.words) for row in rows),
        tuple(
            Candidate(keys, tuple(indexes), not eligible_indexes.isdisjoint(indexes))
            for keys, indexes in indexes_by_keys.items()
        ),
    )
