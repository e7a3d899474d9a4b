"""Calibration and discrimination of the confidence that the aligner assigns to draft words."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import match_words
from benchmarks.harness.roc import compute_roc_area
from timedtext.records import Word

CALIBRATION_BIN_COUNT = 10


def measure_confidence(draft: Sequence[Word], reference: Sequence[Word]) -> Iterator[Measurement]:
    is_correct = np.zeros(len(draft), np.bool_)
    is_correct[[draft_index for draft_index, _ in match_words(draft, reference)]] = True
    confidences = np.array([word.confidence or 0.0 for word in draft])
    bins = (confidences * CALIBRATION_BIN_COUNT).astype(int).clip(max=CALIBRATION_BIN_COUNT - 1)
    calibration_error = np.abs(np.bincount(bins, confidences - is_correct)).sum() / len(draft)
    yield Measurement(
        "confidence of draft words: calibration error (%)", 100 * float(calibration_error)
    )
    roc_area = compute_roc_area(confidences, is_correct)
    yield Measurement("confidence of draft words: area under the ROC curve", roc_area)
