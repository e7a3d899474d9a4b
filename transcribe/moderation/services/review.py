"""Decide an item of the review queue, and update the search index."""

from transcribe.accounts.models import User
from transcribe.corrections.models import Edit
from transcribe.corrections.services.review import approve_edit, decline_edit
from transcribe.corrections.services.undo import UndoSummary, summarize_reverts
from transcribe.search.services.indexing import index_recording


def approve_review_item(edit: Edit, reviewer: User) -> None:
    approve_edit(edit, reviewer)
    index_recording(edit.recording_id)


def decline_review_item(edit: Edit, reviewer: User) -> UndoSummary | None:
    """Return what was undone, or None for imported text and for a disputed edit."""
    result = decline_edit(edit, reviewer)
    index_recording(edit.recording_id)
    return summarize_reverts([result]) if result else None
