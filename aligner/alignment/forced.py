"""Forced alignment of a passage to CTC emissions.

CTC emits each phone as a brief spike, so this gives the frames from each word's first spike to its
last. `aligner.alignment.refinement` turns those into word and phone boundaries.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aligner.alignment.costs import (
    LEADING_COLUMN,
    PAUSE_COLUMN,
    TRAILING_COLUMN,
    WILDCARD_COLUMN,
    FrameCosts,
    compute_frame_costs,
)
from aligner.alignment.graph import (
    build_alternatives,
    build_gap_slots,
    build_optional_slot,
    build_state_sequence,
)
from aligner.alignment.viterbi import (
    SKIPPED,
    GraphSlot,
    StateSequence,
    ViterbiPath,
    find_viterbi_path,
)
from aligner.array_types import Float32Array
from aligner.frames import round_to_frame
from aligner.types import Passage, Token
from lexicon.dictionary import Pronunciation

# How far a spike may lie outside an exact span, and outside a span that has neighbors.
EXACT_TOLERANCE_FRAMES = 3
INEXACT_TOLERANCE_FRAMES = 50
TYPICAL_PHONE_FRAMES = 4
# How far a timed neighbor may lie from its times in the transcript.
NEIGHBOR_TOLERANCE_FRAMES = 10
# How far the speech of a neighbor that does not match the audio may extend into the span.
MISMATCHED_NEIGHBOR_OVERLAP_FRAMES = 20

# A neighbor matches the audio if it costs at most this much more than a wildcard.
MAX_NEIGHBOR_DEFICIT_NATS = 3.0
# The cost, per phone, of skipping a matching neighbor so that the passage can take its audio.
NEIGHBOR_SKIP_COST_NATS = 7.0
FILLER_COST_NATS = 2.0


@dataclass(frozen=True, slots=True)
class AlignedToken:
    token: Token
    # None for a wildcard, or for a neighbor that the path skipped.
    pronunciation: Pronunciation | None
    start_frame: int
    end_frame: int


@dataclass(frozen=True, slots=True)
class ForcedAlignment:
    # The recording's frame at which `costs` starts. All other frame indices are relative to it.
    frame_offset: int
    costs: FrameCosts
    slots: list[GraphSlot]
    path: ViterbiPath
    words: list[AlignedToken]
    # The slot of each token, followed by the slot after the last token.
    token_slot_indices: list[int]
    # The (start_frame, end_frame) of each filler that the text omits.
    filler_frames: list[tuple[int, int]]
    # The adjacent neighbors, if they match the audio.
    before: AlignedToken | None
    after: AlignedToken | None
    # The passage's tokens were restricted to [min_frame, max_frame).
    min_frame: int
    max_frame: int


def force_align(
    inventory: tuple[str, ...],
    log_probs: Float32Array,
    frame_offset: int,
    passage: Passage,
    exact: bool,
) -> ForcedAlignment | None:
    """Align a passage, or return None if its tokens need more frames than are available.

    `log_probs` has shape (frame_count, class_count) and starts at the recording's `frame_offset`.
    With `exact`, the tokens must stay within the passage's span.
    """
    costs = compute_frame_costs(log_probs)
    tolerance = EXACT_TOLERANCE_FRAMES if exact else INEXACT_TOLERANCE_FRAMES
    extended_start, extended_end = _get_relative_frames(*passage.extended_span, frame_offset)
    min_frame, max_frame = _get_search_range(
        passage, frame_offset, tolerance + (0 if exact else _estimate_shortfall(passage))
    )
    min_frame = max(min(min_frame, extended_start), 0)
    max_frame = min(max(max_frame, extended_end), len(log_probs))

    neighbor_range = extended_start - tolerance, extended_end + tolerance
    before_slot, after_slot = (
        _build_neighbor_slot(inventory, costs.matrix, frame_offset, adjacent[0], *neighbor_range)
        if adjacent
        else None
        for adjacent in (passage.before[-1:], passage.after[:1])
    )
    claimed_frames = _get_claimed_frames(passage, frame_offset, tolerance, before_slot, after_slot)
    _discount_unclaimed_speech(costs.matrix, passage, frame_offset, claimed_frames)

    token_slots = [
        GraphSlot(
            build_alternatives(inventory, token.pronunciations), math.inf, min_frame, max_frame
        )
        for token in passage.tokens
    ]
    filler_sequences = [
        build_state_sequence(inventory, Pronunciation(phones, cost=FILLER_COST_NATS))
        for phones in dict.fromkeys(filler.phones for filler in passage.fillers)
    ]
    slots, token_slot_indices = _build_graph(token_slots, filler_sequences, before_slot, after_slot)
    path = find_viterbi_path(costs.matrix, slots)
    if path is None:
        return None
    return ForcedAlignment(
        frame_offset=frame_offset,
        costs=costs,
        slots=slots,
        path=path,
        words=[
            _extract_aligned_token(path, token, slot_index)
            for token, slot_index in zip(passage.tokens, token_slot_indices[:-1], strict=True)
        ],
        token_slot_indices=token_slot_indices,
        filler_frames=[
            (path.boundaries[index], path.boundaries[index + 1])
            for index, slot in enumerate(slots)
            if slot.alternatives is filler_sequences and path.alternative_indices[index] != SKIPPED
        ],
        before=_extract_aligned_token(path, passage.before[-1], 1) if before_slot else None,
        after=_extract_aligned_token(path, passage.after[0], len(slots) - 2)
        if after_slot
        else None,
        min_frame=min_frame,
        max_frame=max_frame,
    )


def _get_relative_frames(start: float, end: float, frame_offset: int) -> tuple[int, int]:
    return round_to_frame(start) - frame_offset, round_to_frame(end) - frame_offset


def _get_token_frames(token: Token, frame_offset: int) -> tuple[int, int]:
    return _get_relative_frames(token.word.start, token.word.end, frame_offset)


def _estimate_shortfall(passage: Passage) -> int:
    """Return how many frames the span lacks for its text, or 0 if the tolerance covers them.

    A draft may have one short word for a long number, and no word for the rest of its audio.
    """
    phone_count = sum(
        len(token.pronunciations[0].phones) for token in passage.tokens if token.pronunciations
    )
    frame_count = round_to_frame(passage.end) - round_to_frame(passage.start)
    shortfall = TYPICAL_PHONE_FRAMES * phone_count - frame_count
    return shortfall if shortfall > INEXACT_TOLERANCE_FRAMES else 0


def _get_search_range(passage: Passage, frame_offset: int, tolerance: int) -> tuple[int, int]:
    """Return the span's frames widened by `tolerance`, leaving each neighbor at least one frame."""
    start_frame, end_frame = _get_relative_frames(passage.start, passage.end, frame_offset)
    min_frame, max_frame = start_frame - tolerance, end_frame + tolerance
    if passage.before and passage.before[0].word.timed:
        outer_start, _ = _get_token_frames(passage.before[0], frame_offset)
        min_frame = max(min_frame, min(outer_start + len(passage.before) + 1, start_frame))
    if passage.after and passage.after[-1].word.timed:
        _, outer_end = _get_token_frames(passage.after[-1], frame_offset)
        max_frame = min(max_frame, max(outer_end - len(passage.after) - 1, end_frame))
    return min_frame, max_frame


