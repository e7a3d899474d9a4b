"""Fits a linear map from stated to measured times.

A correct segment contains its speech, with margins of any size. So the times count as wrong only
if both the starts and the ends of speech are displaced in the same direction.
"""

from dataclasses import dataclass

import numpy as np

from aligner.array_types import Float64Array
from aligner.stated_times.sampling import BoundaryMeasurements, Measurements

# Stated times are left alone unless they are wrong by more than this.
TOLERANCE_SECONDS = 0.3
# The usual time from a segment's start to its first word.
MAX_LEAD_SECONDS = 0.1
# This covers confusions among 23.976, 25 and 30 frames per second, and of 44.1 with 48 kHz.
MAX_RATE_ERROR = 0.3
MIN_DRIFT_START_COUNT = 3
# A drift must reduce the error of a constant offset to this fraction.
MAX_DRIFT_ERROR_RATIO = 0.5
# Alignment does not reach speech that is further than this outside its segment.
MAX_DISPLACEMENT_SECONDS = 1.25
MIN_DISPLACED_COUNT = 3
MAX_DISPLACED_FRACTION = 0.1


@dataclass(frozen=True, slots=True)
class TimeMap:
    """The true time is `rate * stated + offset`, in seconds."""

    offset: float = 0.0
    rate: float = 1.0

    def convert_time(self, stated_time: float) -> float:
        return round(self.rate * stated_time + self.offset, 3)


IDENTITY_MAP = TimeMap()


def fit_time_map(measurements: BoundaryMeasurements) -> TimeMap | None:
    """Return the map, which is the identity for correct times, or None if no linear map fits.

    `measurements` must have at least one start and one end.
    """
    # Repeated text is matched with its stated time first, and then with the first estimate.
    time_map = IDENTITY_MAP
    for _ in range(2):
        starts = _select_nearest(measurements.starts, time_map)
        ends = _select_nearest(measurements.ends, time_map)
        time_map = _estimate_time_map(starts, ends)
    displacements = np.concatenate(
        [
            time_map.offset - _compute_offsets(starts, time_map.rate),
            _compute_offsets(ends, time_map.rate) - time_map.offset,
        ]
    )
    displaced_count = (displacements > MAX_DISPLACEMENT_SECONDS).sum()
    max_count = max(MIN_DISPLACED_COUNT - 1, MAX_DISPLACED_FRACTION * measurements.count)
    return None if displaced_count > max_count else time_map


def _select_nearest(measurements: Measurements, time_map: TimeMap) -> Float64Array:
    """Return shape (count, 2): each stated time, and the measured time nearest to its image."""
    return np.array(
        [
            (
                stated_time,
                min(times, key=lambda time: abs(time - time_map.convert_time(stated_time))),
            )
            for stated_time, times in measurements.items()
        ]
    )


def _estimate_time_map(starts: Float64Array, ends: Float64Array) -> TimeMap:
    stated_range = np.array([starts[:, 0].min(), ends[:, 0].max()])
    rate = _estimate_rate(starts, ends, float(np.ptp(stated_range)))
    start_offset, end_offset = (float(np.median(_compute_offsets(x, rate))) for x in (starts, ends))
    # The errors of the starts and of the ends (columns), at each end of the text (rows).
    errors = (rate - 1) * stated_range[:, None] + [start_offset, end_offset]
    if (
        errors.max(axis=1).min() < -TOLERANCE_SECONDS
        or errors.min(axis=1).max() > TOLERANCE_SECONDS
    ):
        lead_seconds = min(max((start_offset - end_offset) / 2, 0), MAX_LEAD_SECONDS)
        return TimeMap(start_offset - lead_seconds, rate)
    return IDENTITY_MAP


def _estimate_rate(starts: Float64Array, ends: Float64Array, range_seconds: float) -> float:
    """Return the Theil-Sen slope of the measurements, or 1 if it explains little of their error."""
    differences = np.concatenate([(x[:, None] - x).reshape(-1, 2) for x in (starts, ends)])
    differences = differences[differences[:, 0] > 0]
    if len(starts) < MIN_DRIFT_START_COUNT or not len(differences):
        return 1.0
    rate = float(np.median(differences[:, 1] / differences[:, 0]))

    def compute_error(candidate_rate: float) -> float:
        offsets = [_compute_offsets(x, candidate_rate) for x in (starts, ends)]
        return float(np.percentile(np.concatenate([abs(x - np.median(x)) for x in offsets]), 70))

    is_drift = (
        abs(rate - 1) * range_seconds > TOLERANCE_SECONDS
        and abs(rate - 1) <= MAX_RATE_ERROR
        and compute_error(rate) < MAX_DRIFT_ERROR_RATIO * compute_error(1.0)
    )
    return rate if is_drift else 1.0


def _compute_offsets(measurements: Float64Array, rate: float) -> Float64Array:
    return measurements[:, 1] - rate * measurements[:, 0]
