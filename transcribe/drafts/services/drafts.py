"""Save, transfer and erase drafts."""

from django.db import transaction

from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.recordings import get_recording_for_update
from transcribe.corpus.word_rows import REDACTED_TEXT
from transcribe.corrections.models import Vault
from transcribe.drafts.models import Draft
from transcribe.drafts.services.redaction import (
    is_draft_restricted,
    purge_from_vault,
    redact_drafts,
)

# Both limits are per author, across all recordings.
MAX_DRAFT_COUNT = 500
MAX_TOMBSTONE_COUNT = 10_000


@transaction.atomic
def save_draft(draft: Draft) -> Draft:
    """Store the unsaved `draft` unless it is outdated, and return the row stored for its key."""
    # The lock orders this write against restrictions and against other writes of the same key.
    recording = get_recording_for_update(draft.recording_id)
    assert recording
    stored_draft = _find_draft(draft.author, draft)
    if stored_draft and not draft.supersedes(stored_draft):
        return stored_draft
    if not draft.is_deleted and (stored_draft is None or stored_draft.is_deleted):
        _check_draft_count(draft.author)
    if stored_draft:
        purge_from_vault(stored_draft)
        draft.pk = stored_draft.pk
    draft.save()
    if draft.is_deleted:
        _prune_tombstones(draft.author)
    elif is_draft_restricted(recording, draft):
        vault, _created = Vault.objects.get_or_create(recording=recording)
        redact_drafts(recording, vault, [draft])
        vault.save(update_fields=["changed"])
        draft.refresh_from_db()
    return draft


@transaction.atomic
def transfer_drafts(guest: User, user: User) -> None:
    """Make `user` the author of the drafts of `guest`. Of two rows for a key, the newer stays."""
    _lock_recordings(guest)
    for draft in guest.drafts.filter(key__in=user.drafts.values("key")):
        if duplicate := _find_draft(user, draft):
            _erase_draft(duplicate if draft.supersedes(duplicate) else draft)
    guest.drafts.update(author=user)


@transaction.atomic
def erase_drafts(author: User) -> None:
    """Erase every draft and tombstone of `author`, including the copies in vaults."""
    _lock_recordings(author)
    for draft in author.drafts.filter(editor_state=REDACTED_TEXT):
        purge_from_vault(draft)
    author.drafts.all().delete()


def _find_draft(author: User, draft: Draft) -> Draft | None:
    return author.drafts.filter(recording=draft.recording_id, key=draft.key).first()


def _erase_draft(draft: Draft) -> None:
    purge_from_vault(draft)
    draft.delete()


def _lock_recordings(author: User) -> None:
    recordings = Recording.objects.filter(pk__in=author.drafts.values("recording"))
    list(recordings.select_for_update(no_key=True).order_by("pk").values_list("pk"))


def _check_draft_count(author: User) -> None:
    if author.drafts.exclude(editor_state="").count() >= MAX_DRAFT_COUNT:
        raise ServiceError(
            "The server keeps %(limit)d unsaved sentences at most. Save or discard some.",
            limit=MAX_DRAFT_COUNT,
        )


def _prune_tombstones(author: User) -> None:
    tombstones = author.drafts.filter(editor_state="")
    tombstones.filter(pk__in=tombstones.order_by("-updated")[MAX_TOMBSTONE_COUNT:]).delete()
