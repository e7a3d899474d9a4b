"""Saving imported metadata."""

import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from django.db import transaction

from timedtext.exceptions import Message
from timedtext.options import format_name_list
from transcribe.catalog.date_parsing import detect_day_first, parse_date_cell
from transcribe.catalog.dates import set_recording_date
from transcribe.catalog.headings import HEADINGS_BY_COLUMN, get_column_name, normalize_heading
from transcribe.catalog.models import Value
from transcribe.catalog.services.columns import ColumnMapper
from transcribe.catalog.services.values import upsert_values
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.row_locks import lock_collection
from transcribe.exchange.filenames import normalize_name
from transcribe.exchange.metadata import (
    FIELD_VALUES_KEY,
    METADATA_FIELDS,
    parse_metadata_value,
    read_metadata_sheet,
)
from transcribe.exchange.sheets import Sheet, SheetRow

MAX_REPORTED_PROBLEM_COUNT = 10
MAX_QUOTED_NAME_LENGTH = 100


@dataclass(frozen=True)
class SheetReport:
    summary: Message
    # Why each skipped row or cell was skipped.
    problems: list[Message]

    def to_message(self) -> Message:
        parts = [self.summary, *self.problems[:MAX_REPORTED_PROBLEM_COUNT]]
        if (omitted_count := len(self.problems) - MAX_REPORTED_PROBLEM_COUNT) > 0:
            parts.append(Message("Further problems: %(count)d.", count=omitted_count))
        return Message.join(parts)


class RecordingMatcher:
    """Matches each row of a sheet to a different recording."""

    def __init__(self, collection: Collection) -> None:
        self.matched_ids: set[int] = set()
        self._index: defaultdict[tuple[str, str], list[Recording]] = defaultdict(list)
        for recording in collection.recordings.all():
            self._index["checksum", normalize_name(recording.checksum)].append(recording)
            self._index["filename", normalize_name(recording.filename)].append(recording)
            self._index["stem", normalize_name(Path(recording.filename).stem)].append(recording)

    def match_row(self, values: Mapping[str, str]) -> Recording:
        """Match by checksum, else by filename, else by stem. Raise ServiceError unless unique."""
        # A Windows path splits at either kind of slash.
        name = PureWindowsPath(values.get("file", "")).name
        keys = (("checksum", values.get("checksum", "")), ("filename", name), ("stem", name))
        matches = (self._index.get((kind, normalize_name(key))) for kind, key in keys if key)
        recordings = next(filter(None, matches), [])
        if not recordings:
            raise ServiceError(
                "No recording came from a file “%(name)s”.", name=name[:MAX_QUOTED_NAME_LENGTH]
            )
        if len(recordings) > 1:
            raise ServiceError("Several recordings came from a file “%(name)s”.", name=name)
        (recording,) = recordings
        if recording.pk in self.matched_ids:
            raise ServiceError("An earlier row is about “%(name)s” too.", name=name)
        self.matched_ids.add(recording.pk)
        return recording


def save_recording_metadata(recording: Recording, metadata: Mapping[str, str]) -> None:
    """Save the valid metadata of an imported transcript. It replaces no field's value."""
    _save_builtin_values(recording, metadata, day_first=None)
    texts = {}
    with suppress(ValueError, RecursionError):
        texts = json.loads(metadata.get(FIELD_VALUES_KEY) or "{}")
    if not texts or not isinstance(texts, dict):
        return
    texts = {
        _to_storable_text(heading): _to_storable_text(text)
        for heading, text in texts.items()
        if isinstance(text, str)
    }
    with transaction.atomic():
        lock_collection(recording.collection_id)
        mapper = ColumnMapper(recording.collection, list(texts))
        values, _errors = _build_field_values(mapper, recording, texts)
        Value.objects.bulk_create(values, ignore_conflicts=True)


