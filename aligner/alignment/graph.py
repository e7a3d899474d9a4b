"""Building blocks of the search graph over FrameCosts."""

from collections.abc import Sequence
from functools import lru_cache

from aligner.acoustic.emissions import BLANK
from aligner.alignment.costs import WILDCARD_COLUMN
from aligner.alignment.viterbi import ONE_OR_MORE, ZERO_OR_MORE, GraphSlot, StateSequence
from lexicon.dictionary import Pronunciation

# Matches any audio of three frames or more.
WILDCARD_SEQUENCE = StateSequence((WILDCARD_COLUMN,) * 3, (ONE_OR_MORE,) * 3)
MAX_FILLERS_PER_GAP = 2


@lru_cache(50_000)
def build_state_sequence(inventory: tuple[str, ...], pronunciation: Pronunciation) -> StateSequence:
    """Return the CTC topology of a pronunciation: its phones, with optional blanks between them.

    A phone that is not in `inventory` matches any speech.
    """
    columns = [
        column
        for phone in pronunciation.phones
        for column in (inventory.index(phone) + 1 if phone in inventory else WILDCARD_COLUMN, BLANK)
    ][:-1]
    if not columns:
        return WILDCARD_SEQUENCE
    durations = (ONE_OR_MORE, ZERO_OR_MORE) * len(pronunciation.phones)
    return StateSequence(tuple(columns), durations[:-1], pronunciation.cost)


def build_alternatives(
    inventory: tuple[str, ...], pronunciations: Sequence[Pronunciation]
) -> list[StateSequence]:
    """Return one sequence per pronunciation, or the wildcard if there are none."""
    sequences = [build_state_sequence(inventory, pronunciation) for pronunciation in pronunciations]
    return sequences or [WILDCARD_SEQUENCE]


def build_optional_slot(column: int) -> GraphSlot:
    """Return a slot that takes zero or more frames at the costs in `column`."""
    return GraphSlot([StateSequence((column,), (ONE_OR_MORE,))], skip_cost=0.0)


def build_gap_slots(column: int, fillers: Sequence[StateSequence]) -> list[GraphSlot]:
    """Return an optional pause at the costs in `column`, which fillers may interrupt."""
    pause = build_optional_slot(column)
    if not fillers:
        return [pause]
    return [pause, *[GraphSlot(fillers, skip_cost=0.0), pause] * MAX_FILLERS_PER_GAP]
