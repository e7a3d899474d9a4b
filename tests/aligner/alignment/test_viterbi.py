import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchaudio.functional import forced_align

from aligner.alignment.viterbi import (
    EXACTLY_ONE,
    ONE_OR_MORE,
    SKIPPED,
    ZERO_OR_MORE,
    GraphSlot,
    StateSequence,
    find_viterbi_path,
    reverse_graph,
)


def make_sequence(*columns, cost=0.0):
    return StateSequence(columns, (ONE_OR_MORE,) * len(columns), cost)


def make_costs(best_columns):
    """Return a matrix in which each frame costs 0 in its best column, and 1 in the other four."""
    return 1 - np.eye(5, dtype=np.float32)[best_columns]


def test_known_path_is_recovered_with_its_alternative_and_skipped_slot():
    slots = [
        GraphSlot([make_sequence(1, 3), make_sequence(1, 2)]),
        GraphSlot([make_sequence(0)], skip_cost=0.0),
        GraphSlot([make_sequence(4)]),
    ]
    path = find_viterbi_path(make_costs([1, 1, 2, 4, 4, 4]), slots)
    assert path.cost == 0
    assert path.alternative_indices == [1, SKIPPED, 0]
    assert path.boundaries == [0, 3, 3, 6]
    assert path.columns.tolist() == [1, 1, 2, 4, 4, 4]


def test_sequence_cost_can_outweigh_a_better_acoustic_match():
    slot = GraphSlot([make_sequence(1, 2, cost=1.5), make_sequence(1, 3)])
    assert find_viterbi_path(make_costs([1, 2]), [slot]).alternative_indices == [1]


def test_exactly_one_state_lasts_one_frame():
    slot = GraphSlot([StateSequence((1, 2), (EXACTLY_ONE, ONE_OR_MORE))])
    assert find_viterbi_path(make_costs([1, 1, 1, 2]), [slot]).columns.tolist() == [1, 2, 2, 2]


def test_slot_stays_within_its_frame_bounds():
    blank = GraphSlot([make_sequence(0)])
    slots = [blank, GraphSlot([make_sequence(1)], min_frame=3, max_frame=4), blank]
    assert find_viterbi_path(make_costs([0, 1, 1, 0, 0, 0]), slots).boundaries == [0, 3, 4, 6]


def test_more_states_than_frames_have_no_path():
    assert find_viterbi_path(make_costs([1, 2]), [GraphSlot([make_sequence(1, 2, 3)])]) is None


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4, unique=True), st.integers(0, 999))
def test_cost_matches_torchaudio_in_both_directions(labels, seed):
    log_probs = torch.from_numpy(np.random.default_rng(seed).normal(0, 3, (12, 5))).log_softmax(-1)
    _, frame_log_probs = forced_align(log_probs.float()[None], torch.tensor([labels]))
    expected_cost = pytest.approx(-frame_log_probs.sum().item(), abs=1e-3)

    blank = GraphSlot([make_sequence(0)], skip_cost=0.0)
    columns = tuple(column for label in labels for column in (label, 0))[:-1]
    durations = ((ONE_OR_MORE, ZERO_OR_MORE) * len(labels))[:-1]
    slots = [blank, GraphSlot([StateSequence(columns, durations)]), blank]
    costs = -log_probs.numpy()
    assert find_viterbi_path(costs, slots).cost == expected_cost
    assert find_viterbi_path(costs[::-1], reverse_graph(slots, len(costs))).cost == expected_cost
