"""Deterministic random Czech text, whose words are sampled by their frequency in speech."""

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness.paths import CZECH_WORD_FREQUENCIES

# Half an hour of speech.
WORDS_PER_RECORDING = 4000


def load_vocabulary() -> tuple[list[str], NDArray[np.float64]]:
    """Return the words, and their cumulative probabilities, of shape (word_count,)."""
    lines = CZECH_WORD_FREQUENCIES.read_text(encoding="utf-8").splitlines()
    words, counts = zip(*(line.split() for line in lines), strict=True)
    cumulative_counts = np.cumsum(np.array(counts, float))
    return list(words), cumulative_counts / cumulative_counts[-1]


def sample_word_indexes(
    recording_index: int,
    cumulative_probabilities: NDArray[np.float64],
    word_count: int = WORDS_PER_RECORDING,
) -> list[int]:
    """Return a recording's words as vocabulary indexes. `recording_index` is the random seed."""
    quantiles = np.random.default_rng(recording_index).random(word_count)
    return list(np.searchsorted(cumulative_probabilities, quantiles).tolist())
