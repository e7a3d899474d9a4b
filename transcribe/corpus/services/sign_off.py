"""Revoking a recording's sign-off when its transcript changes."""

from django.utils import timezone

from transcribe.accounts.models import User
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording

# These change no word and no speaker that the reviewer signed off, apart from hiding them.
SIGN_OFF_PRESERVING_KINDS = {
    Change.Kind.ALIGNMENT,
    Change.Kind.CONFIRMATION,
    Change.Kind.RESTRICTION,
    Change.Kind.RETIMING,
}


def revoke_sign_off(recording: Recording, kind: str, author: User | None) -> list[str]:
    """Return a signed-off `recording` to complete, unless `author` is the one who signed it off.

    The caller holds the row lock, and saves the fields whose names are returned.
    """
    if (
        recording.status != Recording.Status.SIGNED_OFF
        or kind in SIGN_OFF_PRESERVING_KINDS
        or (author and author.pk == recording.status_changed_by_id)
    ):
        return []
    recording.status = Recording.Status.COMPLETE
    recording.status_changed, recording.status_changed_by = timezone.now(), None
    return ["status", "status_changed", "status_changed_by"]
