"""The privacy journal: one stored file per restriction, hidden item and deleted account.

The files outlive the database, so that restoring an older backup can reapply them. A record
identifies its row by primary key and creation time, and so never matches a row of another site.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import FileStorage, file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.restrictions.models import Restriction

JOURNAL_DIRECTORY = "privacy"
# The fields of `Restriction` and `Recording` whose update changes a record. Save them in a
# transaction, with `update_fields`.
JOURNALED_FIELDS = frozenset({"ends_on", "status", "embargo_until"})


@dataclass(frozen=True)
class RestrictionRecord:
    recording_id: int
    recording_created: str
    start: float
    end: float
    whole: bool
    reason: str = field(compare=False, repr=False)
    # In ISO 8601, like `WithholdingRecord.embargo_until`.
    ends_on: str | None = None

    @property
    def file_name(self) -> str:
        span = float(self.start), float(self.end), self.whole
        identity = self.recording_id, self.recording_created, *span
        return _build_file_name("restriction", *identity, *([self.ends_on] if self.ends_on else []))


@dataclass(frozen=True)
class WithholdingRecord:
    """A recording that has an embargo, or that a user has given a status other than published."""

    recording_id: int
    recording_created: str
    status: str
    embargo_until: str | None

    @property
    def file_name(self) -> str:
        return _build_file_name("withholding", *astuple(self))


@dataclass(frozen=True)
class ConcealmentRecord:
    """A catalogue field or a book that the public must not see."""

    # "field" or "book".
    kind: str
    row_id: int
    collection_created: str

    @property
    def file_name(self) -> str:
        return _build_file_name("concealment", *astuple(self))


@dataclass(frozen=True)
class AccountDeletionRecord:
    user_id: int
    date_joined: str

    @property
    def file_name(self) -> str:
        return _build_file_name("account", self.user_id, self.date_joined)


type JournalRecord = (
    RestrictionRecord | WithholdingRecord | ConcealmentRecord | AccountDeletionRecord
)

# By the prefix of a record's file name.
RECORD_TYPES: dict[str, type[JournalRecord]] = {
    "restriction": RestrictionRecord,
    "withholding": WithholdingRecord,
    "concealment": ConcealmentRecord,
    "account": AccountDeletionRecord,
}


def _build_file_name(kind: str, *identity: object) -> str:
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
    return f"{JOURNAL_DIRECTORY}/{kind}-{digest[:24]}.json"


def format_utc_timestamp(timestamp: datetime) -> str:
    return timestamp.astimezone(UTC).isoformat()


def format_optional_date(value: date | None) -> str | None:
    return value.isoformat() if value else None


def build_restriction_record(restriction: Restriction) -> RestrictionRecord:
    return RestrictionRecord(
        recording_id=restriction.recording_id,
        recording_created=format_utc_timestamp(restriction.recording.created),
        start=restriction.start,
        end=restriction.end,
        whole=restriction.whole,
        reason=restriction.reason,
        ends_on=format_optional_date(restriction.ends_on),
    )


def build_withholding_records(recordings: QuerySet[Recording]) -> set[WithholdingRecord]:
    is_unpublished = ~Q(status=Recording.Status.PUBLISHED) & Q(status_changed__isnull=False)
    rows = recordings.filter(is_unpublished | Q(embargo_until__isnull=False)).values_list(
        "pk", "created", "status", "embargo_until"
    )
    return {
        WithholdingRecord(pk, format_utc_timestamp(created), status, format_optional_date(embargo))
        for pk, created, status, embargo in rows
    }


def build_deletion_record(user: User) -> AccountDeletionRecord:
    return AccountDeletionRecord(user.pk, format_utc_timestamp(user.date_joined))


def build_current_records() -> set[JournalRecord]:
    restrictions = Restriction.objects.select_related("recording")
    deleted_users = User.objects.filter(is_deleted=True)
    return {
        *map(build_restriction_record, restrictions),
        *build_withholding_records(Recording.objects.all()),
        *map(build_deletion_record, deleted_users),
    }


def read_journal_records(storage: FileStorage) -> set[JournalRecord]:
    records: set[JournalRecord] = set()
    for name in storage.list_directory(JOURNAL_DIRECTORY):
        try:
            fields = json.loads(b"".join(storage.iter_chunks(name)))
            record_type = RECORD_TYPES[Path(name).name.partition("-")[0]]
            records.add(record_type(**fields))
        except (KeyError, TypeError, ValueError) as error:
            raise ServiceError(
                "The stored file %(name)s is damaged (%(cause)s).", name=name, cause=error
            ) from error
    return records


def write_journal_records(records: Iterable[JournalRecord]) -> None:
    for record in records:
        if not file_storage.has_entry(record.file_name):
            content = json.dumps(asdict(record)).encode()
            file_storage.write_entry(record.file_name, partial(Path.write_bytes, data=content))


def write_missing_journal_records() -> None:
    """Write the records of rows that predate the journal, or whose write failed in an outage."""
    existing_names = set(file_storage.list_directory(JOURNAL_DIRECTORY))
    write_journal_records(
        record for record in build_current_records() if record.file_name not in existing_names
    )


def build_recording_records(recording_id: int) -> set[RestrictionRecord | WithholdingRecord]:
    restrictions = Restriction.objects.filter(recording=recording_id).select_related("recording")
    return {
        *map(build_restriction_record, restrictions),
        *build_withholding_records(Recording.objects.filter(pk=recording_id)),
    }


def remove_obsolete_record(record: RestrictionRecord | WithholdingRecord) -> None:
    """Remove the record's file, unless the database still gives an identical record."""
    if record not in build_recording_records(record.recording_id):
        file_storage.remove_entry(record.file_name)


def record_update(
    instance: Restriction | Recording, update_fields: frozenset[str] | None, **kwargs: Any
) -> None:
    """Receive `pre_save`, and replace the recording's records if a journaled field is saved."""
    if JOURNALED_FIELDS.isdisjoint(update_fields or ()):
        return
    recording_id = instance.recording_id if isinstance(instance, Restriction) else instance.pk
    previous_records = build_recording_records(recording_id)

    def replace_records() -> None:
        current_records = build_recording_records(recording_id)
        write_journal_records(current_records)
        for record in previous_records - current_records:
            file_storage.remove_entry(record.file_name)

    transaction.on_commit(replace_records, robust=True)


def record_account_deletion(instance: User, **kwargs: Any) -> None:
    if instance.is_deleted:
        record = build_deletion_record(instance)
        transaction.on_commit(lambda: write_journal_records([record]), robust=True)


def record_restriction(instance: Restriction, created: bool, **kwargs: Any) -> None:
    if created:
        record = build_restriction_record(instance)
        transaction.on_commit(lambda: write_journal_records([record]), robust=True)


def remove_restriction_record(instance: Restriction, **kwargs: Any) -> None:
    record = build_restriction_record(instance)
    transaction.on_commit(lambda: remove_obsolete_record(record), robust=True)