def _build_neighbor_slot(
    inventory: tuple[str, ...],
    cost_matrix: Float32Array,
    frame_offset: int,
    neighbor: Token,
    min_frame: int,
    max_frame: int,
) -> GraphSlot | None:
    """Return a slot for `neighbor` if it overlaps the given frames and matches the audio."""
    if not neighbor.pronunciations:
        return None
    start_frame, end_frame = _get_token_frames(neighbor, frame_offset)
    if end_frame < min_frame or start_frame > max_frame:
        return None
    alternatives = build_alternatives(inventory, neighbor.pronunciations)
    tolerance = NEIGHBOR_TOLERANCE_FRAMES if neighbor.word.timed else INEXACT_TOLERANCE_FRAMES
    local_costs = cost_matrix[max(start_frame - tolerance, 0) : max(end_frame + tolerance, 0)]
    wildcard = build_optional_slot(WILDCARD_COLUMN)
    path = find_viterbi_path(local_costs, [wildcard, GraphSlot(alternatives), wildcard])
    wildcard_cost = local_costs[:, WILDCARD_COLUMN].sum()
    if path is None or path.cost - wildcard_cost > MAX_NEIGHBOR_DEFICIT_NATS:
        return None
    skip_cost = NEIGHBOR_SKIP_COST_NATS * (len(neighbor.pronunciations[0].phones) + 1)
    return GraphSlot(
        alternatives, skip_cost, start_frame - 2 * tolerance, end_frame + 2 * tolerance
    )


