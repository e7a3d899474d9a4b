"""Proportions with confidence intervals."""

import math
from collections.abc import Iterable

from benchmarks.harness.measurement import Measurement

Z_95 = 1.96


def measure_proportion(
    name: str, outcomes: Iterable[bool], target: float | None = None, lower_is_better: bool = False
) -> Measurement:
    """Return the percentage of true `outcomes`, with its 95% Wilson interval in the note."""
    outcomes = list(outcomes)
    true_count, total_count = sum(outcomes), len(outcomes)
    denominator = total_count + Z_95**2
    center = (true_count + Z_95**2 / 2) / denominator
    variance = true_count * (total_count - true_count) / total_count
    margin = Z_95 * math.sqrt(variance + Z_95**2 / 4) / denominator
    interval = f"[{abs(center - margin) * 100:.1f}, {(center + margin) * 100:.1f}]"
    percentage = round(100 * true_count / total_count, 2)
    note = f"{true_count}/{total_count} {interval}"
    return Measurement(f"{name} (%)", percentage, target, lower_is_better, note)
