"""Lookup of the spans that overlap a time range."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

from timedtext.spans import Span, compute_overlap_seconds


class SpanIndex[Item: Span]:
    """Indexes spans that may overlap each other. `items` has them sorted by start."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.items = sorted(items, key=lambda item: item.start)
        self._starts = [item.start for item in self.items]
        self._max_ends = list(accumulate((item.end for item in self.items), max))

    def iter_overlapping_indexes(self, span: Span) -> Iterator[int]:
        """Yield the indexes of the items that overlap `span` or contain it, last item first."""
        index = bisect_left(self._starts, span.end) - 1
        while index >= 0 and self._max_ends[index] > span.start:
            if self.items[index].end > span.start:
                yield index
            index -= 1

    def find_overlapping(self, span: Span) -> list[Item]:
        return [self.items[index] for index in self.iter_overlapping_indexes(span)][::-1]

    def find_best_index(self, span: Span) -> int | None:
        """Return the index of the item that overlaps `span` most, or None if no item does."""
        return max(
            self.iter_overlapping_indexes(span),
            key=lambda index: compute_overlap_seconds(self.items[index], span),
            default=None,
        )

    def find_nearest_index(self, span: Span) -> int:
        """As `find_best_index`, but fall back to the preceding item, or else to the first."""
        index = self.find_best_index(span)
        return max(bisect_left(self._starts, span.end) - 1, 0) if index is None else index


def compute_overlap_ratio(first: Span, second: Span) -> float:
    """Return the duration of the intersection divided by that of the union, from 0 to 1."""
    union_seconds = max(first.end, second.end) - min(first.start, second.start)
    return max(compute_overlap_seconds(first, second), 0) / union_seconds if union_seconds else 1.0