def apply_metadata_sheet(collection: Collection, path: Path, encoding: str = "") -> SheetReport:
    """Update the collection's recordings from the sheet at `path`, skipping invalid rows."""
    sheet = read_metadata_sheet(path, encoding)
    if sheet is None:
        raise ServiceError(
            "This is not a sheet of recordings: it needs a column “file”, and another one such as "
            "“title”."
        )
    columns = list(map(get_column_name, sheet.header))
    for column in HEADINGS_BY_COLUMN:
        if columns.count(column) > 1:
            raise ServiceError("The sheet has two columns for “%(column)s”.", column=column)
    row_values = [dict(zip(columns, row.cells, strict=False)) for row in sheet.rows]
    day_first = detect_day_first(values.get("date", "") for values in row_values)
    column_count = max(number for number, heading in enumerate(sheet.header, 1) if heading)
    indexes_by_heading = _group_field_columns(sheet.header)
    matcher = RecordingMatcher(collection)
    errors_by_row: dict[int, list[ServiceError]] = {}
    matched_rows = []
    with transaction.atomic():
        for row, values in zip(sheet.rows, row_values, strict=True):
            try:
                if any(row.cells[column_count:]):
                    raise ServiceError("It has more cells than the header.")
                recording = matcher.match_row(values)
                errors_by_row[row.number] = _save_builtin_values(recording, values, day_first)
                matched_rows.append((row, recording))
            except ServiceError as row_error:
                errors_by_row[row.number] = [row_error]
        # After the recordings, because an edit takes its locks in this order.
        lock_collection(collection.pk)
        mapper = ColumnMapper(collection, list(indexes_by_heading))
        field_values: list[Value] = []
        for row, recording in matched_rows:
            texts = _join_field_cells(row, indexes_by_heading)
            new_values, errors = _build_field_values(mapper, recording, texts)
            field_values += new_values
            errors_by_row[row.number] += errors
        upsert_values(field_values)
    problems = [
        Message("Row %(row)d: %(cause)s", row=number, cause=error)
        for number, errors in errors_by_row.items()
        for error in errors
    ]
    notes = [*_find_unnamed_columns(sheet, column_count), *mapper.build_messages()]
    return SheetReport(_build_summary(sheet, len(matcher.matched_ids), notes), problems)


def _save_builtin_values(
    recording: Recording, metadata: Mapping[str, str], day_first: bool | None
) -> list[ServiceError]:
    """Save the non-empty values of METADATA_FIELDS, and return an error for each invalid one."""
    errors, update_fields = [], []
    for name in filter(metadata.get, METADATA_FIELDS):
        try:
            if name == "date":
                set_recording_date(recording, parse_date_cell(metadata[name], day_first))
                update_fields.append("date_precision")
            else:
                setattr(recording, name, parse_metadata_value(name, metadata[name]))
            update_fields.append(name)
        except ServiceError as error:
            errors.append(error)
    recording.save(update_fields=update_fields)
    return errors


def _build_field_values(
    mapper: ColumnMapper, recording: Recording, texts_by_heading: Mapping[str, str]
) -> tuple[list[Value], list[ServiceError]]:
    values, errors = [], []
    for heading, text in texts_by_heading.items():
        try:
            if text and (value := mapper.build_value(recording, heading, text)):
                values.append(value)
        except ServiceError as error:
            errors.append(error)
    return values, errors


def _to_storable_text(text: str) -> str:
    """Remove lone surrogates and null characters, which JSON allows and PostgreSQL does not."""
    return text.encode(errors="ignore").decode().replace("\0", "")


def _group_field_columns(header: list[str]) -> dict[str, list[int]]:
    """Return the column indexes of each field heading. A heading may be repeated."""
    first_headings: dict[str, str] = {}
    indexes_by_heading = defaultdict(list)
    for index, heading in enumerate(header):
        if heading and not get_column_name(heading):
            first_heading = first_headings.setdefault(normalize_heading(heading), heading)
            indexes_by_heading[first_heading].append(index)
    return indexes_by_heading


def _join_field_cells(row: SheetRow, indexes_by_heading: Mapping[str, list[int]]) -> dict[str, str]:
    cells = dict(enumerate(row.cells))
    return {
        heading: "; ".join(filter(None, map(cells.get, indexes)))
        for heading, indexes in indexes_by_heading.items()
    }


def _find_unnamed_columns(sheet: Sheet, column_count: int) -> list[Message]:
    return [
        Message("Column %(number)d has no heading, so it was left out.", number=index + 1)
        for index, heading in enumerate(sheet.header[:column_count])
        if not heading and any(any(row.cells[index : index + 1]) for row in sheet.rows)
    ]


def _build_summary(sheet: Sheet, recording_count: int, notes: list[Message]) -> Message:
    parts = [Message("Recordings described: %(count)d.", count=recording_count)]
    if sheet.encoding:
        parts.append(Message("Read as %(encoding)s.", encoding=sheet.encoding))
    if sheet.unread_worksheets:
        names = format_name_list(sheet.unread_worksheets)
        parts.append(Message("Worksheets left out: %(names)s.", names=names))
    return Message.join([*parts, *notes])
