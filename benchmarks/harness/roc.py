"""The area under the ROC curve."""

import numpy as np
from numpy.typing import NDArray


def compute_roc_area(scores: NDArray[np.float64], is_positive: NDArray[np.bool_]) -> float:
    """Return the probability that a positive outscores a negative. A tie counts as half."""
    negatives, positives = np.sort(scores[~is_positive]), scores[is_positive]
    ranks = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(ranks.mean() / (2 * len(negatives)))
