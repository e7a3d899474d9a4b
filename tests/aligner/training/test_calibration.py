import numpy as np
import pytest

from aligner.training.calibration import BOOTSTRAP_THRESHOLDS, calibrate_thresholds

SCORES = np.random.default_rng(0).normal(-3.5, 1.2, 200).tolist()


def test_higher_validation_scores_raise_the_thresholds():
    thresholds = calibrate_thresholds([score + 1.5 for score in SCORES])
    assert thresholds.flag - calibrate_thresholds(SCORES).flag == pytest.approx(1.33, abs=0.01)
    assert thresholds.reject > thresholds.flag


def test_outliers_barely_move_the_thresholds():
    expected = calibrate_thresholds(SCORES).flag
    assert calibrate_thresholds(SCORES + [100.0] * 6).flag == pytest.approx(expected, abs=0.25)


def test_prior_dominates_a_single_passage():
    assert calibrate_thresholds([-9.0]).flag == pytest.approx(BOOTSTRAP_THRESHOLDS.flag, abs=0.15)
