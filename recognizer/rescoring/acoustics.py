"""The acoustic cost of a word sequence, which the rescorer and voting both compare."""

import math
from collections.abc import Sequence

from aligner.alignment.costs import PAUSE_COLUMN
from aligner.alignment.graph import build_alternatives, build_optional_slot
from aligner.alignment.viterbi import GraphSlot, find_viterbi_path
from aligner.array_types import Float32Array
from lexicon.dictionary import Lexicon, Pronunciation

# The audio read on each side of the words, because a recognizer's times are imprecise.
MARGIN_SECONDS = 0.4
MAX_VARIANT_COUNT = 3


def build_word_slots(
    occurrences: Sequence[str], lexicon: Lexicon, inventory: tuple[str, ...]
) -> list[GraphSlot]:
    slots = []
    for occurrence in occurrences:
        variants = lexicon.get_phone_variants(occurrence)[:MAX_VARIANT_COUNT]
        pronunciations = [Pronunciation(phones) for phones in variants]
        slots.append(GraphSlot(build_alternatives(inventory, pronunciations)))
    return slots


def insert_pauses(word_slots: Sequence[GraphSlot], edge_column: int) -> list[GraphSlot]:
    """Return a graph with optional pauses, in which word n is slot 2n + 1."""
    pause, edge = build_optional_slot(PAUSE_COLUMN), build_optional_slot(edge_column)
    return [edge, *[slot for word_slot in word_slots for slot in (word_slot, pause)][:-1], edge]


def compute_alignment_cost(
    costs: Float32Array, word_slots: Sequence[GraphSlot], edge_column: int = PAUSE_COLUMN
) -> float:
    """Return nats, or infinity if there is no path. `costs` is the matrix of `FrameCosts`."""
    path = find_viterbi_path(costs, insert_pauses(word_slots, edge_column))
    return path.cost if path else math.inf
