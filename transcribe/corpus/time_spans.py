"""Arithmetic on the time spans of adjacent segments."""

from collections.abc import Iterable, Sequence

from timedtext.records import Word

TimeSpan = tuple[float, float]


def trim_span(span: TimeSpan, words: Sequence[Word], other_words: Sequence[Word]) -> TimeSpan:
    """Shrink the `span` of a segment with `words`, so that it excludes adjacent `other_words`."""
    start, end = span
    if other_words and words[-1].end <= other_words[0].start:
        end = min(end, other_words[0].start)
    elif other_words and other_words[-1].end <= words[0].start:
        start = max(start, other_words[-1].end)
    return start, end


def subtract_spans(span: TimeSpan, other_spans: Iterable[TimeSpan]) -> list[TimeSpan]:
    """Return the parts of `span` that none of `other_spans` overlaps, in time order."""
    parts, (start, end) = [], span
    for other_start, other_end in sorted(other_spans):
        parts.append((start, min(other_start, end)))
        start = max(start, other_end)
    return [(low, high) for low, high in (*parts, (start, end)) if low < high]


def assign_to_spans(
    times: Sequence[float], fixed_indexes: Sequence[int | None], spans: Sequence[TimeSpan]
) -> list[int]:
    """Return an index into `spans` for each of the consecutive words at `times`.

    A word without a fixed index gets the nearest span that keeps it between its neighbors.
    """
    max_indexes, max_index = [], len(spans) - 1
    for index in reversed(fixed_indexes):
        max_index = max_index if index is None else index
        max_indexes.append(max_index)
    indexes, min_index = [], 0
    for time, index, max_index in zip(times, fixed_indexes, reversed(max_indexes), strict=True):
        if index is None:
            candidates = range(min_index, max(min_index, max_index) + 1)
            distances = {
                item: max(spans[item][0] - time, time - spans[item][1]) for item in candidates
            }
            index = min(distances, key=distances.__getitem__)
        indexes.append(min_index := index)
    return indexes
