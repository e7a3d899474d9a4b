"""Changing the status and the embargo of recordings."""

import datetime
from collections.abc import Iterable
from typing import TypedDict

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from transcribe.accounts.models import Role, User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.roles import get_collection_access
from transcribe.publishing.selectors import list_settable_statuses
from transcribe.suggestions.services.queries import delete_collection_queries
from transcribe.team.services.claims import release_all_claims

MAX_RECORDING_COUNT = 10_000


class PublicationChanges(TypedDict, total=False):
    """The values to set. A missing key leaves its field unchanged."""

    status: str
    embargo_until: datetime.date | None


@transaction.atomic
def update_publication(
    collection: Collection, recording_ids: Iterable[int], changes: PublicationChanges, user: User
) -> int:
    """Apply `changes` to all of the recordings or to none, and return how many changed.

    Raise `PermissionDenied` if the role of `user` does not allow one of the changes.
    """
    requested_ids = set(recording_ids)
    if len(requested_ids) > MAX_RECORDING_COUNT:
        raise ServiceError("Choose at most %(limit)d recordings.", limit=MAX_RECORDING_COUNT)
    access = get_collection_access(collection, user)
    role = access.role if access.is_member else Role.LISTENER
    if "embargo_until" in changes and role < Role.ADMIN:
        raise PermissionDenied(_("Only an admin can change an embargo."))
    locked_rows = collection.recordings.select_for_update(no_key=True).order_by("pk")
    recordings = list(locked_rows.filter(pk__in=requested_ids))
    if missing_ids := requested_ids - {recording.pk for recording in recordings}:
        raise ServiceError("The collection has no recording %(id)d.", id=min(missing_ids))
    changed_count = sum(_apply_changes(recording, changes, user, role) for recording in recordings)
    if changed_count:
        delete_collection_queries(collection.pk)
    return changed_count


def _apply_changes(
    recording: Recording, changes: PublicationChanges, user: User, role: int
) -> bool:
    """Return whether `recording` has changed."""
    update_fields = []
    if (status := changes.get("status", recording.status)) != recording.status:
        if status not in list_settable_statuses(recording, role):
            raise PermissionDenied(
                _("Your role cannot change “%(title)s” from “%(old)s” to “%(new)s”.")
                % {
                    "title": recording.title,
                    "old": recording.get_status_display(),
                    "new": Recording.Status(status).label,
                }
            )
        recording.status = status
        recording.status_changed, recording.status_changed_by = timezone.now(), user
        update_fields += ["status", "status_changed", "status_changed_by"]
        if status == Recording.Status.SIGNED_OFF:
            release_all_claims(recording)
    if (date := changes.get("embargo_until", recording.embargo_until)) != recording.embargo_until:
        recording.embargo_until = date
        update_fields.append("embargo_until")
    recording.save(update_fields=update_fields)
    return bool(update_fields)
