"""Undo one change or all of a user's changes, and lock a recording."""

from dataclasses import replace

from django.utils import timezone

from transcribe.accounts.models import User
from transcribe.chapters.services import revert_user_chapters
from transcribe.comments.selectors import get_comments_by
from transcribe.comments.services import delete_comments
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corrections.models import Edit, Operation
from transcribe.corrections.services.operations import fail_operation
from transcribe.corrections.services.undo import UndoSummary, undo_changes
from transcribe.members.services.roles import require_higher_rank, set_blocked
from transcribe.moderation.selectors.contributions import get_unapplied_edits, get_undoable_changes
from transcribe.tiers.services.undo import revert_user_annotations


def undo_single_change(change: Change, user: User | None) -> UndoSummary:
    summary = undo_changes(Change.objects.filter(pk=change.pk), user)
    if not summary.change_count and summary.skipped_passages:
        raise ServiceError(
            "This sentence has been split, joined, moved or given a speaker since. Undo that first."
        )
    if not summary.change_count:
        raise ServiceError("This has already been undone, or is not a person's change.")
    return summary


def undo_user_changes(
    author: User, collection: Collection, reviewer: User, block: bool = False
) -> UndoSummary:
    """Reject the author's open edits in `collection`, and undo all their changes there."""
    require_higher_rank(reviewer, author, collection)
    if block:
        set_blocked(collection, author, True, reviewer)
    # Reject them first, so that none is applied while the undo runs.
    get_unapplied_edits(author, collection).update(
        state=Edit.State.REJECTED,
        reviewer=reviewer,
        in_review=False,
        dismissed=True,
        settled=timezone.now(),
    )
    for operation in author.operations.filter(
        recording__collection=collection, state=Operation.State.PENDING
    ):
        fail_operation(operation, ServiceError("A reviewer has undone your changes."))
    annotation_count = revert_user_annotations(author, collection, reviewer)
    chapter_count = revert_user_chapters(author, collection, reviewer)
    delete_comments(get_comments_by(author, collection))
    summary = undo_changes(get_undoable_changes(author, collection), reviewer)
    return replace(summary, change_count=summary.change_count + annotation_count + chapter_count)


def set_recording_locked(recording: Recording, is_locked: bool) -> None:
    Recording.objects.filter(pk=recording.pk).update(locked=is_locked)
