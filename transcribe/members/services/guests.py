from django.db import transaction

from transcribe.accounts.models import User
from transcribe.chapters.services import transfer_chapters
from transcribe.drafts.services.drafts import transfer_drafts


@transaction.atomic
def transfer_guest_data(guest: User, user: User) -> None:
    """Move the contributions, drafts, bookmarks and blocks of `guest` to `user`."""
    transfer_drafts(guest, user)
    guest.edits.update(author=user)
    guest.changes.update(author=user)
    guest.annotation_revisions.update(author=user)
    guest.comments.update(author=user)
    transfer_chapters(guest, user)
    guest.checked_times.update(author=user)
    guest.entries.update(taught_by=user)
    user.bookmarks.filter(recording__in=guest.bookmarks.values("recording")).delete()
    guest.bookmarks.update(user=user)
    # A guest's only memberships are blocks. A blocked guest's row stays, to keep its IP hash.
    for block in (blocks := guest.memberships.all()):
        user.memberships.create(collection_id=block.collection_id, role=block.role, blocked=True)
    if not blocks:
        guest.delete()
