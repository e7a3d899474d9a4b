"""Create and lift restrictions.

Restricted words are moved out of their tables into the vault, so no page, query or export has to
filter them.
"""

import datetime
import uuid
from collections.abc import Sequence
from contextlib import AbstractContextManager

from django.db import transaction
from django.utils import timezone

from audio.playback import PLAYBACK_SUFFIX
from audio.redaction import TimeSpans, redact_playback_copy
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.core.locks import hold_site_lock
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.storage import get_storage_prefix
from transcribe.corrections.models import Vault
from transcribe.corrections.services.vault import restore_all_rows
from transcribe.restrictions.models import Restriction
from transcribe.restrictions.services.dictionary import find_private_wordforms
from transcribe.restrictions.services.redaction import reapply_undos, redact_related_rows
from transcribe.restrictions.services.words import expand_span, partition_words
from transcribe.search.services.indexing import index_recording
from transcribe.training.services.scheduling import cancel_training, restart_self_training

MAX_RESTRICTION_COUNT = 200


def create_restriction(
    recording: Recording,
    span: tuple[float, float] | None,
    reason: str,
    admin: User | None,
    ends_on: datetime.date | None = None,
) -> Restriction:
    """Restrict `span`, extended to whole words, or withdraw the recording if `span` is None.

    If the resulting passage is already restricted, return that restriction, with the later of the
    two end dates.
    """
    _validate_end_date(ends_on)
    if not (recording.revision and recording.playback):
        raise ServiceError("This recording is still being imported.")
    start, end = span or (0, recording.duration + 1)
    if not 0 <= start < min(end, recording.duration):
        raise ServiceError("The passage must start before it ends, and within the recording.")
    with _lock_restrictions(recording):
        start, end = expand_span(recording, start, min(end, recording.duration + 1))
        restrictions = list(Restriction.objects.filter(recording=recording))
        for existing in restrictions:
            if (existing.start, existing.end, existing.whole) == (start, end, not span):
                if is_later_end_date(ends_on, existing.ends_on):
                    _save_end_date(existing, ends_on)
                return existing
        new_restriction = Restriction(
            recording=recording,
            start=start,
            end=end,
            whole=not span,
            reason=reason,
            author=admin,
            ends_on=ends_on,
        )
        if len(restrictions) >= MAX_RESTRICTION_COUNT:
            raise ServiceError(
                "A recording may have %(limit)d restricted passages.", limit=MAX_RESTRICTION_COUNT
            )
        _set_restrictions(recording, [*restrictions, new_restriction], admin)
    # A training run uses a snapshot that still has the restricted text.
    cancel_training(recording.collection, include_mfa=True)
    restart_self_training(recording.collection)
    return new_restriction


def set_end_date(restriction: Restriction, ends_on: datetime.date | None) -> None:
    _validate_end_date(ends_on)
    with _lock_restrictions(restriction.recording):
        if not Restriction.objects.filter(pk=restriction.pk).exists():
            raise ServiceError("The restriction has been lifted in the meantime.")
        _save_end_date(restriction, ends_on)


def is_later_end_date(date: datetime.date | None, other: datetime.date | None) -> bool:
    """None means no end, which is later than any date."""
    return (date or datetime.date.max) > (other or datetime.date.max)


def lift_due_restrictions(recording: Recording) -> int:
    """Lift the recording's restrictions whose end date has come, and return their number."""
    with _lock_restrictions(recording):
        # Read under the lock, since an admin may just have postponed a date.
        restrictions = list(Restriction.objects.filter(recording=recording))
        today = timezone.localdate()
        retained = [item for item in restrictions if is_later_end_date(item.ends_on, today)]
        if len(retained) < len(restrictions):
            _set_restrictions(recording, retained, None)
    return len(restrictions) - len(retained)


def lift_restriction(restriction: Restriction, admin: User | None) -> None:
    recording = restriction.recording
    with _lock_restrictions(recording):
        restrictions = list(Restriction.objects.filter(recording=recording))
        if restriction in restrictions:
            restrictions.remove(restriction)
            _set_restrictions(recording, restrictions, admin)


def _validate_end_date(ends_on: datetime.date | None) -> None:
    if ends_on and ends_on <= timezone.localdate():
        raise ServiceError("A restriction's end date must be after today.")


def _save_end_date(restriction: Restriction, ends_on: datetime.date | None) -> None:
    restriction.ends_on = ends_on
    with transaction.atomic():
        restriction.save(update_fields=["ends_on"])


def _lock_restrictions(recording: Recording) -> AbstractContextManager[None]:
    """Lock the whole collection, because its recordings share dictionary and spelling rows."""
    return hold_site_lock(f"restrictions-{recording.collection_id}")


def _set_restrictions(
    recording: Recording, restrictions: Sequence[Restriction], admin: User | None
) -> None:
    """Replace the recording's restrictions: restore everything, then redact for `restrictions`."""
    spans = sorted([restriction.start, restriction.end] for restriction in restrictions)
    # Stored files are immutable, and are written before the row that references them.
    silenced_audio_name = _store_silenced_audio(recording, spans) if spans else ""
    private_wordforms = find_private_wordforms(recording, spans)
    with open_change_writer(recording.pk) as writer:
        recording = writer.recording
        previous_spans, previous_audio_name = recording.restricted, recording.silenced
        recording.restricted, recording.silenced = spans, silenced_audio_name
        recording.withdrawn = any(restriction.whole for restriction in restrictions)
        recording.save(update_fields=["restricted", "silenced", "withdrawn"])
        for restriction in restrictions:
            restriction.save()
        restriction_ids = [restriction.pk for restriction in restrictions]
        recording.restrictions.exclude(pk__in=restriction_ids).delete()

        vault, _created = Vault.objects.get_or_create(recording=recording)
        restore_all_rows(vault)
        # The replay reads the stored vault to determine which words are redacted.
        vault.save()
        vault.words = partition_words(writer, vault.words, previous_spans)
        writer.commit(Change.Kind.RESTRICTION, admin)
        reapply_undos(recording)
        redact_related_rows(recording, vault, private_wordforms)
        vault.save()
    index_recording(recording.pk)
    if previous_audio_name:
        file_storage.remove_entry(previous_audio_name)


def _store_silenced_audio(recording: Recording, spans: TimeSpans) -> str:
    """Store a playback copy with `spans` silenced, and return its storage name."""
    source_path = file_storage.get_local_path(recording.playback)
    name = f"{get_storage_prefix(recording)}/{uuid.uuid4().hex[:12]}-silenced{PLAYBACK_SUFFIX}"
    file_storage.write_entry(name, lambda path: redact_playback_copy(source_path, path, spans))
    return name
