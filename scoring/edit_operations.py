"""Levenshtein operations, by Hirschberg's bisection with a local search for each split.

Hirschberg's algorithm halves the hypothesis, and finds the matching reference index by a quadratic
search. Here that search is confined to the text between two nearby anchors: passages that occur
exactly once on each side. An anchor can mislead, so the operation count is checked against the
edit distance, and the exhaustive search runs if it is not minimal.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

# The name, the reference index and the hypothesis index.
EditOperation = tuple[str, int, int]

# A shorter reference is aligned whole.
MIN_BISECTED_LENGTH = 20_000
# From this length, RapidFuzz is faster if it tries a narrow band first. The result is still exact.
MIN_BANDED_LENGTH = 50_000
WORD_ANCHOR_LENGTH = 4
CHARACTER_ANCHOR_LENGTH = 20
# The distances from a split at which anchors are sought, in anchor lengths.
ANCHOR_DISTANCES = range(8, 72)


class _Position(NamedTuple):
    reference: int
    hypothesis: int


def compute_edit_operations(
    reference: Sequence[str], hypothesis: Sequence[str]
) -> list[EditOperation]:
    """Return a shortest list of operations. The sides are both strings, or both lists of words."""
    if len(reference) < MIN_BISECTED_LENGTH:
        return _search_operations(reference, hypothesis, None)
    if isinstance(reference, str) and isinstance(hypothesis, str):
        anchor_length = CHARACTER_ANCHOR_LENGTH
    else:
        anchor_length = WORD_ANCHOR_LENGTH
        reference, hypothesis = _encode_words(reference, hypothesis)
    parts = list(_iter_parts(reference, hypothesis, _Position(0, 0), anchor_length))
    if len(parts) > 1:
        operations = [
            (name, start.reference + ref_index, start.hypothesis + hyp_index)
            for start, ref_part, hyp_part in parts
            for name, ref_index, hyp_index in _search_operations(ref_part, hyp_part, 1)
        ]
        bound = len(operations)
        if (
            Levenshtein.distance(reference, hypothesis, score_cutoff=bound, score_hint=bound)
            == bound
        ):
            return operations
    hint = None if len(reference) < MIN_BANDED_LENGTH else len(reference) // 16
    return _search_operations(reference, hypothesis, hint)


def _search_operations(
    reference: Sequence[str], hypothesis: Sequence[str], score_hint: int | None
) -> list[EditOperation]:
    # RapidFuzz's stubs declare five fields, but the tuples have three.
    return Levenshtein.editops(reference, hypothesis, score_hint=score_hint).as_list()  # type: ignore[return-value]


def _encode_words(reference: Sequence[str], hypothesis: Sequence[str]) -> tuple[str, str]:
    """Return strings with one character per word, in which `str.find` can search."""
    character_by_word: defaultdict[str, str] = defaultdict(map(chr, count(1)).__next__)
    encoded_hypothesis = "".join(map(character_by_word.__getitem__, hypothesis))
    return "".join(character_by_word.get(word, "\0") for word in reference), encoded_hypothesis


def _iter_parts(
    reference: str, hypothesis: str, start: _Position, anchor_length: int
) -> Iterator[tuple[_Position, str, str]]:
    """Yield the start and the two texts of each part that can be aligned independently."""
    prefix_length = Prefix.similarity(reference, hypothesis)
    reference, hypothesis = reference[prefix_length:], hypothesis[prefix_length:]
    suffix_length = Postfix.similarity(reference, hypothesis)
    reference = reference[: len(reference) - suffix_length]
    hypothesis = hypothesis[: len(hypothesis) - suffix_length]
    start = _Position(start.reference + prefix_length, start.hypothesis + prefix_length)

    is_long = len(reference) >= MIN_BISECTED_LENGTH
    if not is_long or not (split := _find_split(reference, hypothesis, anchor_length)):
        yield start, reference, hypothesis
        return
    ref_index, hyp_index = split
    yield from _iter_parts(reference[:ref_index], hypothesis[:hyp_index], start, anchor_length)
    start = _Position(start.reference + ref_index, start.hypothesis + hyp_index)
    yield from _iter_parts(reference[ref_index:], hypothesis[hyp_index:], start, anchor_length)


def _find_split(reference: str, hypothesis: str, anchor_length: int) -> _Position | None:
    """Return the middle of `hypothesis` with its best reference index, or None without anchors.

    Of equally good indexes the first is chosen, as in RapidFuzz's own bisection.
    """
    middle = len(hypothesis) // 2
    left_anchors, right_anchors = (
        _iter_anchors(reference, hypothesis, middle, step)
        for step in (-anchor_length, anchor_length)
    )
    for left, right in zip(left_anchors, right_anchors, strict=False):
        window = reference[left.reference : right.reference]
        before, after = hypothesis[left.hypothesis : middle], hypothesis[middle : right.hypothesis]
        # Otherwise one of the anchors is a chance match, or a long deletion lies between them.
        if 0 < len(window) <= 2 * (len(before) + len(after)):
            costs = [
                Levenshtein.distance(window[:index], before)
                + Levenshtein.distance(window[index:], after)
                for index in range(len(window) + 1)
            ]
            return _Position(left.reference + costs.index(min(costs)), middle)
    return None


def _iter_anchors(reference: str, hypothesis: str, middle: int, step: int) -> Iterator[_Position]:
    """Yield the starts of the anchors of length `abs(step)` on one side of `middle`."""
    for distance in ANCHOR_DISTANCES:
        hyp_index = middle + distance * step
        if not 0 <= hyp_index <= len(hypothesis) - abs(step):
            return
        passage = hypothesis[hyp_index : hyp_index + abs(step)]
        if reference.count(passage) == 1 and hypothesis.count(passage) == 1:
            yield _Position(reference.find(passage), hyp_index)
