"""Calibrates the verification thresholds on validation passages."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aligner.checkpoint import Thresholds

BOOTSTRAP_THRESHOLDS = Thresholds(flag=0.8, reject=2.5)
# Imported text contains a few real errors, so the tail of the scores is unreliable. This quantile
# measures how well the model fits the speech, and a typical model has these scores there.
CALIBRATION_QUANTILE = 0.8
ACOUSTIC_BASELINE_SCORE, TRANSDUCER_BASELINE_SCORE = -1.0, -2.4
# The score that 3% of correct passages exceed moves by this much per unit of that quantile.
THRESHOLD_SLOPE = 0.9
# With this many passages, the scores and BOOTSTRAP_THRESHOLDS have equal weight.
PRIOR_PASSAGE_COUNT = 25


def calibrate_thresholds(scores: Sequence[float], has_transducer: bool = False) -> Thresholds:
    """Return thresholds for a model, given its scores on mostly correct validation passages."""
    if not scores:
        return BOOTSTRAP_THRESHOLDS
    weight = THRESHOLD_SLOPE / (1 + (PRIOR_PASSAGE_COUNT / len(scores)) ** 2)
    baseline = TRANSDUCER_BASELINE_SCORE if has_transducer else ACOUSTIC_BASELINE_SCORE
    offset = weight * (float(np.quantile(scores, CALIBRATION_QUANTILE)) - baseline)
    thresholds = BOOTSTRAP_THRESHOLDS.add_offset(offset)
    # A rejection discards a volunteer's work, so calibration never lowers that threshold.
    return replace(thresholds, reject=max(thresholds.reject, BOOTSTRAP_THRESHOLDS.reject))
