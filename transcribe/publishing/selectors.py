"""Which statuses a role may set, and who can see a recording."""

from django.db.models import Count, QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from transcribe.accounts.models import Role
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.visibility import get_public_recordings

# The role that may set each status, or change it to another.
REQUIRED_ROLES: dict[str, Role] = {
    Recording.Status.IN_PROGRESS: Role.VOLUNTEER,
    Recording.Status.COMPLETE: Role.VOLUNTEER,
    Recording.Status.SIGNED_OFF: Role.REVIEWER,
    Recording.Status.PUBLISHED: Role.ADMIN,
}


def list_settable_statuses(recording: Recording, role: int) -> list[str]:
    """Return the statuses that a member with `role` may give `recording`."""
    if role < REQUIRED_ROLES[recording.status] or (recording.locked and role < Role.REVIEWER):
        return []
    return [status for status, required_role in REQUIRED_ROLES.items() if role >= required_role]


def count_by_status(recordings: QuerySet[Recording]) -> dict[str, int]:
    return dict(recordings.order_by().values_list("status").annotate(Count("pk")))


def describe_audience(recording: Recording) -> str:
    """Return a translated sentence that says who can see `recording` now."""
    collection: Collection = recording.collection
    is_published = recording.status == Recording.Status.PUBLISHED
    if recording.withdrawn:
        return _("Only admins can see this recording, because it is withdrawn.")
    if collection.visibility == Visibility.PRIVATE:
        return _("Only members can see this recording, because the collection is private.")
    if recording.embargo_until and recording.is_embargoed and is_published:
        date = date_format(recording.embargo_until)
        return _("Only members can see this recording until %(date)s. Then anyone can.") % {
            "date": date
        }
    if not get_public_recordings(collection).filter(pk=recording.pk).exists():
        return _("Only members can see this recording.")
    if is_published:
        return _("Anyone can read and hear this recording.")
    if collection.visibility == Visibility.ACCOUNTS:
        return _("Anyone with an account can see this recording, since it is open for correction.")
    return _("Anyone can see this recording, since it is open for correction.")
