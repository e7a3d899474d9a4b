"""Scores each slot's candidates against the aligner's emissions. Importing this loads Numba."""

import math
from collections.abc import Iterator, Sequence

from aligner.acoustic.emissions import EmissionSource
from aligner.alignment.costs import WILDCARD_COLUMN, compute_frame_costs
from aligner.alignment.graph import WILDCARD_SEQUENCE
from aligner.alignment.viterbi import GraphSlot
from aligner.frames import round_to_frame
from lexicon.dictionary import Lexicon
from recognizer.rescoring.acoustics import (
    MARGIN_SECONDS,
    build_word_slots,
    compute_alignment_cost,
)
from recognizer.voting.slots import Slot
from recognizer.voting.systems import System
from timedtext.records import Word
from timedtext.tokenizer import tokenize

# Adjacent slots are aligned too, so that the boundaries can move.
CONTEXT_SLOT_COUNT = 2
MAX_CONTEXT_GAP_SECONDS = 1.0
# A longer window means that the systems' times contradict each other.
MAX_WINDOW_SECONDS = 30.0
# Also the cost of a candidate that has more phones than its window has frames.
MAX_COST_NATS = 200.0


def compute_acoustic_costs(
    slots: Sequence[Slot], systems: Sequence[System], source: EmissionSource, lexicon: Lexicon
) -> Iterator[list[float]]:
    """Yield, for each slot, every candidate's cost in nats relative to that of a wildcard.

    The costs are 0 if no system gives the slot a usable time.
    """
    spans = [_get_time_span(slot, systems) for slot in slots]

    def build_graph(words: Sequence[Word]) -> list[GraphSlot]:
        occurrences = [word.spoken or word.occurrence for word in words]
        return build_word_slots(tokenize(" ".join(occurrences)), lexicon, source.model.inventory)

    for index, slot in enumerate(slots):
        if (span := spans[index]) is None or span[1] - span[0] > MAX_WINDOW_SECONDS:
            yield [0.0] * len(slot.candidates)
            continue
        start, end = span
        contexts: list[list[Word]] = []
        for step in (-1, 1):
            context: list[Word] = []
            for other_index in range(index + step, index + step * (CONTEXT_SLOT_COUNT + 1), step):
                other_span = spans[other_index] if 0 <= other_index < len(slots) else None
                if not other_span or not _is_adjacent((start, end), other_span):
                    break
                start, end = min(start, other_span[0]), max(end, other_span[1])
                words = _get_leading_words(slots[other_index])
                context = words + context if step < 0 else context + words
            contexts.append(context)
        start_frame = max(round_to_frame(start - MARGIN_SECONDS), 0)
        end_frame = min(round_to_frame(end + MARGIN_SECONDS), source.frame_count)
        if start_frame >= end_frame:
            yield [0.0] * len(slot.candidates)
            continue
        costs = compute_frame_costs(source.get_emissions(start_frame, end_frame).ctc_log_probs)
        left, right = map(build_graph, contexts)
        graphs = [
            build_graph([source_word.word for source_word in slot.get_words(candidate)])
            for candidate in slot.candidates
        ]
        wildcard_cost, *candidate_costs = (
            compute_alignment_cost(costs.matrix, [*left, *graph, *right], WILDCARD_COLUMN)
            for graph in ([GraphSlot([WILDCARD_SEQUENCE])], *graphs)
        )
        yield [
            min(cost - wildcard_cost, MAX_COST_NATS) if wildcard_cost < math.inf else 0.0
            for cost in candidate_costs
        ]


def _get_leading_words(slot: Slot) -> list[Word]:
    """Return the words that win without a tie-breaker, preferring any words to a deletion."""
    leaders = (slot.get_words(slot.candidates[index]) for index in slot.find_leaders())
    return [source_word.word for source_word in next(filter(None, leaders), ())]


def _get_time_span(slot: Slot, systems: Sequence[System]) -> tuple[float, float] | None:
    """Return the span in seconds that covers the slot in the systems with the finest times."""
    resolutions = [
        system.time_resolution if words else 0
        for system, words in zip(systems, slot.words, strict=True)
    ]
    words = [
        source_word.word
        for resolution, source_words in zip(resolutions, slot.words, strict=True)
        for source_word in source_words
        if resolution and resolution == max(resolutions)
    ]
    return (min(word.start for word in words), max(word.end for word in words)) if words else None


def _is_adjacent(span: tuple[float, float], other: tuple[float, float]) -> bool:
    gap_seconds = max(span[0], other[0]) - min(span[1], other[1])
    return gap_seconds <= MAX_CONTEXT_GAP_SECONDS and other[1] - other[0] <= MAX_WINDOW_SECONDS
