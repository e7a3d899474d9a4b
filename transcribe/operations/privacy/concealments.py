"""Journals the catalogue fields and the books that an admin hides from the public or deletes."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction

from transcribe.books.models import Edition
from transcribe.catalog.models import Field
from transcribe.core.storage import file_storage
from transcribe.operations.privacy.journal import (
    ConcealmentRecord,
    format_utc_timestamp,
    write_journal_records,
)


def record_saved_row(instance: Field | Edition, **kwargs: Any) -> None:
    """Receive `post_save`. A book is open for as long as it has an edition."""
    if isinstance(instance, Field) and not instance.is_public:
        record_concealment(instance)
    else:
        file_name = _build_record(instance).file_name
        transaction.on_commit(lambda: file_storage.remove_entry(file_name), robust=True)


def record_concealment(instance: Field | Edition, **kwargs: Any) -> None:
    record = _build_record(instance)
    transaction.on_commit(lambda: write_journal_records([record]), robust=True)


def reapply_concealment(record: ConcealmentRecord) -> Iterator[tuple[str, bool]]:
    if record.kind == "field":
        fields = Field.objects.filter(pk=record.row_id, is_public=True)
        for field in fields.filter(collection__created=record.collection_created):
            field.is_public = False
            field.save(update_fields=["is_public"])
            yield f"Hidden again: the field “{field}” in “{field.collection}”.", True
    else:
        editions = Edition.objects.filter(book=record.row_id)
        for edition in editions.filter(book__collection__created=record.collection_created):
            edition.delete()
            yield f"Closed again: the book “{edition.book}” in “{edition.book.collection}”.", True


def _build_record(instance: Field | Edition) -> ConcealmentRecord:
    row = instance if isinstance(instance, Field) else instance.book
    kind = "field" if row is instance else "book"
    return ConcealmentRecord(kind, row.pk, format_utc_timestamp(row.collection.created))
