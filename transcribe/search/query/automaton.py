"""The search's regular expressions, as deterministic automata, so that matching never backtracks.

The unit of matching is a letter with its combining marks, so "." matches "á" and "ɛ́" alike.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from transcribe.core.exceptions import ServiceError

# The combining diacritical marks, as ranges of a character class in Python and in Lucene.
MARK_RANGES = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff"
LETTER_PATTERN = re.compile(f".[{MARK_RANGES}]*")
# The number of letters and classes, after each counted repetition is expanded.
MAX_POSITION_COUNT = 100
MAX_STATE_COUNT = 200
# Represents every letter that an expression does not name.
OTHER_LETTER = ""


@dataclass(frozen=True)
class LetterSet:
    letters: frozenset[str]
    is_negated: bool = False


@dataclass(frozen=True)
class Concatenation:
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Alternation:
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Repetition:
    item: Node
    min_count: int
    # None for no limit.
    max_count: int | None


type Node = LetterSet | Concatenation | Alternation | Repetition

ANY_LETTER = LetterSet(frozenset(), is_negated=True)


class Automaton:
    """Matches whole terms. The constructor raises `ServiceError` if `node` is too complex."""

    def __init__(self, node: Node) -> None:
        nfa = _PositionAutomaton(node)
        self._alphabet = frozenset({OTHER_LETTER}).union(
            *(item.letters for item in nfa.letter_sets)
        )
        positions_by_letter = {letter: nfa.find_positions(letter) for letter in self._alphabet}
        # The subset construction. A missing transition rejects the term.
        states = {frozenset([0]): 0}
        self._transitions: list[dict[str, int]] = []
        while len(self._transitions) < len(states):
            if len(states) > MAX_STATE_COUNT:
                raise _build_complexity_error()
            state = list(states)[len(self._transitions)]
            successors = frozenset[int]().union(*(nfa.successors[position] for position in state))
            self._transitions.append(
                {
                    letter: states.setdefault(next_state, len(states))
                    for letter, positions in positions_by_letter.items()
                    if (next_state := successors & positions)
                }
            )
        self._final_states = {
            index for state, index in states.items() if state & nfa.final_positions
        }

    def matches(self, term: str) -> bool:
        state: int | None = 0
        for letter in term if term.isascii() else LETTER_PATTERN.findall(term):
            if state is None:
                return False
            state = self._transitions[state].get(
                letter if letter in self._alphabet else OTHER_LETTER
            )
        return state in self._final_states


class _PositionAutomaton:
    """Glushkov's automaton: one position for each letter set, after the initial position 0."""

    def __init__(self, node: Node) -> None:
        self.letter_sets: list[LetterSet] = [LetterSet(frozenset())]
        self.successors: dict[int, set[int]] = defaultdict(set)
        fragment = self._add_node(node)
        self.successors[0] = set(fragment.first)
        # No term is empty, so position 0 is never final.
        self.final_positions = fragment.last

    def find_positions(self, letter: str) -> frozenset[int]:
        return frozenset(
            position
            for position, letter_set in enumerate(self.letter_sets)
            if (letter in letter_set.letters) != letter_set.is_negated
        )

    def _add_node(self, node: Node) -> _Fragment:
        match node:
            case LetterSet():
                if len(self.letter_sets) > MAX_POSITION_COUNT:
                    raise _build_complexity_error()
                positions = frozenset([len(self.letter_sets)])
                self.letter_sets.append(node)
                return _Fragment(positions, positions, is_optional=False)
            case Concatenation(items):
                return self._concatenate(list(map(self._add_node, items)))
            case Alternation(items):
                firsts, lasts, optional_flags = zip(*map(self._add_node, items), strict=True)
                return _Fragment(
                    frozenset().union(*firsts), frozenset().union(*lasts), any(optional_flags)
                )
            case Repetition(item, min_count, max_count):
                copies = [self._add_node(item) for _ in range(max_count or max(min_count, 1))]
                if max_count is None:
                    self._connect(copies[-1], copies[-1])
                optional_copies = [copy._replace(is_optional=True) for copy in copies[min_count:]]
                return self._concatenate(copies[:min_count] + optional_copies)

    def _concatenate(self, fragments: list[_Fragment]) -> _Fragment:
        result, *remainder = fragments
        for fragment in remainder:
            self._connect(result, fragment)
            result = _Fragment(
                result.first | fragment.first if result.is_optional else result.first,
                result.last | fragment.last if fragment.is_optional else fragment.last,
                result.is_optional and fragment.is_optional,
            )
        return result

    def _connect(self, left: _Fragment, right: _Fragment) -> None:
        for position in left.last:
            self.successors[position] |= right.first


class _Fragment(NamedTuple):
    """The positions at which a match of one node can start and end."""

    first: frozenset[int]
    last: frozenset[int]
    is_optional: bool


def _build_complexity_error() -> ServiceError:
    return ServiceError("This pattern is too complex. Make it shorter, or repeat less.")
