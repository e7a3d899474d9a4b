"""Fit restored words, whose times may be stale, between the words around them."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from math import inf

from aligner.alignment.time_adjustment import clamp_words_after, clamp_words_before
from transcribe.corpus.word_rows import WordRow, compute_row_midpoint, pack_words, unpack_words

# Neighbors shrink only if the gap between them is below this fraction of the restored duration.
MIN_GAP_FRACTION = 0.5
# Enough neighbors to absorb a shift, since each can shrink to 10 ms.
MAX_SHIFTED_WORD_COUNT = 50


def fit_word_times(rows: Sequence[WordRow], restored_ids: set[int]) -> list[WordRow]:
    """Return `rows` in the same order, with no word of `restored_ids` overlapping another."""
    fitted_rows, stop = list(rows), 0
    for is_restored, group in groupby(rows, lambda row: row.id in restored_ids):
        start, stop = stop, stop + len(list(group))
        if is_restored and _has_overlap(fitted_rows[max(start - 1, 0) : stop + 1]):
            window_start, window_stop = (
                max(start - MAX_SHIFTED_WORD_COUNT, 0),
                stop + MAX_SHIFTED_WORD_COUNT,
            )
            fitted_rows[window_start:window_stop] = _fit_between_neighbors(
                fitted_rows[window_start:start],
                fitted_rows[start:stop],
                fitted_rows[stop:window_stop],
            )
    return fitted_rows


def _has_overlap(rows: Sequence[WordRow]) -> bool:
    return any(left.end > right.start for left, right in pairwise(rows))


def _fit_between_neighbors(
    left: list[WordRow], restored: list[WordRow], right: list[WordRow]
) -> list[WordRow]:
    """Return all three lists joined, with `restored` moved between the other two."""
    min_start = left[-1].end if left else 0.0
    max_end = right[0].start if right else inf
    if max_end - min_start < MIN_GAP_FRACTION * sum(row.end - row.start for row in restored):
        min_start = compute_row_midpoint(left[-1]) if left else min_start
        max_end = compute_row_midpoint(right[0]) if right else max_end
    # The last pass keeps times non-negative where the words cannot fit before `max_end`.
    restored = pack_words(
        clamp_words_after(
            clamp_words_before(clamp_words_after(unpack_words(restored), min_start), max_end),
            min_start,
        )
    )
    if _has_overlap([*left[-1:], restored[0]]):
        left = pack_words(clamp_words_before(unpack_words(left), restored[0].start))
    if _has_overlap([restored[-1], *right[:1]]):
        right = pack_words(clamp_words_after(unpack_words(right), restored[-1].end))
    return [*left, *restored, *right]
