"""Bootstrap confidence intervals and paired permutation tests for WER.

Errors are correlated within a speaker and a recording, so those are the resampling units.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoring.alignment.search import Array
from scoring.exceptions import ScoringError
from scoring.scorer import LineResult

CLUSTER_UNITS = ("speaker", "recording")
RESAMPLING_UNITS = (*CLUSTER_UNITS, "utterance")
MIN_UNIT_COUNT = 5
# If there are more units than this, adjacent ones are summed into this many blocks.
MAX_BLOCK_COUNT = 1_000
RESAMPLE_COUNT = 2_000


class Interval(NamedTuple):
    """A 95% bootstrap percentile interval. The field names are keys of `--json` output."""

    low: float
    high: float
    # The resampling unit, and the number of them.
    unit: str
    units: int


class Comparison(NamedTuple):
    # The candidate's WER minus the baseline's.
    difference: float
    interval: Interval
    p: float


def choose_unit(results: Sequence[LineResult], requested: str = "") -> str:
    """Return `requested`, or else the first resampling unit that has MIN_UNIT_COUNT values."""
    if requested in CLUSTER_UNITS and not any(
        getattr(result.line, requested) for result in results
    ):
        raise ScoringError("The reference names no %(unit)s to resample by.", unit=requested)
    if requested:
        return requested
    for unit in CLUSTER_UNITS:
        if len({getattr(result.line, unit) for result in results}) >= MIN_UNIT_COUNT:
            return unit
    return "utterance"


def _sum_by_unit(results: Sequence[LineResult], unit: str) -> dict[object, list[int]]:
    """Return [error count, word count] for each value of `unit`."""
    sums: defaultdict[object, list[int]] = defaultdict(lambda: [0, 0])
    for line, _, counts, _ in results:
        row = sums[(line.id, line.speaker) if unit == "utterance" else getattr(line, unit)]
        row[0] += counts.errors
        row[1] += counts.length
    return sums


def _sum_into_blocks(rows: list[list[int]]) -> Array:
    """Return shape (block_count, 2 * system_count): each system's error count and word count."""
    starts = np.linspace(0, len(rows), min(len(rows), MAX_BLOCK_COUNT), endpoint=False).astype(int)
    return np.add.reduceat(np.array(rows, float), starts)


def _compute_rates(totals: Array) -> Array:
    """Map counts of shape (..., 2 * system_count) to WERs of shape (..., system_count)."""
    rates: Array = totals[..., 0::2] / np.maximum(totals[..., 1::2], 1)
    return rates


def _resample_rates(blocks: Array) -> Array:
    """Return bootstrap WERs of shape (RESAMPLE_COUNT, system_count)."""
    indexes = np.random.default_rng(0).integers(len(blocks), size=(RESAMPLE_COUNT, len(blocks)))
    return _compute_rates(np.stack([column[indexes].sum(axis=1) for column in blocks.T], axis=1))


def _build_interval(samples: Array, unit: str, unit_count: int) -> Interval:
    """Return the central 95% of `samples`, which has shape (RESAMPLE_COUNT,)."""
    samples, tail_count = np.sort(samples), RESAMPLE_COUNT // 40
    return Interval(float(samples[tail_count]), float(samples[-1 - tail_count]), unit, unit_count)


def compute_confidence_interval(results: Sequence[LineResult], unit: str) -> Interval | None:
    rows = list(_sum_by_unit(results, unit).values())
    if len(rows) < 2:
        return None
    return _build_interval(_resample_rates(_sum_into_blocks(rows))[:, 0], unit, len(rows))


def compare_systems(
    baseline: Sequence[LineResult], candidate: Sequence[LineResult], unit: str
) -> Comparison | None:
    """Run a two-sided paired permutation test, which swaps the systems in random units."""
    baseline_sums, candidate_sums = _sum_by_unit(baseline, unit), _sum_by_unit(candidate, unit)
    rows = [
        row + candidate_sums[key] for key, row in baseline_sums.items() if key in candidate_sums
    ]
    if len(rows) < 2:
        return None
    blocks = _sum_into_blocks(rows)
    totals = blocks.sum(axis=0)
    difference = float(np.diff(_compute_rates(totals))[0])
    swap_mask = np.random.default_rng(0).integers(2, size=(RESAMPLE_COUNT, len(blocks)))
    permuted_totals = totals + swap_mask @ (blocks[:, [2, 3, 0, 1]] - blocks)
    permuted_differences = np.diff(_compute_rates(permuted_totals))
    extreme_count = int(np.sum(np.abs(permuted_differences) >= abs(difference) - 1e-12))
    interval = _build_interval(np.diff(_resample_rates(blocks))[:, 0], unit, len(rows))
    return Comparison(difference, interval, (extreme_count + 1) / (RESAMPLE_COUNT + 1))
