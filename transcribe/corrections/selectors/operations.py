"""Locate the words of a structure operation in the current transcript, and report its status."""

from typing import Any

from timedtext.exceptions import Message
from transcribe.core.exceptions import ServiceError, translate_message
from transcribe.corpus.selectors.segments import list_segments_by_id
from transcribe.corpus.word_rows import compute_row_midpoint
from transcribe.corrections.models import Operation
from transcribe.corrections.selectors.range_tracking import (
    RangeTracker,
    SegmentRange,
    merge_segment_ranges,
)
from transcribe.corrections.selectors.selections import Selection, locate_selection, track_parts


def anchor_operation(operation: Operation) -> list[SegmentRange]:
    """Return the operation's words, with one part per segment. An edit to them is no conflict."""
    segments = list_segments_by_id(operation.segment_ids)
    if operation.word_ids:
        selection = Selection(operation.base_revision, operation.word_ids)
        if (selected_parts := locate_selection(selection, segments)) is None:
            raise ServiceError("Those words do not stand side by side in that segment.")
        tracker = RangeTracker()
        parts = list(track_parts(tracker, selected_parts))
        if tracker.has_conflict:
            rows = [row for part in selected_parts for row in part.rows]
            parts = [_narrow_to_span(part, rows[0].start, rows[-1].end) for part in parts]
    else:
        parts = [SegmentRange(segment, range(len(segment.rows))) for segment in segments]
    if not (parts := merge_segment_ranges(part for part in parts if not part.segment.removed)):
        raise ServiceError("That sentence has been removed meanwhile.")
    return parts


def build_operation_status(operation: Operation) -> dict[str, Any]:
    """Return the data that `OperationSerializer` documents."""
    return {
        "key": operation.key,
        "kind": operation.kind,
        "state": operation.state,
        "reason": translate_message(Message.from_json(operation.error)) if operation.error else "",
        "revision": operation.change.revision if operation.change else None,
    }


def _narrow_to_span(part: SegmentRange, start: float, end: float) -> SegmentRange:
    """Omit the words that an edit of a wider range added to `part`, outside `start` to `end`."""
    midpoints = list(map(compute_row_midpoint, part.rows))
    first = part.word_range.start + sum(midpoint < start for midpoint in midpoints)
    stop = part.word_range.stop - sum(midpoint > end for midpoint in midpoints)
    return SegmentRange(part.segment, range(first, max(first, stop)))
