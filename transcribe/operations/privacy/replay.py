"""After a restore, reapply the journal records that the backup predates."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import astuple
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.db import transaction
from django.utils import timezone

from transcribe.accounts.models import Role, User
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.core.storage.local import LocalStorage
from transcribe.corpus.models.recording import Recording
from transcribe.members.services.account_deletion import delete_account
from transcribe.operations.backup.archive import TABLES_PREFIX, get_creation_time, open_backup
from transcribe.operations.privacy.concealments import reapply_concealment
from transcribe.operations.privacy.journal import (
    JOURNAL_DIRECTORY,
    AccountDeletionRecord,
    ConcealmentRecord,
    JournalRecord,
    RestrictionRecord,
    WithholdingRecord,
    build_current_records,
    format_utc_timestamp,
    read_journal_records,
    remove_obsolete_record,
)
from transcribe.restrictions.services.restrictions import (
    create_restriction,
    is_later_end_date,
    set_end_date,
)

type Row = dict[str, Any]

# `create_restriction` widens a span to whole words. An existing restriction that exceeds a record
# by at most this on each side is that record, reapplied earlier.
WIDENING_TOLERANCE_SECONDS = 3.0
# A status with a higher rank is visible to fewer users.
STATUS_PRIVACY_RANKS: dict[str, int] = {
    Recording.Status.PUBLISHED: 0,
    Recording.Status.IN_PROGRESS: 1,
    Recording.Status.COMPLETE: 2,
    Recording.Status.SIGNED_OFF: 2,
}


def find_newest_backup(source: Path) -> Path | None:
    """Return the newest readable backup of the same site in `source`'s directory, if newer."""
    with open_backup(source) as (_archive, source_manifest):
        creation_times = {source: get_creation_time(source_manifest)}
    for path in source.parent.glob("*.zip"):
        with suppress(ServiceError, OSError), open_backup(path) as (_archive, manifest):
            if manifest["secret_key"] == source_manifest["secret_key"]:
                creation_times[path] = get_creation_time(manifest)
    newest_path = max(creation_times, key=creation_times.__getitem__)
    return None if newest_path == source else newest_path


def read_source_records(path: Path) -> set[JournalRecord]:
    """Read the records of a backup, or of a site's DOSLOVA_DATA or DOSLOVA_FILES directory."""
    if not path.is_dir():
        with open_backup(path) as (archive, _manifest):
            return set(_build_records(partial(_read_backup_rows, archive)))
    database_path = path / "doslova.sqlite3"
    storage_directory = path / "files" if (path / "files").is_dir() else path
    journal_records = read_journal_records(LocalStorage(storage_directory))
    try:
        return journal_records | set(_build_records(partial(_read_sqlite_rows, database_path)))
    # A lost or damaged database is the usual reason for a restore.
    except sqlite3.DatabaseError as error:
        if (storage_directory / JOURNAL_DIRECTORY).is_dir():
            return journal_records
        raise ServiceError(
            "%(path)s has neither a readable database nor a privacy journal (%(cause)s).",
            path=path,
            cause=error,
        ) from error


def _build_records(read_rows: Callable[[str], Iterator[Row]]) -> Iterator[JournalRecord]:
    """Derive the records from a site's tables, because release 0.1.0 has no journal."""
    creation_times = {}
    for row in read_rows("corpus.recording"):
        creation_times[row["id"]] = created = _normalize_timestamp(row["created"])
        is_unpublished = row.get("status_changed") and row["status"] != Recording.Status.PUBLISHED
        if is_unpublished or row.get("embargo_until"):
            yield WithholdingRecord(row["id"], created, row["status"], row["embargo_until"])
    for row in read_rows("restrictions.restriction"):
        yield RestrictionRecord(
            recording_id=row["recording_id"],
            recording_created=creation_times[row["recording_id"]],
            start=row["start"],
            end=row["end"],
            whole=bool(row["whole"]),
            reason=row["reason"],
            ends_on=row.get("ends_on"),
        )
    for row in read_rows("accounts.user"):
        if row["is_deleted"]:
            yield AccountDeletionRecord(row["id"], _normalize_timestamp(row["date_joined"]))
    # Release 0.1.0 has neither fields nor editions.
    with suppress(KeyError, sqlite3.OperationalError):
        yield from _build_concealment_records(read_rows)


def _build_concealment_records(
    read_rows: Callable[[str], Iterator[Row]],
) -> Iterator[ConcealmentRecord]:
    open_book_ids = {row["book_id"] for row in read_rows("books.edition")}
    hidden_rows = {
        "field": [row for row in read_rows("catalog.field") if not row["is_public"]],
        "book": [row for row in read_rows("training.book") if row["id"] not in open_book_ids],
    }
    creation_times = {row["id"]: row["created"] for row in read_rows("corpus.collection")}
    for kind, rows in hidden_rows.items():
        for row in rows:
            created = _normalize_timestamp(creation_times[row["collection_id"]])
            yield ConcealmentRecord(kind, row["id"], created)


def _read_backup_rows(archive: ZipFile, model_label: str) -> Iterator[Row]:
    with archive.open(f"{TABLES_PREFIX}{model_label}.jsonl") as file:
        column_names = json.loads(file.readline())
        for line in file:
            yield dict(zip(column_names, json.loads(line), strict=True))


