"""Queries for the review queue."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.word_rows import WordRow, is_flagged
from transcribe.corrections.models import Edit

REVIEW_STATES = (Edit.State.FLAGGED.value, Edit.State.DISPUTED.value)


def get_review_queue(collection: Collection, state: str = "") -> QuerySet[Edit]:
    """Return the items that await review. A `state` outside REVIEW_STATES does not filter."""
    items = Edit.review_items.filter(recording__collection=collection, in_review=True)
    if state in REVIEW_STATES:
        items = items.filter(state=state)
    # Disputed edits first: their authors are waiting, and their text is not in the transcript.
    # Imported text last, since one import can add thousands of items.
    items = items.order_by("is_imported", "state", "pk")
    return items.select_related("author", "recording", "segment")


def list_review_segments(edit: Edit) -> list[Segment]:
    """Return the segments that can have flagged words of `edit`, in time order."""
    segments = [edit.segment] if edit.segment else []
    if other_ids := _get_review_segment_ids(edit) - {edit.segment_id}:
        segments += Segment.objects.filter(pk__in=other_ids)
    return sorted(segments, key=lambda segment: segment.start)


def get_flagged_rows(edit: Edit) -> list[WordRow]:
    """Return the words that currently await a decision on `edit`."""
    return _filter_flagged_rows(edit, list_review_segments(edit))


def list_unflagged_edit_ids(edits: Sequence[Edit]) -> list[int]:
    """Return the ids of those `edits` for which `get_flagged_rows` is empty, in one query."""
    segments = Segment.objects.in_bulk(set().union(*map(_get_review_segment_ids, edits)))
    return [
        edit.pk
        for edit in edits
        if not _filter_flagged_rows(edit, (segments[pk] for pk in _get_review_segment_ids(edit)))
    ]


def _get_review_segment_ids(edit: Edit) -> set[int]:
    return {*edit.segment_ids, *edit.moved_segment_ids}


def _filter_flagged_rows(edit: Edit, segments: Iterable[Segment]) -> list[WordRow]:
    rows = (row for segment in segments for row in segment.rows)
    return [row for row in rows if is_flagged(row) and row.edit == edit.word_edit_id]
