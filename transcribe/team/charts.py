"""The chart of a collection's progress."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, timedelta

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from transcribe.core.charts import Chart, build_chart
from transcribe.team.selectors.progress import ProgressPoint

MAX_INTERVAL_COUNT = 30
MIN_DAY_COUNT = 6
# From this total on, the unit is the hour instead of the minute.
MIN_HOURS_TOTAL_SECONDS = 5 * 3600


def sample_progress(points: Sequence[ProgressPoint], today: date) -> list[ProgressPoint]:
    """Return the total on evenly spaced days, from before the first of `points` until `today`."""
    last_day = max(today, points[-1].day)
    day_count = max((last_day - points[0].day).days + 1, MIN_DAY_COUNT)
    step_days = math.ceil(day_count / MAX_INTERVAL_COUNT)
    samples = []
    for index in reversed(range(math.ceil(day_count / step_days) + 1)):
        day = last_day - timedelta(days=index * step_days)
        point_count = bisect_right(points, day, key=lambda point: point.day)
        seconds = points[point_count - 1].checked_seconds if point_count else 0
        samples.append(ProgressPoint(day, seconds))
    return samples


def build_progress_chart(samples: Sequence[ProgressPoint]) -> Chart:
    """Plot the result of `sample_progress`."""
    if samples[-1].checked_seconds >= MIN_HOURS_TOTAL_SECONDS:
        title, unit_seconds = _("Hours of speech checked"), 3600
    else:
        title, unit_seconds = _("Minutes of speech checked"), 60
    points = [(index, seconds / unit_seconds) for index, (_day, seconds) in enumerate(samples)]
    tick_indexes = 0, len(samples) // 2, len(samples) - 1
    labels = {
        float(index): date_format(samples[index].day, "SHORT_DATE_FORMAT") for index in tick_indexes
    }
    return build_chart(title, "", {"": points}, has_markers=False, x_tick_labels=labels)
