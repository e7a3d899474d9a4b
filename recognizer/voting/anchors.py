"""Finds matches between two long sequences, in time and memory proportional to their length."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import batched, pairwise

from scoring.diff import find_matches

# An index into each of two sequences.
type IndexPair = tuple[int, int]

# A longest common subsequence is computed only if one side is at most this long.
MAX_BLOCK_LENGTH = 2048
NGRAM_LENGTH = 4
# Long sequences are split at one of this many unique n-grams.
NGRAMS_PER_SPLIT = 101


def find_anchors(left: Sequence[str], right: Sequence[str]) -> list[IndexPair]:
    """Return increasing index pairs of equal items whose two neighbors are matched too."""
    split_points = [(0, 0), *_find_split_points(left, right), (len(left), len(right))]
    matches = [
        match
        for start, stop in pairwise(split_points)
        for match in _iter_block_matches(left, right, start, stop)
    ]
    return [
        match
        for previous, match, following in zip(matches, matches[1:], matches[2:], strict=False)
        if following == (previous[0] + 2, previous[1] + 2)
    ]


def _find_split_points(left: Sequence[str], right: Sequence[str]) -> Iterator[IndexPair]:
    """Yield corresponding positions, even if one side lacks a long passage."""
    if min(len(left), len(right)) <= MAX_BLOCK_LENGTH:
        return
    right_indexes = _index_unique_ngrams(right)
    pairs = [
        (index, right_indexes[ngram])
        for ngram, index in _index_unique_ngrams(left).items()
        if ngram in right_indexes
    ]
    for batch in batched(_find_increasing_chain(pairs), NGRAMS_PER_SPLIT, strict=False):
        # Errors in a repeated sentence can pair different repetitions. The median excludes those.
        yield sorted(batch, key=lambda pair: pair[0] - pair[1])[len(batch) // 2]


def _index_unique_ngrams(items: Sequence[str]) -> dict[tuple[str, ...], int]:
    """Return the start index of each n-gram that occurs once, in increasing order."""
    indexes: dict[tuple[str, ...], int] = {}
    for index in range(len(items) - NGRAM_LENGTH + 1):
        ngram = tuple(items[index : index + NGRAM_LENGTH])
        indexes[ngram] = -1 if ngram in indexes else index
    return {ngram: index for ngram, index in indexes.items() if index >= 0}


def _find_increasing_chain(pairs: Sequence[IndexPair]) -> list[IndexPair]:
    """Return a longest subsequence of `pairs` in which the second index increases."""
    # The last element of the best chain of each length, as an index into `pairs`.
    tail_indexes: list[int] = []
    predecessors = []
    for index, (_, value) in enumerate(pairs):
        length = bisect_left(tail_indexes, value, key=lambda tail_index: pairs[tail_index][1])
        predecessors.append(tail_indexes[length - 1] if length else -1)
        tail_indexes[length : length + 1] = [index]
    chain, index = [], tail_indexes[-1] if pairs else -1
    while index >= 0:
        chain.append(pairs[index])
        index = predecessors[index]
    return chain[::-1]


def _iter_block_matches(
    left: Sequence[str], right: Sequence[str], start: IndexPair, stop: IndexPair
) -> Iterator[IndexPair]:
    """Yield the matches from `start` to `stop`. A long block is read through a sliding window."""
    left_start, right_start = start
    while True:
        is_last = min(stop[0] - left_start, stop[1] - right_start) <= MAX_BLOCK_LENGTH
        left_stop, right_stop = (
            stop if is_last else (left_start + MAX_BLOCK_LENGTH, right_start + MAX_BLOCK_LENGTH)
        )
        matches = find_matches(left[left_start:left_stop], right[right_start:right_stop])
        if not is_last:
            # Matches near the window's end may change once more text is read.
            matches = [match for match in matches if sum(match) < MAX_BLOCK_LENGTH]
        yield from ((left_start + row, right_start + column) for row, column in matches)
        if is_last:
            return
        has_advanced = matches and sum(matches[-1]) >= MAX_BLOCK_LENGTH // 2
        left_step, right_step = matches[-1] if has_advanced else (MAX_BLOCK_LENGTH // 2,) * 2
        if matches:
            left_step, right_step = max(left_step, matches[-1][0]), max(right_step, matches[-1][1])
        left_start, right_start = left_start + left_step + 1, right_start + right_step + 1
