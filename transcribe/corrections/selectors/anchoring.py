"""Anchoring: locate an edit's words in the current transcript, or detect a conflict."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from transcribe.corpus.selectors.history import get_segment_transitions
from transcribe.corpus.selectors.segments import list_segments_by_id
from transcribe.corpus.word_rows import join_row_text
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.range_tracking import (
    RangeTracker,
    SegmentRange,
    merge_segment_ranges,
)
from transcribe.corrections.selectors.selections import (
    Selection,
    find_word_range,
    locate_selection,
    track_parts,
)

# Time spans that overlap by less than this count as adjacent.
OVERLAP_TOLERANCE_SECONDS = 0.25


@dataclass(frozen=True)
class Anchor:
    # In text order. Empty if the edit creates a segment.
    parts: Sequence[SegmentRange]


@dataclass(frozen=True)
class Conflict:
    """Another change has modified the edit's words, or filled its gap."""

    current_text: str


def get_edit_selection(edit: Edit) -> Selection:
    return Selection(edit.base_revision, edit.word_ids, edit.left_id, edit.right_id)


def find_anchor(edit: Edit) -> Anchor | Conflict:
    """Map the edit's words through every change since its base revision."""
    predecessors = _list_predecessors(edit)
    segment_ids = (
        edit.segment_ids or [item.segment_id for item in predecessors if item.segment_id][:1]
    )
    if not segment_ids:
        return _anchor_new_segment(edit)
    segments, selection = list_segments_by_id(segment_ids), get_edit_selection(edit)
    tracker = RangeTracker({predecessor.change_id for predecessor in predecessors})
    selected_parts = locate_selection(selection, segments)
    parts = list(track_parts(tracker, selected_parts or []))
    if parts and not edit.word_ids:
        parts += _track_created_segments(tracker, predecessors, segment_ids)
    parts, is_contiguous = _merge_parts(parts)
    # An undo or a lifted restriction may have restored exactly the words that the edit names.
    if tracker.has_conflict and not predecessors and len(parts) == 1:
        segment = parts[0].segment
        if restored := find_word_range(selection, segment.rows):
            return Anchor([SegmentRange(segment, restored)])
    is_removed = all(segment.removed for segment in [part.segment for part in parts] or segments)
    if is_removed and isinstance(replacement := _anchor_new_segment(edit), Conflict):
        return replacement
    if not parts:
        return Conflict(join_row_text([row for segment in segments for row in segment.rows]))
    if tracker.has_conflict or not is_contiguous:
        return Conflict(join_row_text([row for part in parts for row in part.rows]))
    return Anchor(parts)


def _list_predecessors(edit: Edit) -> list[Edit]:
    """Return the chain of edits that `edit` builds on, newest first."""
    predecessors = []
    while edit.builds_on:
        edit = edit.builds_on
        predecessors.append(edit)
    return predecessors


def _track_created_segments(
    tracker: RangeTracker, predecessors: Sequence[Edit], named_ids: Sequence[int]
) -> Iterator[SegmentRange]:
    """Yield the further sentences into which the oldest applied predecessor's text was split."""
    first = next((item for item in reversed(predecessors) if item.change), None)
    if first and first.change and not first.word_ids and first.segment_id in named_ids:
        for segment in list_segments_by_id(first.next_segment_ids):
            creation, *transitions = get_segment_transitions(segment, first.change.revision - 1)
            yield from tracker.track_range(segment, transitions, range(len(creation.after)))


def _merge_parts(parts: Iterable[SegmentRange]) -> tuple[list[SegmentRange], bool]:
    """Return one part per segment, and whether no other word lies between any two parts."""
    all_parts: list[SegmentRange] = []
    is_contiguous = True
    for part in parts:
        is_contiguous &= all(
            part.word_range.start <= other.word_range.stop
            for other in all_parts
            if other.segment.pk == part.segment.pk
        )
        all_parts = merge_segment_ranges([*all_parts, part])
    live_parts = [part for part in all_parts if not part.segment.removed] or all_parts[:1]
    return live_parts, is_contiguous and all(
        left.word_range.stop == len(left.segment.rows) and not right.word_range.start
        for left, right in pairwise(live_parts)
    )


def _anchor_new_segment(edit: Edit) -> Anchor | Conflict:
    """Return a conflict if the edit's time span already has words."""
    # For a short span, the tolerance must not exclude a segment that contains its center.
    tolerance = min(OVERLAP_TOLERANCE_SECONDS, (edit.end - edit.start) / 2)
    segments = edit.recording.segments.filter(
        removed=False, start__lt=edit.end - tolerance, end__gt=edit.start + tolerance
    )
    if edit.speaker_id:
        # Missing speech may overlap another speaker's segment, if the author has seen that segment.
        other_speakers = segments.filter(speaker__isnull=False).exclude(speaker=edit.speaker_id)
        segments = segments.exclude(pk__in=other_speakers.filter(revision__lte=edit.base_revision))
    rows = [row for segment in segments.order_by("start") for row in segment.rows]
    return Conflict(join_row_text(rows)) if rows else Anchor([])
