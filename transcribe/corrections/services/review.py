"""Actions on an edit after its verdict: dispute, dismiss, approve and decline."""

from dataclasses import replace

from timedtext.records import Check, Origin
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.trust import FLAGGED_CHECKS
from transcribe.corrections.models import Edit
from transcribe.corrections.problems import EditProblemKind
from transcribe.corrections.selectors.anchoring import Conflict, find_anchor
from transcribe.corrections.selectors.review_queue import list_review_segments
from transcribe.corrections.services.learning import record_heard_words
from transcribe.corrections.services.queueing import requeue_edits
from transcribe.corrections.services.revert import RevertResult, revert_change
from transcribe.dictionary.models import Entry
from transcribe.dictionary.services import confirm_entry

DISPUTABLE_STATES = (Edit.State.REJECTED, Edit.State.FAILED, Edit.State.DISPUTED)


def dispute_edit(edit: Edit) -> None:
    """Add a rejected or failed edit to the review queue, at its author's request."""
    disputable_edit = Edit.objects.filter(pk=edit.pk, state__in=DISPUTABLE_STATES)
    if not disputable_edit.update(state=Edit.State.DISPUTED, in_review=True, dismissed=False):
        raise ServiceError("Only a rejected edit can be sent to a reviewer.")


def dismiss_edit(edit: Edit) -> None:
    """Remove `edit` from its author's open edits, unless it is pending or applied."""
    unapplied_edit = Edit.objects.filter(pk=edit.pk, change=None).exclude(state=Edit.State.PENDING)
    unapplied_edit.update(dismissed=True, in_review=False)


def approve_edit(edit: Edit, reviewer: User) -> None:
    """Confirm a flagged edit and its private dictionary entries, or overturn a rejection."""
    if edit.author_id == reviewer.pk:
        raise ServiceError("Someone else has to confirm your own edit.")
    if edit.state == Edit.State.DISPUTED:
        _overturn_rejection(edit, reviewer)
        return
    with open_change_writer(edit.recording_id):
        _claim_review_item(edit, reviewer)
        _clear_flags(edit, reviewer)
        private_entries = Entry.objects.filter(choices__edit=edit, state=Entry.State.PRIVATE)
        for entry in private_entries.distinct():
            confirm_entry(entry, reviewer)


def decline_edit(edit: Edit, reviewer: User) -> RevertResult | None:
    """Undo a flagged edit, make flagged imported words automatic, or uphold a rejection."""
    # Lock the recording before the edit's row, in the same order as the edit worker.
    with open_change_writer(edit.recording_id):
        _claim_review_item(edit, reviewer)
        if edit.change:
            return revert_change(edit.change, reviewer, allow_repeat=True)
        if edit.is_imported:
            _demote_imported_words(edit, reviewer)
        else:
            Edit.objects.filter(pk=edit.pk).update(state=Edit.State.REJECTED)
    return None


def approve_edits_using_entry(entry: Entry, reviewer: User) -> None:
    """Approve the edits that were flagged for using `entry`, if all their entries are now shared.

    The receiver of `entry_confirmed` calls this inside the transaction that shares `entry`.
    """
    flagged_edits = Edit.objects.filter(
        in_review=True,
        problem__kind=EditProblemKind.UNCONFIRMED_PRONUNCIATION.value,
        choices__entry=entry,
    )
    for edit in flagged_edits.exclude(author=reviewer).distinct():
        if not edit.choices.exclude(entry__state=Entry.State.SHARED).exists():
            _claim_review_item(edit, reviewer)
            _clear_flags(edit, reviewer)


def _claim_review_item(edit: Edit, reviewer: User) -> None:
    """Remove `edit` from the queue with a conditional update, so that only one reviewer wins."""
    queued_item = Edit.review_items.filter(pk=edit.pk, in_review=True)
    if not queued_item.update(in_review=False, reviewer=reviewer):
        raise ServiceError("This edit has already been dealt with.")


def _overturn_rejection(edit: Edit, reviewer: User) -> None:
    """Queue a disputed edit to be applied. If it now conflicts, return it to its author."""
    edit_row = Edit.objects.filter(pk=edit.pk)
    with open_change_writer(edit.recording_id):
        _claim_review_item(edit, reviewer)
        anchor = find_anchor(edit)
        if not isinstance(anchor, Conflict):
            edit_row.update(state=Edit.State.PENDING, overturned=True, attempts=0)
            requeue_edits(edit_row)
            return
        edit_row.update(state=Edit.State.CONFLICT, current_text=anchor.current_text)
    # Raised outside the transaction, so that the conflict is committed.
    raise ServiceError(
        "The edit was not applied, because its words have changed since. "
        "It has gone back to its author."
    )


def _demote_imported_words(item: Edit, reviewer: User) -> None:
    """Make the flagged words automatic, with confidence 0. There is no earlier text to restore."""
    with open_change_writer(item.recording_id) as writer:
        segment = Segment.objects.get(pk=item.segment_id or 0)
        words = [
            replace(word, origin=Origin.MACHINE, check=Check.UNCHECKED, confidence=0.0)
            if word.check in FLAGGED_CHECKS and not word.edit
            else word
            for word in segment.words
        ]
        writer.update_segment(segment, words)
        writer.commit(Change.Kind.EDIT, reviewer)


def _clear_flags(edit: Edit, reviewer: User) -> None:
    """Log a confirmation of the edit's flagged words, and record their pronunciations."""
    with open_change_writer(edit.recording_id) as writer:
        # Loaded again under the lock, because a split may have moved its words.
        segments = list_review_segments(Edit.review_items.get(pk=edit.pk))
        if not (segments := [segment for segment in segments if not segment.removed]):
            return
        for segment in segments:
            new_words = [
                replace(word, check=Check.ACCEPTED if word.manual else Check.UNCHECKED)
                if word.edit == edit.word_edit_id and word.check in FLAGGED_CHECKS
                else word
                for word in segment.words
            ]
            writer.update_segment(segment, new_words)
        writer.commit(Change.Kind.CONFIRMATION, reviewer)
    words = [word for segment in segments for word in segment.words]
    recorded_starts = set(edit.choices.values_list("start", flat=True))
    edit_words = [word for word in words if word.edit == edit.pk and word.manual]
    record_heard_words(edit, [word for word in edit_words if word.start not in recorded_starts])
