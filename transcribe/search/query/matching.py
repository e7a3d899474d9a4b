"""Matches a plan against a segment. It uses the keys that are indexed, so it agrees with counts."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from transcribe.search.analysis.keys import KeyKind
from transcribe.search.analysis.segments import AnalyzedSegment, Layer, TermPosition
from transcribe.search.query.plans import (
    And,
    Expression,
    Leaf,
    Pattern,
    QueryPlan,
    Target,
    TermConstraint,
)

TEXT_KEY_KINDS = (KeyKind.FORM, KeyKind.ROOT)
TEXT_LAYERS = (Layer.WRITTEN, Layer.SPOKEN)


class Match(NamedTuple):
    segment: AnalyzedSegment
    # Inclusive word indexes. `last_index` may extend past the segment into its successors.
    first_index: int
    last_index: int


def find_matches(segment: AnalyzedSegment, plan: QueryPlan) -> list[Match]:
    """Return the longest match at each term position where `plan` has a hit."""
    if plan.condition and not _evaluate_condition(segment, plan.condition):
        return []
    last_indexes: dict[TermPosition, int] = {}
    for position, last_index in _iter_target_matches(segment, plan.target):
        if all(
            constraint.keys.intersection(segment.get_filter_keys(position[0]))
            for constraint in plan.filters
        ):
            last_indexes[position] = max(last_index, last_indexes.get(position, 0))
    return [
        Match(segment, first_index, last_index)
        for (first_index, _), last_index in sorted(last_indexes.items())
    ]


def _evaluate_condition(segment: AnalyzedSegment, condition: Expression[Target]) -> bool:
    if isinstance(condition, Leaf):
        return any(_iter_target_matches(segment, condition.value))
    results = (_evaluate_condition(segment, operand) for operand in condition.operands)
    if isinstance(condition, And):
        return all(results) and not any(
            _evaluate_condition(segment, operand) for operand in condition.negated_operands
        )
    return any(results)


def _iter_target_matches(
    segment: AnalyzedSegment, target: Target
) -> Iterator[tuple[TermPosition, int]]:
    """Yield the start position and the last word index of each match of each pattern."""
    for pattern in target:
        layers = TEXT_LAYERS if pattern[0].key_kind in TEXT_KEY_KINDS else (Layer.PHONES,)
        sequences = list(map(segment.get_terms, layers))
        # Without spoken forms, both text layers are the same object.
        if sequences[0] is sequences[-1]:
            del sequences[1:]
        start_positions = {
            position
            for sequence in sequences
            for position, keys in zip(*sequence, strict=True)
            if _satisfies_constraint(keys, pattern[0])
        }
        for position in start_positions:
            if (last_index := _find_match_end(segment, layers, position, pattern)) is not None:
                yield position, last_index


def _find_match_end(
    segment: AnalyzedSegment, layers: tuple[Layer, ...], start: TermPosition, pattern: Pattern
) -> int | None:
    """Return the index of the last word if the terms after `start` match `pattern[1:]`."""
    if len(pattern) == 1:
        return start[0]
    term_iterators = [_iter_terms(segment, layer, start) for layer in layers]
    for iterator in term_iterators:
        next(iterator, None)
    last_index = start[0]
    for constraint in pattern[1:]:
        next_terms = (term for iterator in term_iterators for term in islice(iterator, 1))
        matching_indexes = [
            word_index for word_index, keys in next_terms if _satisfies_constraint(keys, constraint)
        ]
        if not matching_indexes:
            return None
        last_index = max(last_index, min(matching_indexes))
    return last_index


def _iter_terms(
    segment: AnalyzedSegment, layer: Layer, start: TermPosition
) -> Iterator[tuple[int, frozenset[str]]]:
    """Yield the word index and keys of each term from `start`, continuing into the successors."""
    positions = segment.get_terms(layer).positions
    if start not in positions:
        return
    skip_count, word_offset = positions.index(start), 0
    for current_segment in segment.iter_continuation():
        terms = zip(*current_segment.get_terms(layer), strict=True)
        for (word_index, _), term in islice(terms, skip_count, None):
            yield word_offset + word_index, term
        skip_count = 0
        word_offset += len(current_segment.rows)


def _satisfies_constraint(keys: frozenset[str], constraint: TermConstraint) -> bool:
    if not constraint.keys.isdisjoint(keys):
        return True
    if constraint.key_patterns:
        return any(pattern.matches(key) for pattern in constraint.key_patterns for key in keys)
    return bool(constraint.prefixes) and any(key.startswith(constraint.prefixes) for key in keys)
