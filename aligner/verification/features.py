"""The error classifier's input: features of each word and each gap of a forced alignment.

A passage of word_count words has word_count + 1 gaps, from before the first word to after the
last. An "interleaved" array has 2 * word_count + 1 elements: a gap, a word, a gap and so on.
No feature identifies a phone. Costs and gains are in nats.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from aligner.alignment.costs import compute_deficits
from aligner.alignment.forced import ForcedAlignment
from aligner.array_types import Float32Array
from aligner.types import Passage
from aligner.verification.statistics import (
    FeatureColumns,
    compute_edit_gains,
    compute_silence_costs,
    compute_timing_features,
    sum_ctc_features,
)
from timedtext.records import Word

if TYPE_CHECKING:
    from aligner.verification.transducer_features import TransducerFeatures

# Sums over the frames of a word or gap on the CTC path.
CTC_FEATURES = (
    "ctc_cost",
    "squared_ctc_cost",
    "entropy",
    "decoded_phone_count",
    "frame_count",
    "overlap_frame_count",
)
# From the timing head's costs for a word's phones. A phone's mean cost is per timing frame.
TIMING_FEATURES = (
    "summed_mean_phone_cost",
    "timing_cost",
    "timing_frame_count",
    "max_mean_phone_cost",
    "max_phone_cost",
)
LOCAL_GAP_FEATURES = (
    # The log-likelihood gained by allowing any speech in the gap.
    "insertion_gain",
    *CTC_FEATURES,
    "filler_frame_count",
    # The timing head's cost of treating the gap as silence.
    "silence_cost",
    # 1 for an outer gap with no neighbor, or with a neighbor that does not match the audio.
    "is_span_edge",
    "is_beside_mismatched_neighbor",
)
LOCAL_WORD_FEATURES = (
    # The log-likelihood gained by allowing any speech instead of the word, and by deleting it.
    "substitution_gain",
    "deletion_gain",
    *CTC_FEATURES,
    "phone_count",
    *TIMING_FEATURES,
    # The mean CTC cost per phone of the passage's other words.
    "other_words_phone_cost",
)
# The features of a word that are pooled into its adjacent words, and into its adjacent gaps.
WORD_CONTEXT_FEATURES = ("substitution_gain", "deletion_gain", "ctc_cost")
GAP_CONTEXT_FEATURES = (
    *WORD_CONTEXT_FEATURES,
    "summed_mean_phone_cost",
    "timing_cost",
    "timing_frame_count",
)
# The same in every row. The entropies are per decoded phone.
PASSAGE_FEATURES = ("context_entropy", "passage_entropy", "word_count")

# The column order of the classifier's inputs. classifier.json depends on it.
WORD_FEATURE_NAMES = (
    *LOCAL_WORD_FEATURES,
    *(f"max_adjacent_gap_{name}" for name in LOCAL_GAP_FEATURES),
    *(f"max_adjacent_word_{name}" for name in WORD_CONTEXT_FEATURES),
    *PASSAGE_FEATURES,
)
GAP_FEATURE_NAMES = (
    *LOCAL_GAP_FEATURES,
    *(f"max_adjacent_word_{name}" for name in GAP_CONTEXT_FEATURES),
    *(f"min_adjacent_word_{name}" for name in GAP_CONTEXT_FEATURES),
    *PASSAGE_FEATURES,
)

# The prior for the cost per phone of correct text, and its weight in phones.
PRIOR_PHONE_COST_NATS, PRIOR_PHONE_COUNT = 0.5, 6


@dataclass(frozen=True, slots=True)
class VerificationFeatures:
    # Shape (word_count, len(WORD_FEATURE_NAMES)).
    words: Float32Array
    # Shape (word_count + 1, len(GAP_FEATURE_NAMES)).
    gaps: Float32Array
    # Interleaved element n occupies the frames [boundaries[n], boundaries[n + 1]).
    boundaries: list[int]
    # Interleaved: the expected number of phones in the audio.
    decoded_phone_counts: Float32Array
    # The CTC entropy per decoded phone, in the passage and its context.
    entropy: float
    transducer: TransducerFeatures | None = None

    def get_word_feature(self, name: str) -> Float32Array:
        """Return one column of `words`, of shape (word_count,)."""
        return self.words[:, WORD_FEATURE_NAMES.index(name)]


def extract_verification_features(
    alignment: ForcedAlignment,
    passage: Passage,
    timed_words: Sequence[Word],
    timing_log_likelihoods: Float32Array,
    inventory: tuple[str, ...],
) -> VerificationFeatures:
    """Return the features of an alignment. `timed_words` are its words with refined times.

    `timing_log_likelihoods` has shape (timing_frame_count, class_count + 1) and starts at the
    alignment's frame offset.
    """
    boundaries, boundary_times = _get_boundaries(alignment, passage, timed_words)
    ctc_sums = sum_ctc_features(alignment, boundaries, passage.overlaps)
    timing_costs = compute_deficits(timing_log_likelihoods[:, :-1])
    substitution_gains, deletion_gains, insertion_gains = compute_edit_gains(alignment)

    phone_counts = np.array([len(word.phones) for word in timed_words], np.float32)
    word_columns: FeatureColumns = {
        "substitution_gain": substitution_gains,
        "deletion_gain": deletion_gains,
        **{name: sums[1::2] for name, sums in ctc_sums.items()},
        "phone_count": phone_counts,
        **compute_timing_features(timed_words, timing_costs, alignment.frame_offset, inventory),
    }
    silence_costs = compute_silence_costs(timing_costs, boundary_times, alignment.frame_offset)
    gap_columns: FeatureColumns = {
        "insertion_gain": insertion_gains,
        **{name: sums[::2] for name, sums in ctc_sums.items()},
        "silence_cost": silence_costs[::2],
        **_mark_outer_gaps(alignment, passage),
    }
    other_words_phone_costs = _compute_other_words_cost(word_columns["ctc_cost"], phone_counts)
    # A wildcard may stand for all the speech between its neighbors, so it is evidence of nothing.
    wildcards = [index for index, token in enumerate(alignment.words) if not token.pronunciation]
    if wildcards:
        word_columns = _clear_rows(word_columns, wildcards)
        gap_columns = _clear_rows(gap_columns, wildcards + [index + 1 for index in wildcards])
    if fillers := [index for index, word in enumerate(timed_words) if passage.is_filler(word)]:
        word_columns = _clear_rows(word_columns, fillers)
    word_columns["other_words_phone_cost"] = other_words_phone_costs

    costs, decoded_phone_counts = alignment.costs, ctc_sums["decoded_phone_count"]
    passage_entropy = costs.entropy[boundaries[0] : boundaries[-1]].sum()
    passage_features = {
        "context_entropy": float(costs.entropy.sum() / (costs.onsets.sum() + 1)),
        "passage_entropy": float((passage_entropy + 2) / (decoded_phone_counts.sum() + 4)),
        "word_count": len(timed_words),
    }
    word_context, gap_context = _pool_adjacent_features(word_columns, gap_columns)
    return VerificationFeatures(
        _stack_features(WORD_FEATURE_NAMES, word_columns | word_context, passage_features),
        _stack_features(GAP_FEATURE_NAMES, gap_columns | gap_context, passage_features),
        boundaries,
        decoded_phone_counts,
        passage_features["context_entropy"],
    )


def _get_boundaries(
    alignment: ForcedAlignment, passage: Passage, timed_words: Sequence[Word]
) -> tuple[list[int], list[float]]:
    """Return the interleaved boundaries as frames on the CTC path, and as refined seconds."""
    frames = [frame for token in alignment.words for frame in (token.start_frame, token.end_frame)]
    times = [time for word in timed_words for time in (word.start, word.end)]
    if passage.is_partial and timed_words:
        # The outer gaps are empty, because the passage makes no claim about them.
        return [frames[0], *frames, frames[-1]], [times[0], *times, times[-1]]
    return [alignment.min_frame, *frames, alignment.max_frame], [passage.start, *times, passage.end]


def _mark_outer_gaps(alignment: ForcedAlignment, passage: Passage) -> FeatureColumns:
    is_span_edge, is_beside_mismatch = np.zeros((2, len(alignment.words) + 1), np.float32)
    sides = (0, passage.before, alignment.before), (-1, passage.after, alignment.after)
    for gap_index, neighbors, aligned_neighbor in sides:
        # A passage without words has one gap, which counts both sides.
        if not aligned_neighbor:
            (is_beside_mismatch if neighbors else is_span_edge)[gap_index] += 1
    return {"is_span_edge": is_span_edge, "is_beside_mismatched_neighbor": is_beside_mismatch}


def _compute_other_words_cost(costs: Float32Array, phone_counts: Float32Array) -> Float32Array:
    """Return each word's leave-one-out mean cost per phone, smoothed toward the prior."""
    other_costs = costs.sum() - costs + PRIOR_PHONE_COST_NATS * PRIOR_PHONE_COUNT
    other_phone_counts = phone_counts.sum() - phone_counts + PRIOR_PHONE_COUNT
    return np.asarray(other_costs / other_phone_counts, np.float32)


