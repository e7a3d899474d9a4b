"""Computes the geometry of the line charts that chart.html renders as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.formats import number_format

type Point = tuple[float, float]

# The edges of the plot area, in an SVG view box of 480 by 220.
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_BOTTOM = 48, 460, 14, 172
MAX_POINT_COUNT = 80


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    # Points by series name. Coordinates are integers, because floats would be localized.
    series: Mapping[str, Sequence[tuple[int, int]]]
    # The coordinate and label of each tick.
    x_ticks: Sequence[tuple[int, str]]
    y_ticks: Sequence[tuple[int, str]]
    has_markers: bool


def build_chart(
    title: str,
    x_label: str,
    series: Mapping[str, Sequence[Point]],
    has_markers: bool,
    x_tick_labels: Mapping[float, str] | None = None,
) -> Chart:
    """Plot `series`, whose values are not negative, on axes that start at zero.

    `x_tick_labels` replaces the numeric ticks. Its largest key is the end of the axis.
    """
    all_points = [point for points in series.values() for point in points]
    x_ticks = x_tick_labels or _compute_ticks(max(x for x, _y in all_points))
    y_ticks = _compute_ticks(max(y for _x, y in all_points))
    max_x, max_y = max(x_ticks), max(y_ticks)

    def scale_x(x: float) -> int:
        return round(PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * x / max_x)

    def scale_y(y: float) -> int:
        return round(PLOT_BOTTOM - (PLOT_BOTTOM - PLOT_TOP) * y / max_y)

    return Chart(
        title,
        x_label,
        {name: [(scale_x(x), scale_y(y)) for x, y in points] for name, points in series.items()},
        [(scale_x(x), label) for x, label in x_ticks.items()],
        [(scale_y(y), label) for y, label in y_ticks.items()],
        has_markers,
    )


def _compute_ticks(max_value: float) -> dict[float, str]:
    """Return evenly spaced round values from zero to at least `max_value`, with labels."""
    magnitude = 10 ** math.floor(math.log10(max(max_value, 1e-3) / 4))
    step = next(
        magnitude * factor for factor in (1, 2, 5, 10) if max_value <= 5 * magnitude * factor
    )
    interval_count = max(math.ceil(max_value / step), 1)
    values = (round(step * index, 6) for index in range(interval_count + 1))
    return {value: number_format(f"{value:g}") for value in values}
