"""Phone boundaries at 10 ms resolution: a second Viterbi pass, over the timing head's output.

Each word keeps the pronunciation that the forced alignment chose, and stays near its CTC spikes.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise

import numpy as np

from aligner.acoustic.emissions import BLANK
from aligner.alignment.costs import WILDCARD_COLUMN, compute_deficits
from aligner.alignment.forced import AlignedToken, ForcedAlignment
from aligner.alignment.graph import build_optional_slot
from aligner.alignment.viterbi import (
    EXACTLY_ONE,
    ONE_OR_MORE,
    GraphSlot,
    StateSequence,
    find_viterbi_path,
)
from aligner.array_types import Float32Array
from aligner.frames import TIMING_FRAMES_PER_FRAME
from lexicon.ipa import get_manner

# How far a word may start before its first spike, and end after its last.
MAX_LEAD_FRAMES = 15
MAX_TRAIL_FRAMES = 40
ONSET_WEIGHT = 1.0
# A phone's likelihood is mixed with that of the best phone of the same manner, at this weight.
# Otherwise a vowel that the head confuses with another shrinks to its minimum duration. Its
# cost must exceed UNKNOWN_PHONE_COST_NATS, or a word would absorb an untranscribed phone beside it.
MANNER_WEIGHT = 0.07
# What untranscribed speech costs per timing frame, in addition to the best phone's cost.
UNKNOWN_PHONE_COST_NATS = 2.5
MIN_PAUSE_TIMING_FRAMES = 5
PAUSE_COST_NATS = 2.0
# A wildcard's minimum duration is one frame per spike, clipped to this range.
WILDCARD_FRAME_RANGE = 3, 50

# The cost matrix has a column for each class, then one for each class's onset, then these two.
ANY_PHONE_COLUMN, ANY_AUDIO_COLUMN = -2, -1


def get_refinable_tokens(alignment: ForcedAlignment) -> list[AlignedToken]:
    """Return the passage's tokens and its adjacent neighbors, if they occupy any frames."""
    tokens = (alignment.before, *alignment.words, alignment.after)
    return [token for token in tokens if token and token.end_frame > token.start_frame]


def refine_boundaries(
    inventory: tuple[str, ...],
    timing_log_likelihoods: Float32Array,
    alignment: ForcedAlignment,
    min_frame: int,
    max_frame: int,
) -> list[list[int]]:
    """Return, for each refinable token, the timing frames at which its phones start and it ends.

    `timing_log_likelihoods` has shape (timing_frame_count, class_count + 1) and starts at the
    alignment's frame offset. The passage's tokens stay within [min_frame, max_frame) unless their
    spikes lie outside.
    """
    class_count = len(inventory) + 1
    pause_onset_column = BLANK + class_count
    pause = StateSequence(
        (pause_onset_column, *(ANY_AUDIO_COLUMN,) * (MIN_PAUSE_TIMING_FRAMES - 1)),
        (EXACTLY_ONE, *(ONE_OR_MORE,) * (MIN_PAUSE_TIMING_FRAMES - 1)),
        PAUSE_COST_NATS,
    )
    final_pause = StateSequence((pause_onset_column, ANY_AUDIO_COLUMN), (EXACTLY_ONE, ONE_OR_MORE))
    leading_slot = build_optional_slot(ANY_AUDIO_COLUMN)

    slots = [leading_slot]
    for token in get_refinable_tokens(alignment):
        start_frame = token.start_frame - MAX_LEAD_FRAMES
        end_frame = token.end_frame + MAX_TRAIL_FRAMES
        if token is not alignment.before and token is not alignment.after:
            start_frame = max(start_frame, min(min_frame, token.start_frame))
            end_frame = min(end_frame, max(max_frame, token.end_frame))
        token_slot = GraphSlot(
            [_build_timing_sequence(inventory, token, alignment)],
            min_frame=start_frame * TIMING_FRAMES_PER_FRAME,
            max_frame=end_frame * TIMING_FRAMES_PER_FRAME,
        )
        slots += [token_slot, GraphSlot([pause], skip_cost=0.0)]
    slots[-1] = GraphSlot([final_pause, *leading_slot.alternatives], skip_cost=0.0)

    path = find_viterbi_path(_compute_timing_costs(timing_log_likelihoods, inventory), slots)
    # Every phone has a frame on the CTC path, and therefore the two timing frames it needs here.
    assert path is not None
    onsets = (path.columns >= class_count).nonzero()[0]
    return [
        [*(onsets[(start <= onsets) & (onsets < end)].tolist() or [start]), end]
        for start, end in list(pairwise(path.boundaries))[1::2]
    ]


def _compute_timing_costs(
    timing_log_likelihoods: Float32Array, inventory: tuple[str, ...]
) -> Float32Array:
    """Return a cost matrix of shape (timing_frame_count, 2 * class_count + 2)."""
    likelihoods = np.exp(-compute_deficits(timing_log_likelihoods[:, :-1]))
    for columns in _group_columns_by_manner(inventory):
        group = likelihoods[:, columns]
        likelihoods[:, columns] += MANNER_WEIGHT * (group.max(axis=1, keepdims=True) - group)
    class_costs = -np.log(likelihoods)
    onset_costs = class_costs - ONSET_WEIGHT * timing_log_likelihoods[:, -1:]
    any_phone_costs = class_costs[:, 1:].min(axis=1) + UNKNOWN_PHONE_COST_NATS
    any_audio_costs = np.minimum(class_costs[:, BLANK], any_phone_costs)
    return np.column_stack([class_costs, onset_costs, any_phone_costs, any_audio_costs])


@lru_cache(16)
def _group_columns_by_manner(inventory: tuple[str, ...]) -> list[list[int]]:
    """All vowels form one group."""
    columns_by_manner = defaultdict(list)
    for column, phone in enumerate(inventory, 1):
        columns_by_manner[get_manner(phone)].append(column)
    return list(columns_by_manner.values())


def _build_timing_sequence(
    inventory: tuple[str, ...], token: AlignedToken, alignment: ForcedAlignment
) -> StateSequence:
    """Return an onset state and a sustained state for each phone, or a wildcard's states."""
    phones = token.pronunciation.phones if token.pronunciation else ()
    if not phones or not set(phones).issubset(inventory):
        costs = alignment.costs.matrix[token.start_frame : token.end_frame, WILDCARD_COLUMN]
        spike_count = int(np.count_nonzero(costs > 0))
        lower_limit, upper_limit = WILDCARD_FRAME_RANGE
        frame_count = min(max(spike_count, lower_limit), len(costs), upper_limit)
        state_count = TIMING_FRAMES_PER_FRAME * frame_count
        return StateSequence((ANY_PHONE_COLUMN,) * state_count, (ONE_OR_MORE,) * state_count)
    class_count = len(inventory) + 1
    phone_columns = [inventory.index(phone) + 1 for phone in phones]
    columns = [column + offset for column in phone_columns for offset in (class_count, 0)]
    return StateSequence(tuple(columns), (EXACTLY_ONE, ONE_OR_MORE) * len(phones))
