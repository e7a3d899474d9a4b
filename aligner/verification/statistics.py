"""Acoustic statistics of a forced alignment, from which the verification features are built.

`aligner.verification.features` defines the feature names. Costs and gains are in nats.
"""

from collections.abc import Sequence

import numpy as np

from aligner.acoustic.emissions import BLANK
from aligner.alignment.costs import WILDCARD_COLUMN
from aligner.alignment.forced import ForcedAlignment
from aligner.alignment.viterbi import find_viterbi_path, reverse_graph
from aligner.array_types import Float32Array, Int64Array
from aligner.frames import TIMING_FRAMES_PER_FRAME, TIMING_FRAMES_PER_SECOND, round_to_frame
from timedtext.records import Word

# Per timing frame.
MAX_SILENCE_COST_NATS = 6

# Maps a feature's name to a vector of its values.
FeatureColumns = dict[str, np.ndarray]


def sum_ctc_features(
    alignment: ForcedAlignment, boundaries: Sequence[int], overlaps: Sequence[tuple[float, float]]
) -> FeatureColumns:
    """Return the sums of per-frame values between consecutive `boundaries`, which are frames.

    `overlaps` are the seconds in which another speaker talks.
    """
    costs = alignment.costs
    path_costs = costs.matrix[np.arange(len(costs.matrix)), alignment.path.columns]
    is_filler, is_overlap = np.zeros((2, len(path_costs)), np.float32)
    for start_frame, end_frame in alignment.filler_frames:
        is_filler[start_frame:end_frame] = 1
    for times in overlaps:
        start_frame, end_frame = (round_to_frame(time) - alignment.frame_offset for time in times)
        is_overlap[max(start_frame, 0) : max(end_frame, 0)] = 1
    frame_values = {
        "ctc_cost": path_costs,
        "squared_ctc_cost": path_costs**2,
        "entropy": costs.entropy,
        "decoded_phone_count": costs.onsets,
        "frame_count": np.ones_like(path_costs),
        "filler_frame_count": is_filler,
        "overlap_frame_count": is_overlap,
    }
    sums = _sum_between_boundaries(np.column_stack(list(frame_values.values())), boundaries)
    return dict(zip(frame_values, sums.T, strict=True))


def compute_edit_gains(
    alignment: ForcedAlignment,
) -> tuple[Float32Array, Float32Array, Float32Array]:
    """Return the log-likelihood gained by each single edit, from forward and backward costs.

    The edits are: substituting a wildcard for each word, shape (word_count,); deleting each word,
    shape (word_count,); and inserting a wildcard into each gap, shape (word_count + 1,).
    """
    cost_matrix, path = alignment.costs.matrix, alignment.path
    reversed_slots = reverse_graph(alignment.slots, len(cost_matrix))
    backward_path = find_viterbi_path(cost_matrix[::-1], reversed_slots)
    assert backward_path is not None
    slot_indices = np.array(alignment.token_slot_indices)
    # Element [n, t] is the minimum cost of aligning slot n and all later ones from frame t on.
    suffix_costs = backward_path.prefix_costs[::-1, ::-1]
    costs_before_word = path.prefix_costs[slot_indices]
    costs_after_word = suffix_costs[slot_indices[:-1] + 1]
    wildcard_sums = np.concatenate([[0], cost_matrix[:, WILDCARD_COLUMN].cumsum()])
    wildcard_sums = wildcard_sums.astype(np.float32)
    # As costs_before_word, but the prefix may end in a wildcard of any length.
    costs_with_wildcard = (
        np.minimum.accumulate(costs_before_word - wildcard_sums, axis=1) + wildcard_sums
    )
    return (
        path.cost - (costs_with_wildcard[:-1] + costs_after_word).min(axis=1),
        path.cost - (costs_before_word[:-1] + costs_after_word).min(axis=1),
        path.cost - (costs_with_wildcard + suffix_costs[slot_indices]).min(axis=1),
    )


def compute_silence_costs(
    timing_costs: Float32Array, boundary_times: Sequence[float], frame_offset: int
) -> Float32Array:
    """Return the cost of silence between consecutive `boundary_times`, which are seconds.

    `timing_costs` has shape (timing_frame_count, class_count) and starts at `frame_offset`.
    """
    silence_costs = timing_costs[:, BLANK, None].clip(max=MAX_SILENCE_COST_NATS)
    boundaries = _round_to_timing_frames(boundary_times, frame_offset, len(timing_costs))
    return _sum_between_boundaries(silence_costs, boundaries)[:, 0]


def compute_timing_features(
    words: Sequence[Word], timing_costs: Float32Array, frame_offset: int, inventory: tuple[str, ...]
) -> FeatureColumns:
    """Return statistics, each of shape (word_count,), of the costs of the words' timed phones.

    `timing_costs` has shape (timing_frame_count, class_count) and starts at `frame_offset`.
    """
    indexed_phones = [
        (word_index, phone)
        for word_index, word in enumerate(words)
        for phone in word.phones
        if phone.symbol in inventory
    ]
    word_indices = np.array([word_index for word_index, _ in indexed_phones], np.int64)
    columns = np.array([inventory.index(phone.symbol) + 1 for _, phone in indexed_phones], np.int64)
    times = [time for _, phone in indexed_phones for time in (phone.start, phone.end)]
    boundaries = _round_to_timing_frames(times, frame_offset, len(timing_costs))
    starts, ends = boundaries[::2], boundaries[1::2]
    cumulative_costs = _compute_cumulative_sums(timing_costs)
    phone_costs = cumulative_costs[ends, columns] - cumulative_costs[starts, columns]
    phone_lengths = np.maximum(ends - starts, 1)
    mean_phone_costs = phone_costs / phone_lengths

    def sum_by_word(values: np.ndarray) -> np.ndarray:
        return np.bincount(word_indices, values, len(words))

    def maximize_by_word(values: np.ndarray) -> np.ndarray:
        maxima = np.zeros(len(words), np.float32)
        np.maximum.at(maxima, word_indices, values)
        return maxima

    return {
        "summed_mean_phone_cost": sum_by_word(mean_phone_costs),
        "timing_cost": sum_by_word(phone_costs),
        "timing_frame_count": sum_by_word(phone_lengths),
        "max_mean_phone_cost": maximize_by_word(mean_phone_costs),
        "max_phone_cost": maximize_by_word(phone_costs),
    }


def _compute_cumulative_sums(rows: Float32Array) -> Float32Array:
    """Return shape (row_count + 1, column_count), where row n is the sum of the first n rows."""
    return np.vstack([np.zeros(rows.shape[1], np.float32), rows.cumsum(axis=0)])


def _sum_between_boundaries(
    rows: Float32Array, boundaries: Sequence[int] | Int64Array
) -> Float32Array:
    """Return shape (len(boundaries) - 1, column_count). A reversed interval sums to 0."""
    cumulative_sums = _compute_cumulative_sums(rows)[np.clip(boundaries, 0, len(rows))]
    sums: Float32Array = np.diff(cumulative_sums, axis=0).clip(min=0)
    return sums


def _round_to_timing_frames(
    times: Sequence[float], frame_offset: int, timing_frame_count: int
) -> Int64Array:
    """Convert seconds to timing frames relative to `frame_offset`, clipped to the valid range."""
    timing_frames = np.rint(np.array(times) * TIMING_FRAMES_PER_SECOND).astype(np.int64)
    offset = frame_offset * TIMING_FRAMES_PER_FRAME
    return np.asarray((timing_frames - offset).clip(0, timing_frame_count))
