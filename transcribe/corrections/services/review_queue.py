"""Synchronize the review queue with the transcript: each flagged word is in exactly one item.

An item is the `Edit` that the word's `edit` column names. A segment's flagged words that name no
edit were imported, and share one `Edit` with `is_imported` set.
"""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

from transcribe.corpus.models.segment import Segment
from transcribe.corpus.word_rows import WordRow, is_flagged
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.review_queue import get_flagged_rows, list_unflagged_edit_ids

QUERY_BATCH_SIZE = 500


def update_review_queue(changed_segments: Sequence[tuple[Segment, list[WordRow]]]) -> None:
    """Update the queue for (saved segment, previous rows) pairs. No flags means no queries."""
    # By edit id: the segments in which it has gained its first flagged word.
    queued_segment_ids = defaultdict(set)
    dequeued_ids, flag_removed_ids = set(), set()
    imported_segments = []
    current_ids = {row.id for segment, _old_rows in changed_segments for row in segment.rows}
    for segment, old_rows in changed_segments:
        old_flags = {row.id: row.edit for row in old_rows if is_flagged(row)}
        old_ids = set(old_flags.values())
        new_ids = {row.edit for row in segment.rows if is_flagged(row)}
        for edit_id in new_ids - old_ids - {0}:
            queued_segment_ids[edit_id].add(segment.pk)
        dequeued_ids |= old_ids - new_ids
        flag_removed_ids |= old_ids - {old_flags[pk] for pk in old_flags.keys() & current_ids}
        if 0 in old_ids | new_ids:
            imported_segments.append(segment)
    queued_edits = list(Edit.objects.filter(pk__in=list(queued_segment_ids)))
    for edit in queued_edits:
        # The edit that is being applied gets its segments afterwards.
        moved_ids = (
            queued_segment_ids[edit.pk].difference(edit.segment_ids) if edit.change_id else ()
        )
        edit.moved_segment_ids = sorted({*edit.moved_segment_ids, *moved_ids})
        edit.in_review, edit.reviewer = True, None
    Edit.objects.bulk_update(
        queued_edits, ["moved_segment_ids", "in_review", "reviewer"], QUERY_BATCH_SIZE
    )
    reviewed_edits = [
        edit
        for edit in Edit.objects.filter(pk__in=dequeued_ids - {0}, in_review=True)
        # A deletion flags an adjacent word. Removing that word does not review the deletion.
        if edit.pk not in flag_removed_ids or edit.text.strip()
    ]
    if unflagged_ids := list_unflagged_edit_ids(reviewed_edits):
        Edit.objects.filter(pk__in=unflagged_ids).update(in_review=False)
    for segments in batched(imported_segments, QUERY_BATCH_SIZE, strict=False):
        _update_imported_items(segments)


def _update_imported_items(segments: Sequence[Segment]) -> None:
    existing_items = Edit.review_items.filter(is_imported=True, segment__in=segments)
    items = {item.segment_id: item for item in existing_items}
    new_items = []
    for segment in segments:
        item = items.get(segment.pk) or Edit(
            key=uuid.uuid4(),
            recording_id=segment.recording_id,
            base_revision=segment.revision,
            state=Edit.State.FLAGGED,
            is_imported=True,
        )
        item.segment = segment
        rows = get_flagged_rows(item)
        item.in_review = bool(rows)
        if rows:
            item.start, item.end, item.reviewer = rows[0].start, rows[-1].end, None
        if rows and not item.pk:
            new_items.append(item)
    Edit.review_items.bulk_create(new_items)
    Edit.review_items.bulk_update(items.values(), ["in_review", "start", "end", "reviewer"])
