"""Functions of any object that has a start and an end in seconds."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Protocol


class Span(Protocol):
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


def get_midpoint(span: Span) -> float:
    return (span.start + span.end) / 2


def select_within[Item: Span](span: Span, items: Sequence[Item]) -> Sequence[Item]:
    """Return the `items` whose midpoint lies in `span`. They must be sorted by time."""
    first, stop = (bisect_left(items, time, key=get_midpoint) for time in (span.start, span.end))
    return items[first:stop]


def compute_overlap_seconds(first: Span, second: Span) -> float:
    """Return the duration of the intersection, which is negative if there is a gap."""
    return min(first.end, second.end) - max(first.start, second.start)


def sum_durations(spans: Iterable[Span]) -> float:
    return sum(span.end - span.start for span in spans)
