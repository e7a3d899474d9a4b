"""Select rows by their overlap with restricted spans."""

from functools import reduce
from operator import or_

from django.db.models import Q

from audio.redaction import TimeSpans

# An earlier version of a word may have times that are this far from its audio.
MAX_TIMING_ERROR_SECONDS = 1.0


def build_overlap_filter(spans: TimeSpans, margin_seconds: float = 0) -> Q:
    """Match rows whose `start` and `end` lie within `margin_seconds` of a span.

    `spans` must not be empty.
    """
    return reduce(
        or_,
        (Q(start__lt=end + margin_seconds, end__gt=start - margin_seconds) for start, end in spans),
    )
