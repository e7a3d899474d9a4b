"""Map a range of words through later changes, including those that move it to other segments.

A word range is a range of indexes into a segment's rows. An empty range denotes the gap before the
word at its `start`.
"""

from bisect import bisect
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from scoring.diff import Hunk
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.history import SegmentTransition, load_group_histories
from transcribe.corpus.word_rows import WordRow, compute_row_midpoint, get_word_ids


class SegmentRange(NamedTuple):
    segment: Segment
    word_range: range

    @property
    def rows(self) -> list[WordRow]:
        rows: list[WordRow] = self.segment.rows
        return rows[self.word_range.start : self.word_range.stop]


def merge_segment_ranges(parts: Iterable[SegmentRange]) -> list[SegmentRange]:
    """Return one part per segment, which covers all of that segment's ranges."""
    merged: dict[int, SegmentRange] = {}
    for segment, word_range in parts:
        previous = merged.get(segment.pk, SegmentRange(segment, word_range)).word_range
        union = range(min(previous.start, word_range.start), max(previous.stop, word_range.stop))
        merged[segment.pk] = SegmentRange(segment, union)
    return list(merged.values())


class RangeTracker:
    """A range grows to include the words that replace any of its own."""

    def __init__(self, own_change_ids: Container[int | None] = ()) -> None:
        # The changes that the range builds on. It also absorbs their adjacent words.
        self._own_change_ids = own_change_ids
        # Another change has modified the range's words, or filled its gap.
        self.has_conflict = False

    def track_range(
        self, segment: Segment, transitions: Sequence[SegmentTransition], word_range: range
    ) -> Iterator[SegmentRange]:
        """Yield the current parts of `word_range`, which refers to `transitions[0].before`."""
        for transition in transitions:
            if transition.patch.group_id:
                yield from self._track_regrouped_range(transition, word_range)
                return
            if _is_redraft(transition.change):
                word_range = _map_range_by_time(word_range, transition)
                continue
            # Right to left, so that a hunk does not shift the indexes of those still to be applied.
            for hunk in reversed(transition.hunks):
                if transition.change.pk in self._own_change_ids:
                    is_affected = _is_adjacent_or_overlapping(hunk, word_range)
                else:
                    is_affected = _is_overlapping(hunk, word_range)
                    self.has_conflict |= is_affected
                word_range = _map_range_through_hunk(word_range, hunk, is_affected)
        yield SegmentRange(segment, word_range)

    def _track_regrouped_range(
        self, transition: SegmentTransition, word_range: range
    ) -> Iterator[SegmentRange]:
        """A gap follows the word before it or, at the start of a segment, the word after it."""
        old_ids, start = get_word_ids(transition.before), word_range.start
        tracked_ids = set(old_ids[start : word_range.stop] or old_ids[max(start - 1, 0) :][:1])
        for segment, (regrouping, *transitions) in load_group_histories(transition.patch):
            indexes = [index for index, row in enumerate(regrouping.after) if row.id in tracked_ids]
            if indexes and word_range:
                yield from self.track_range(
                    segment, transitions, range(indexes[0], indexes[-1] + 1)
                )
            elif indexes:
                gap_index = indexes[0] + bool(start)
                yield from self.track_range(segment, transitions, range(gap_index, gap_index))
            elif not tracked_ids and segment.pk == transition.patch.segment_id:
                yield from self.track_range(segment, transitions, range(0))


def _is_redraft(change: Change) -> bool:
    """Return whether `change` is a redraft or the undo of one."""
    return (change.reverts or change).kind == Change.Kind.REDRAFT


def _map_range_by_time(word_range: range, transition: SegmentTransition) -> range:
    """Return the range of all new words that lie between the old range's two neighbors."""
    old_rows, new_ids = transition.before, get_word_ids(transition.after)
    midpoints = list(map(compute_row_midpoint, transition.after))
    start, stop = 0, len(new_ids)
    # A neighbor that survives the change is a more reliable boundary than its time.
    if word_range.start:
        left = old_rows[word_range.start - 1]
        start = new_ids.index(left.id) + 1 if left.id in new_ids else bisect(midpoints, left.end)
    if word_range.stop < len(old_rows):
        right = old_rows[word_range.stop]
        stop = new_ids.index(right.id) if right.id in new_ids else bisect(midpoints, right.start)
    return range(start, max(start, stop))


def _is_overlapping(hunk: Hunk, word_range: range) -> bool:
    """Return whether the two share a word, one lies inside the other, or both are the same gap."""
    if not word_range and not hunk.old:
        return word_range.start == hunk.old.start
    return hunk.old.start < word_range.stop and word_range.start < hunk.old.stop


def _is_adjacent_or_overlapping(hunk: Hunk, word_range: range) -> bool:
    return hunk.old.start <= word_range.stop and word_range.start <= hunk.old.stop


def _map_range_through_hunk(word_range: range, hunk: Hunk, is_affected: bool) -> range:
    """Return `word_range` after `hunk`. If `is_affected`, it grows to include the new words."""
    start, stop = word_range.start, word_range.stop
    length_change = len(hunk.new) - len(hunk.old)
    if is_affected:
        return range(min(start, hunk.old.start), max(stop, hunk.old.stop) + length_change)
    if hunk.old.stop <= start:
        return range(start + length_change, stop + length_change)
    return word_range
