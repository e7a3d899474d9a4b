"""Evaluates a parsed query on a positional index. A position is the number of a term."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from lexicon.base import Language
from transcribe.search.query.parser import MatchMode, Phrase
from transcribe.search.query.plans import And, Expression, Leaf, Pattern, Target, TermConstraint
from transcribe.search.query.targets import build_regex_target, build_word_target

type Positions = NDArray[np.int64]


class PositionalIndex(Protocol):
    def find_positions(self, constraint: TermConstraint) -> Positions:
        """Return the sorted, distinct positions of the terms that satisfy `constraint`."""

    @property
    def unit_starts(self) -> Positions:
        """The first position of each unit within which AND and NOT apply."""


class Matches(NamedTuple):
    # Sorted and distinct.
    starts: Positions
    # In terms.
    lengths: Positions


class TextMatcher:
    def __init__(self, index: PositionalIndex, language: Language) -> None:
        self._index = index
        self._language = language
        self._positions: dict[TermConstraint, Positions] = {}

    def find_matches(self, expression: Expression[Phrase]) -> Matches:
        if isinstance(expression, Leaf):
            patterns = filter(None, self._build_target(expression.value))
            return _merge_matches(list(map(self._match_pattern, patterns)))
        operand_matches = list(map(self.find_matches, expression.operands))
        matches = _merge_matches(operand_matches)
        if not isinstance(expression, And) or not len(matches.starts):
            return matches
        units = self.get_units(matches)
        is_retained = np.ones(len(units), bool)
        for required in operand_matches:
            is_retained &= np.isin(units, self.get_units(required))
        for negated in map(self.find_matches, expression.negated_operands):
            is_retained &= ~np.isin(units, self.get_units(negated))
        return Matches(matches.starts[is_retained], matches.lengths[is_retained])

    def get_units(self, matches: Matches) -> Positions:
        """Return the index of each match's unit."""
        return np.searchsorted(self._index.unit_starts, matches.starts, side="right") - 1

    def _build_target(self, phrase: Phrase) -> Target:
        """Text has no phones, so a sound-alike phrase matches only the forms of its words."""
        if phrase.match_mode is MatchMode.PHONES:
            return ()
        if phrase.match_mode is MatchMode.REGEX:
            return build_regex_target(phrase.text)
        is_exact = phrase.match_mode is MatchMode.EXACT
        return build_word_target(phrase.text, self._language, exact=is_exact)

    def _match_pattern(self, pattern: Pattern) -> Matches:
        starts = self._get_positions(pattern[0])
        for constraint in pattern[1:]:
            if len(starts):
                candidates = self._get_positions(constraint) - constraint.distance
                starts = np.intersect1d(starts, candidates, assume_unique=True)
        return Matches(starts, np.full(len(starts), len(pattern)))

    def _get_positions(self, constraint: TermConstraint) -> Positions:
        constraint = constraint._replace(distance=0)
        if constraint not in self._positions:
            self._positions[constraint] = self._index.find_positions(constraint)
        return self._positions[constraint]


def merge_positions(arrays: list[Positions]) -> Positions:
    """Return the sorted union."""
    positions = np.sort(np.concatenate([np.empty(0, np.int64), *arrays]))
    return positions[np.diff(positions, prepend=-1) > 0]


def _merge_matches(all_matches: list[Matches]) -> Matches:
    """Return the union. Of the matches that start at one position, the first is kept."""
    if len(all_matches) == 1:
        return all_matches[0]
    empty = np.empty(0, np.int64)
    starts = np.concatenate([empty, *(matches.starts for matches in all_matches)])
    lengths = np.concatenate([empty, *(matches.lengths for matches in all_matches)])
    starts, indexes = np.unique(starts, return_index=True)
    return Matches(starts, lengths[indexes])
