"""Dumping and loading tables as JSON Lines, which is portable between SQLite and PostgreSQL."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import OperationalError, connection, transaction
from django.db.models import Field, JSONField, Model, TextField
from django.db.models.functions import Cast

BATCH_SIZE = 2000
# SQLite's page cache while tables are loaded. It holds the pages of their indexes.
BULK_CACHE_KIB = 64 * 1024
# The search index is rebuilt, and Django recreates the permissions and content types.
EXCLUDED_APPS = {"auth", "contenttypes", "search"}
EXCLUDED_MODELS = {"accounts.setuplink"}
# Suffixes of the field types that need no conversion. A JSON field is dumped as unparsed text.
JSON_NATIVE_FIELD_TYPES = (
    "Auto",
    "Boolean",
    "Char",
    "Float",
    "Integer",
    "JSON",
    "Slug",
    "Text",
    "Key",
    "One",
)


def get_backup_models(apps: Apps) -> list[type[Model]]:
    return [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label not in EXCLUDED_APPS
        and model._meta.label_lower not in EXCLUDED_MODELS
    ]


@contextmanager
def open_read_snapshot() -> Iterator[None]:
    """Run the block's queries on one consistent snapshot, without blocking writers."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        if is_sqlite:
            # `transaction.atomic` is configured as IMMEDIATE, which would take the write lock.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield


@contextmanager
def open_bulk_transaction() -> Iterator[None]:
    """Run the block in a transaction that fills empty tables, and that may block readers."""
    with ExitStack() as stack:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            cursor = stack.enter_context(connection.cursor())
            # A write-ahead log holds a second copy of every page. SQLite refuses to leave that mode
            # while another connection is open, which only costs time.
            with suppress(OperationalError):
                cursor.execute("PRAGMA journal_mode = DELETE")
            stack.callback(cursor.execute, "PRAGMA journal_mode = WAL")
            cursor.execute(f"PRAGMA cache_size = -{BULK_CACHE_KIB}")
        with transaction.atomic():
            yield


def dump_table(model: type[Model]) -> Iterator[bytes]:
    """Yield the table as JSON Lines in chunks: the column names, then one array per row."""
    fields = model._meta.concrete_fields
    columns = [
        Cast(field.attname, TextField()) if isinstance(field, JSONField) else field.attname
        for field in fields
    ]
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH_SIZE)
    yield _encode_json_lines([[field.attname for field in fields]])
    while batch := list(islice(rows, BATCH_SIZE)):
        yield _encode_json_lines(batch)


def load_table(model: type[Model], lines: Iterator[str]) -> None:
    """Insert the output of `dump_table` with raw SQL, since `auto_now` would overwrite times."""
    fields_by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [fields_by_name[name] for name in json.loads(next(lines))]
    converted_fields = [
        (index, field) for index, field in enumerate(fields) if not _is_json_native(field)
    ]
    quote_name = connection.ops.quote_name
    columns = ", ".join(quote_name(str(field.column)) for field in fields)
    placeholders = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        while batch := json.loads(f"[{','.join(islice(lines, BATCH_SIZE))}]"):
            for row in batch:
                for index, field in converted_fields:
                    row[index] = field.get_db_prep_save(field.to_python(row[index]), connection)
            table = quote_name(model._meta.db_table)
            cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({placeholders})", batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)


def _is_json_native(field: Field[Any, Any]) -> bool:
    return field.get_internal_type().removesuffix("Field").endswith(JSON_NATIVE_FIELD_TYPES)


def _encode_json_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    encoder = json.JSONEncoder(ensure_ascii=False, default=str)
    return b"".join(f"{encoder.encode(row)}\n".encode() for row in rows)
