"""Frame costs for the Viterbi search: log-likelihood deficits, in nats, from the greedy path."""

from dataclasses import dataclass

import numpy as np

from aligner.acoustic.emissions import BLANK
from aligner.array_types import Float32Array

# The columns after the emission classes, indexed from the end: any speech, a pause between two
# words, and the audio before and after the text.
WILDCARD_COLUMN, PAUSE_COLUMN, LEADING_COLUMN, TRAILING_COLUMN = range(-4, 0)

# The cost of each phone that a wildcard absorbs.
WILDCARD_PHONE_COST_NATS = 1.5
# Caps the per-frame cost of speech in a pause, so that an omitted word does not displace its
# neighbors.
MAX_PAUSE_COST_NATS = 7.0


@dataclass(frozen=True, slots=True)
class FrameCosts:
    # Shape (frame_count, class_count + 4).
    matrix: Float32Array
    # Shape (frame_count,): the expected number of phone onsets, and the posterior entropy in nats.
    onsets: Float32Array
    entropy: Float32Array


def compute_deficits(log_likelihoods: Float32Array) -> Float32Array:
    """Return each element's distance below its row's maximum, shape (frame_count, class_count)."""
    deficits: Float32Array = log_likelihoods.max(axis=1, keepdims=True) - log_likelihoods
    return deficits


def compute_frame_costs(log_probs: Float32Array) -> FrameCosts:
    """Return the costs for CTC log probabilities of shape (frame_count, class_count)."""
    deficits = compute_deficits(log_probs)
    probabilities = np.exp(log_probs)
    onsets = np.diff(probabilities[:, 1:], axis=0, prepend=np.float32(0)).clip(min=0).sum(axis=1)
    wildcard_costs = np.minimum(deficits[:, BLANK], WILDCARD_PHONE_COST_NATS * onsets)
    pause_costs = np.minimum(deficits[:, BLANK], MAX_PAUSE_COST_NATS)
    matrix = np.column_stack([deficits, wildcard_costs, pause_costs, pause_costs, pause_costs])
    return FrameCosts(matrix, onsets, -(probabilities * log_probs).sum(axis=1))