def _read_sqlite_rows(database_path: Path, model_label: str) -> Iterator[Row]:
    uri = f"{database_path.resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, uri=True)) as database:
        database.row_factory = sqlite3.Row
        yield from map(dict, database.execute(f"SELECT * FROM {model_label.replace('.', '_')}"))


def _normalize_timestamp(text: str) -> str:
    """Return `text` in the journal's format. SQLite stores UTC without an offset."""
    timestamp = datetime.fromisoformat(text)
    return format_utc_timestamp(timestamp.replace(tzinfo=timestamp.tzinfo or UTC))


def reapply_journal() -> Iterator[tuple[str, bool]]:
    """Apply each journal record that the database lacks. Yield a line and whether it succeeded."""
    missing_records = read_journal_records(file_storage) - build_current_records()
    deletions = [record for record in missing_records if isinstance(record, AccountDeletionRecord)]
    restrictions = [record for record in missing_records if isinstance(record, RestrictionRecord)]
    # Shortest first, so that a passage stays restricted when a longer one around it is lifted.
    for restriction in sorted(restrictions, key=lambda record: record.end - record.start):
        yield from _reapply_restriction(restriction)
    withholdings = [record for record in missing_records if isinstance(record, WithholdingRecord)]
    for withholding in sorted(withholdings, key=lambda record: record.recording_id):
        yield from _reapply_withholding(withholding)
    concealments = [record for record in missing_records if isinstance(record, ConcealmentRecord)]
    for concealment in sorted(concealments, key=astuple):
        yield from reapply_concealment(concealment)
    for deletion in sorted(deletions, key=lambda record: record.user_id):
        yield from _reapply_deletion(deletion)


def _find_recording(record: RestrictionRecord | WithholdingRecord) -> Recording | None:
    return Recording.objects.filter(
        pk=record.recording_id, created=record.recording_created
    ).first()


def _parse_optional_date(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def _reapply_restriction(record: RestrictionRecord) -> Iterator[tuple[str, bool]]:
    """Create the restriction or postpone its end. Sources may disagree, so never shorten one."""
    if not (recording := _find_recording(record)):
        return
    existing = recording.restrictions.filter(
        start__range=(record.start - WIDENING_TOLERANCE_SECONDS, record.start),
        end__range=(record.end, record.end + WIDENING_TOLERANCE_SECONDS),
        whole=record.whole,
    ).first()
    ends_on = _parse_optional_date(record.ends_on)
    is_expired = not is_later_end_date(ends_on, timezone.localdate())
    if not is_expired and (existing is None or is_later_end_date(ends_on, existing.ends_on)):
        span = None if record.whole else (record.start, record.end)
        extent = f"{record.start:.1f}–{record.end:.1f} s" if span else "all"
        description = f"{extent} of “{recording}” in “{recording.collection}”"
        try:
            if existing:
                set_end_date(existing, ends_on)
            else:
                create_restriction(recording, span, record.reason, None, ends_on)
        except (OSError, ServiceError) as error:
            yield f"Could not restrict {description}: {error}", False
            return
        yield f"Restricted again: {description}{f', until {ends_on}' if ends_on else ''}.", True
    # The new restriction may be wider. Lifting it must leave no record behind.
    remove_obsolete_record(record)


def _reapply_withholding(record: WithholdingRecord) -> Iterator[tuple[str, bool]]:
    """Hide the recording as the record does. Sources may disagree, so never make one visible."""
    if not (recording := _find_recording(record)):
        return
    update_fields = []
    if STATUS_PRIVACY_RANKS[record.status] > STATUS_PRIVACY_RANKS[recording.status]:
        # The restored text may be older than the one that was signed off.
        is_signed_off = record.status == Recording.Status.SIGNED_OFF
        recording.status = Recording.Status.COMPLETE if is_signed_off else record.status
        recording.status_changed, recording.status_changed_by = timezone.now(), None
        update_fields += ["status", "status_changed", "status_changed_by"]
    embargo_until = _parse_optional_date(record.embargo_until)
    if embargo_until and embargo_until > (recording.embargo_until or date.min):
        recording.embargo_until = embargo_until
        update_fields.append("embargo_until")
    if update_fields:
        with transaction.atomic():
            recording.save(update_fields=update_fields)
        yield f"Withheld again: “{recording}” in “{recording.collection}”.", True
    remove_obsolete_record(record)


def _reapply_deletion(record: AccountDeletionRecord) -> Iterator[tuple[str, bool]]:
    users = User.objects.filter(pk=record.user_id, date_joined=record.date_joined)
    if not (user := users.first()):
        return
    was_admin = user.is_superuser or user.memberships.filter(role=Role.ADMIN).exists()
    with transaction.atomic():
        # Their successor was appointed after the backup, so the last-admin check must not apply.
        user.memberships.all().delete()
        users.update(is_superuser=False)
        delete_account(user)
    hint = " It was an admin's: appoint another, or run `doslova password NAME --admin`."
    yield f"Deleted again: account {user.pk}.{hint if was_admin else ''}", True
