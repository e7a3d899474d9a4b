"""The word diff that every package uses."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel


@dataclass(frozen=True, slots=True)
class Hunk:
    """The items at the indexes `old` were replaced by those at `new`. Either may be empty."""

    old: range
    new: range


def find_matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the index pairs of a longest common subsequence."""
    # RapidFuzz compares hashes. Mapping the items to consecutive integers prevents collisions.
    ids: dict[Hashable, int] = {}
    old_ids, new_ids = ([ids.setdefault(item, len(ids)) for item in items] for items in (old, new))
    return [
        (block.a + offset, block.b + offset)
        for block in Indel.editops(old_ids, new_ids).as_matching_blocks()
        for offset in range(block.size)
    ]


def compute_hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    """Return the index ranges that differ, in order."""
    hunks = []
    old_start = new_start = 0
    for old_index, new_index in [*find_matches(old, new), (len(old), len(new))]:
        if (old_start, new_start) != (old_index, new_index):
            hunks.append(Hunk(range(old_start, old_index), range(new_start, new_index)))
        old_start, new_start = old_index + 1, new_index + 1
    return hunks
