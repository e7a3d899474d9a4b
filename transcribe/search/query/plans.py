"""The query plan: a search in terms of index keys, for backends and for matching in the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from transcribe.search.query.key_patterns import KeyPattern


class TermConstraint(NamedTuple):
    """The term at `distance` from the start of a hit must have a key that one field matches."""

    distance: int
    keys: frozenset[str] = frozenset()
    prefixes: tuple[str, ...] = ()
    key_patterns: tuple[KeyPattern, ...] = ()

    @property
    def key_kind(self) -> str:
        if self.key_patterns:
            return self.key_patterns[0].key_kind
        return next(iter(self.keys or self.prefixes))[0]


# Matches if all of its constraints are satisfied.
Pattern = tuple[TermConstraint, ...]
# Matches if any of its patterns matches.
Target = tuple[Pattern, ...]


@dataclass(frozen=True)
class Leaf[T]:
    """True of a segment that contains `value`."""

    value: T


@dataclass(frozen=True)
class Or[T]:
    operands: tuple[Expression[T], ...]


@dataclass(frozen=True)
class And[T]:
    """True if all `operands`, of which there is at least one, and no `negated_operands` are."""

    operands: tuple[Expression[T], ...]
    negated_operands: tuple[Expression[T], ...] = ()


type Expression[T] = Leaf[T] | Or[T] | And[T]


@dataclass(frozen=True)
class QueryPlan:
    """A hit starts at a term that matches `target` and `filters`.

    Its segment must be in one of `recording_ids`, and satisfy `condition` if there is one.
    """

    # In ascending order.
    recording_ids: Sequence[int]
    target: Target
    filters: Pattern = ()
    condition: Expression[Target] | None = None

    @property
    def key_patterns(self) -> list[KeyPattern]:
        targets = iter_leaves(self.condition, include_negated=True) if self.condition else ()
        return [
            key_pattern
            for target in (self.target, *targets)
            for pattern in target
            for constraint in pattern
            for key_pattern in constraint.key_patterns
        ]


def iter_leaves[T](expression: Expression[T], include_negated: bool = False) -> Iterator[T]:
    if isinstance(expression, Leaf):
        yield expression.value
        return
    operands = expression.operands
    if include_negated and isinstance(expression, And):
        operands += expression.negated_operands
    for operand in operands:
        yield from iter_leaves(operand, include_negated)


def is_disjunction[T](expression: Expression[T]) -> bool:
    """Return whether `expression` has no `And`, so that a match of any leaf satisfies it."""
    if isinstance(expression, Or):
        return all(map(is_disjunction, expression.operands))
    return isinstance(expression, Leaf)