def _clear_rows(columns: FeatureColumns, row_indices: list[int]) -> FeatureColumns:
    cleared_columns = {name: values.copy() for name, values in columns.items()}
    for values in cleared_columns.values():
        values[row_indices] = 0
    return cleared_columns


def _pool_adjacent_features(
    word_columns: FeatureColumns, gap_columns: FeatureColumns
) -> tuple[FeatureColumns, FeatureColumns]:
    """Return the context features of the words and of the gaps. An absent word counts as 0."""
    word_context, gap_context = {}, {}
    for name, values in gap_columns.items():
        word_context[f"max_adjacent_gap_{name}"] = np.maximum(values[:-1], values[1:])
    for name in GAP_CONTEXT_FEATURES:
        padded = np.concatenate(([0], word_columns[name], [0]))
        gap_context[f"max_adjacent_word_{name}"] = np.maximum(padded[:-1], padded[1:])
        gap_context[f"min_adjacent_word_{name}"] = np.minimum(padded[:-1], padded[1:])
        if name in WORD_CONTEXT_FEATURES:
            word_context[f"max_adjacent_word_{name}"] = np.maximum(padded[:-2], padded[2:])
    return word_context, gap_context


def _stack_features(
    names: Sequence[str], columns: FeatureColumns, constants: Mapping[str, float]
) -> Float32Array:
    """Return a matrix of shape (row_count, len(names))."""
    matrix = np.empty((len(columns[names[0]]), len(names)), np.float32)
    for index, name in enumerate(names):
        matrix[:, index] = constants[name] if name in constants else columns[name]
    return matrix
