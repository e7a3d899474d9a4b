"""Sets of index keys that are too large to list: those of a regular expression or phone classes."""

from dataclasses import dataclass, field

from transcribe.search.analysis.keys import WORD_END_MARKER, KeyKind
from transcribe.search.query.automaton import Automaton, Node


@dataclass(frozen=True)
class FormPattern:
    """The form keys of the terms that match `node`."""

    node: Node
    ignores_diacritics: bool = False
    automaton: Automaton = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "automaton", Automaton(self.node))

    @property
    def key_kind(self) -> str:
        return KeyKind.FORM

    def matches(self, key: str) -> bool:
        if key[0] != KeyKind.FORM:
            return False
        stripped_term, _, term = key[1:].partition(WORD_END_MARKER)
        return self.automaton.matches(
            stripped_term if self.ignores_diacritics else term or stripped_term
        )


@dataclass(frozen=True)
class PhonePattern:
    """The keys of `key_kind` that start with one phone of each of `phone_sets`."""

    key_kind: str
    phone_sets: tuple[frozenset[str], ...]
    # No other phone may follow.
    ends_word: bool

    def matches(self, key: str) -> bool:
        if key[0] != self.key_kind:
            return False
        phones = key[1:].split(".")[:-1]
        extra_count = len(phones) - len(self.phone_sets)
        return (extra_count == 0 or (extra_count > 0 and not self.ends_word)) and all(
            phone in phone_set for phone, phone_set in zip(phones, self.phone_sets, strict=False)
        )


type KeyPattern = FormPattern | PhonePattern