def _get_claimed_frames(
    passage: Passage,
    frame_offset: int,
    tolerance: int,
    before_slot: GraphSlot | None,
    after_slot: GraphSlot | None,
) -> slice:
    """Return the frames in which the passage's tokens must account for all speech."""
    if passage.is_partial:
        return slice(0, 0)
    start_frame, end_frame = _get_relative_frames(passage.start, passage.end, frame_offset)
    claimed_start = start_frame + EXACT_TOLERANCE_FRAMES
    claimed_end = end_frame - EXACT_TOLERANCE_FRAMES
    if passage.before and not before_slot:
        _, neighbor_end = _get_token_frames(passage.before[-1], frame_offset)
        if start_frame - neighbor_end < tolerance / 4:
            claimed_start += MISMATCHED_NEIGHBOR_OVERLAP_FRAMES
    if passage.after and not after_slot:
        neighbor_start, _ = _get_token_frames(passage.after[0], frame_offset)
        if neighbor_start - end_frame < tolerance / 4:
            claimed_end -= MISMATCHED_NEIGHBOR_OVERLAP_FRAMES
    return slice(max(claimed_start, 0), max(claimed_end, 0))


def _discount_unclaimed_speech(
    cost_matrix: Float32Array, passage: Passage, frame_offset: int, claimed_frames: slice
) -> None:
    """Lower pause costs to the wildcard's, in place, outside `claimed_frames` and in overlaps."""
    is_unclaimed = np.ones(len(cost_matrix), np.bool_)
    is_unclaimed[claimed_frames] = False
    wildcard_costs = cost_matrix[is_unclaimed, WILDCARD_COLUMN]
    cost_matrix[is_unclaimed, LEADING_COLUMN] = wildcard_costs
    cost_matrix[is_unclaimed, TRAILING_COLUMN] = wildcard_costs
    for start, end in passage.overlaps:
        start_frame, end_frame = _get_relative_frames(start, end, frame_offset)
        frames = slice(max(start_frame, 0), max(end_frame, 0))
        cost_matrix[frames, PAUSE_COLUMN:] = cost_matrix[frames, WILDCARD_COLUMN, None]


def _build_graph(
    token_slots: Sequence[GraphSlot],
    filler_sequences: Sequence[StateSequence],
    before_slot: GraphSlot | None,
    after_slot: GraphSlot | None,
) -> tuple[list[GraphSlot], list[int]]:
    """Return ForcedAlignment's `slots` and `token_slot_indices`."""
    wildcard = build_optional_slot(WILDCARD_COLUMN)
    slots = [wildcard, before_slot] if before_slot else []
    slots += build_gap_slots(LEADING_COLUMN, filler_sequences)
    token_slot_indices: list[int] = []
    for token_slot in token_slots:
        if token_slot_indices:
            slots += build_gap_slots(PAUSE_COLUMN, filler_sequences)
        token_slot_indices.append(len(slots))
        slots.append(token_slot)
    token_slot_indices.append(len(slots))
    slots += build_gap_slots(TRAILING_COLUMN, filler_sequences)
    if after_slot:
        slots += [after_slot, wildcard]
    return slots, token_slot_indices


def _extract_aligned_token(path: ViterbiPath, token: Token, slot_index: int) -> AlignedToken:
    alternative_index = path.alternative_indices[slot_index]
    pronunciation = None
    if token.pronunciations and alternative_index != SKIPPED:
        pronunciation = token.pronunciations[alternative_index]
    return AlignedToken(
        token, pronunciation, path.boundaries[slot_index], path.boundaries[slot_index + 1]
    )
