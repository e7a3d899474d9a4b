"""Viterbi search through a linear graph: a list of slots, each with alternative state sequences.

"Frame" here means a row of the cost matrix, whatever its duration.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numba import njit

from aligner.array_types import Float32Array, Int32Array

# How many frames a state lasts. A sequence must not start or end with a ZERO_OR_MORE state, nor
# have two in a row.
ONE_OR_MORE, ZERO_OR_MORE, EXACTLY_ONE = range(3)
SKIPPED = -1
MAX_FRAME = 2**30


class StateSequence(NamedTuple):
    """A left-to-right HMM, such as one pronunciation."""

    # For each state: its column in the cost matrix, and how many frames it lasts.
    columns: tuple[int, ...]
    durations: tuple[int, ...]
    # Added once if the path takes this sequence.
    cost: float = 0.0


class GraphSlot(NamedTuple):
    """A position in the graph. The path takes one of `alternatives`, or pays `skip_cost`."""

    alternatives: Sequence[StateSequence]
    skip_cost: float = math.inf
    # The slot must lie within [min_frame, max_frame).
    min_frame: int = 0
    max_frame: int = MAX_FRAME


@dataclass(frozen=True, slots=True)
class ViterbiPath:
    cost: float
    # For each slot, the index of the alternative taken, or SKIPPED.
    alternative_indices: list[int]
    # Slot n occupies the frames [boundaries[n], boundaries[n + 1]).
    boundaries: list[int]
    # Shape (frame_count,): each frame's cost column, and its state's index in its sequence.
    columns: Int32Array
    state_indices: Int32Array
    # Shape (slot_count + 1, frame_count + 1). Element [n, t] is the minimum cost of aligning the
    # first n slots to the first t frames.
    prefix_costs: Float32Array


def find_viterbi_path(costs: Float32Array, slots: Sequence[GraphSlot]) -> ViterbiPath | None:
    """Return the minimum-cost path that covers every frame, or None if there is no such path.

    `costs` has shape (frame_count, column_count).
    """
    sequences = [sequence for slot in slots for sequence in slot.alternatives]
    prefix_costs, alternative_indices, boundaries, columns, state_indices = _run_viterbi(
        np.ascontiguousarray(costs, np.float32),
        np.array([column for sequence in sequences for column in sequence.columns], np.int32),
        np.array([duration for sequence in sequences for duration in sequence.durations], np.int32),
        np.array([0, *accumulate(len(sequence.columns) for sequence in sequences)], np.int32),
        np.array([sequence.cost for sequence in sequences], np.float32),
        np.array([0, *accumulate(len(slot.alternatives) for slot in slots)], np.int32),
        np.array([slot.skip_cost for slot in slots], np.float32),
        np.array([(slot.min_frame, slot.max_frame) for slot in slots], np.int32),
    )
    cost = float(prefix_costs[-1, -1])
    if cost == math.inf:
        return None
    return ViterbiPath(
        cost,
        alternative_indices.tolist(),
        boundaries.tolist(),
        columns,
        state_indices,
        prefix_costs,
    )


def reverse_graph(slots: Sequence[GraphSlot], frame_count: int) -> list[GraphSlot]:
    """Return the equivalent graph for a time-reversed cost matrix of `frame_count` rows."""
    return [
        GraphSlot(
            [
                StateSequence(sequence.columns[::-1], sequence.durations[::-1], sequence.cost)
                for sequence in slot.alternatives
            ],
            slot.skip_cost,
            frame_count - slot.max_frame,
            frame_count - slot.min_frame,
        )
        for slot in reversed(slots)
    ]


@njit(cache=True, nogil=True)
def _run_viterbi(
    costs: Float32Array,
    state_columns: Int32Array,
    state_durations: Int32Array,
    state_offsets: Int32Array,
    sequence_costs: Float32Array,
    sequence_offsets: Int32Array,
    skip_costs: Float32Array,
    frame_bounds: Int32Array,
) -> tuple[Float32Array, Int32Array, Int32Array, Int32Array, Int32Array]:
    """Search a flattened graph, and return the arrays of a ViterbiPath.

    Slot n has the sequences [sequence_offsets[n], sequence_offsets[n + 1]), and sequence m has the
    states [state_offsets[m], state_offsets[m + 1]). `frame_bounds` has shape (slot_count, 2).
    """
    frame_count, slot_count = len(costs), len(skip_costs)
    prefix_costs = np.full((slot_count + 1, frame_count + 1), np.inf, np.float32)
    prefix_costs[0, 0] = 0
    best_sequences = np.full((slot_count, frame_count + 1), SKIPPED, np.int32)
    # How many states back the best transition into each state started: 0, 1 or 2.
    backpointers = np.empty((len(state_columns), frame_count), np.int8)
    for slot in range(slot_count):
        prefix_costs[slot + 1] = prefix_costs[slot] + skip_costs[slot]
        min_frame, max_frame = frame_bounds[slot, 0], frame_bounds[slot, 1]
        for sequence in range(sequence_offsets[slot], sequence_offsets[slot + 1]):
            first_state, last_state = state_offsets[sequence], state_offsets[sequence + 1] - 1
            # Element 0 is the cost of entering the sequence, and element n + 1 that of state n.
            state_costs = np.full(last_state - first_state + 2, np.inf, np.float32)
            for frame in range(max(min_frame, 0), min(max_frame, frame_count)):
                state_costs[0] = prefix_costs[slot, frame] + sequence_costs[sequence]
                for state in range(last_state, first_state - 1, -1):
                    index = state - first_state + 1
                    cost, backpointer = state_costs[index - 1], 1
                    if state_durations[state] != EXACTLY_ONE and state_costs[index] < cost:
                        cost, backpointer = state_costs[index], 0
                    if (
                        index > 1
                        and state_durations[state - 1] == ZERO_OR_MORE
                        and state_costs[index - 2] < cost
                    ):
                        cost, backpointer = state_costs[index - 2], 2
                    state_costs[index] = cost + costs[frame, state_columns[state]]
                    backpointers[state, frame] = backpointer
                if state_costs[-1] < prefix_costs[slot + 1, frame + 1]:
                    prefix_costs[slot + 1, frame + 1] = state_costs[-1]
                    best_sequences[slot, frame + 1] = sequence

    alternative_indices = np.full(slot_count, SKIPPED, np.int32)
    boundaries = np.zeros(slot_count + 1, np.int32)
    columns, state_indices = np.zeros(frame_count, np.int32), np.zeros(frame_count, np.int32)
    frame = frame_count
    for slot in range(slot_count - 1, -1, -1):
        boundaries[slot + 1] = frame
        sequence = best_sequences[slot, frame]
        if sequence != SKIPPED and prefix_costs[slot_count, frame_count] < np.inf:
            alternative_indices[slot] = sequence - sequence_offsets[slot]
            state = state_offsets[sequence + 1] - 1
            while state >= state_offsets[sequence]:
                frame -= 1
                columns[frame] = state_columns[state]
                state_indices[frame] = state - state_offsets[sequence]
                state -= backpointers[state, frame]
    return prefix_costs, alternative_indices, boundaries, columns, state_indices
