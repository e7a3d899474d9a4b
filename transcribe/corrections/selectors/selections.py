"""Selections: the words that a request names, located in the version that its author saw."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from transcribe.accounts.models import User
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.history import SegmentTransition, get_segment_transitions
from transcribe.corpus.word_rows import WordRow, get_word_ids
from transcribe.corrections.selectors.range_tracking import RangeTracker, SegmentRange


class Selection(NamedTuple):
    base_revision: int
    # Consecutive words. If there are none, the selection is the gap between the next two fields.
    word_ids: Sequence[int]
    left_id: int | None = None
    right_id: int | None = None


class SelectedPart(NamedTuple):
    """The selected words of one segment."""

    segment: Segment
    # The first version of the segment, since the base revision, that has the words.
    segment_rows: list[WordRow]
    word_range: range
    # The changes after that version.
    transitions: Sequence[SegmentTransition]

    @property
    def rows(self) -> list[WordRow]:
        return self.segment_rows[self.word_range.start : self.word_range.stop]

    def was_changed_by_other(self, author: User) -> bool:
        """Return whether a change by anyone but `author` has removed a selected word."""
        word_ids = set(get_word_ids(self.rows))
        return any(
            word_ids.intersection(get_word_ids(item.before)).difference(get_word_ids(item.after))
            for item in self.transitions
            if item.change.author_id != author.pk
        )


def find_word_range(selection: Selection, rows: list[WordRow]) -> range | None:
    """Return the range of the selection in `rows`, or None if it is not intact there."""
    word_ids = get_word_ids(rows)
    if selection.word_ids:
        if selection.word_ids[0] not in word_ids:
            return None
        start = word_ids.index(selection.word_ids[0])
        stop = start + len(selection.word_ids)
        return range(start, stop) if word_ids[start:stop] == selection.word_ids else None
    gaps = list(zip([None, *word_ids], [*word_ids, None], strict=True))
    gap = (selection.left_id, selection.right_id)
    return range(gaps.index(gap), gaps.index(gap)) if gap in gaps else None


def locate_selection(
    selection: Selection, segments: Sequence[Segment]
) -> list[SelectedPart] | None:
    """Return one part per segment, or None if the words are not consecutive in `segments`."""
    parts: list[SelectedPart] = []
    for segment in segments:
        is_last = len(parts) == len(segments) - 1
        part = _locate_part(selection, segment, is_last)
        if part is None or (parts and part.word_range.start):
            return None
        if len(segments) > 1 and not part.word_range:
            return None
        parts.append(part)
        selection = selection._replace(word_ids=selection.word_ids[len(part.word_range) :])
    return parts


def track_parts(tracker: RangeTracker, parts: Sequence[SelectedPart]) -> Iterator[SegmentRange]:
    for part in parts:
        yield from tracker.track_range(part.segment, part.transitions, part.word_range)


def _locate_part(selection: Selection, segment: Segment, is_last: bool) -> SelectedPart | None:
    """Unless `is_last`, the part is the prefix of the selection that ends with the segment."""
    transitions = get_segment_transitions(segment, selection.base_revision)
    for index, rows in enumerate((*(item.before for item in transitions), segment.rows)):
        word_ids = selection.word_ids
        if not is_last:
            if not rows or rows[-1].id not in word_ids:
                continue
            word_ids = word_ids[: word_ids.index(rows[-1].id) + 1]
        if (word_range := find_word_range(selection._replace(word_ids=word_ids), rows)) is not None:
            return SelectedPart(segment, rows, word_range, transitions[index:])
    return None
