"""The tables of an FTS5 index, and the statements that change them."""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from compression import zstd
from concurrent.futures import Executor, Future
from functools import cache, partial
from itertools import count
from typing import NamedTuple

import msgspec

from transcribe.search.analysis.documents import (
    ENTRY_BITS,
    NO_SPEAKER,
    PLACE_BITS,
    IndexDocument,
)

# A rowid packs the segment key, the entry index and the speaker's number within the recording, so
# that ordering, filtering by recording and counting need no join.
SPEAKER_BITS = 8
SPEAKER_MASK = (1 << SPEAKER_BITS) - 1
SEGMENT_SHIFT = ENTRY_BITS + SPEAKER_BITS
RECORDING_SHIFT = PLACE_BITS + SEGMENT_SHIFT
ZSTD_LEVEL = 1
# Starts each zstd frame. An index of release 0.1.0 has zlib streams instead.
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# FTS5 writes a b-tree for each statement that inserts many rows.
BULK_BATCH_ENTRY_COUNT = 60_000
# Replaces with a space each byte that JSON escapes, but for the line feed between entries. The
# tokenizer treats them all as separators, and this is five times as fast as encoding each entry.
JSON_ESCAPE_TABLE = bytes(
    ord(" ") if byte in b'"\\' or (byte < ord(" ") and byte != ord("\n")) else byte
    for byte in range(256)
)
# These names are stored in existing indexes. `segments.address` is a packed `SegmentKey`.
SCHEMA = """
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    CREATE VIRTUAL TABLE entries USING fts5(
        keys, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '._'"
    );
    -- Deleting from a contentless table requires the row's original text, which this table keeps.
    CREATE TABLE segments (address INTEGER PRIMARY KEY, revision, first_rowid, entries);
    CREATE TABLE speakers (recording, number, speaker, PRIMARY KEY (recording, number))
        WITHOUT ROWID;
"""
# One statement for a whole batch, because SQLite releases the GIL only within a statement.
INSERT_ENTRIES_SQL = f"""
    INSERT INTO entries (rowid, keys)
    SELECT CAST(document.key AS integer) + (entry.key << {SPEAKER_BITS}), entry.value
    FROM json_each(CAST(? AS text)) AS document, json_each(document.value) AS entry
"""


class EncodedDocument(NamedTuple):
    document: IndexDocument
    revision: int
    # Both hold the entries: compressed, and as a JSON array.
    blob: bytes
    entries_json: msgspec.Raw


class BulkWriter:
    """Inserts each batch of entries on `executor`, while the caller analyzes the next batch."""

    def __init__(self, database: sqlite3.Connection, executor: Executor) -> None:
        self._database, self._executor = database, executor
        self._batch: list[EncodedDocument] = []
        self._entry_count = 0
        self._pending_insert: Future[sqlite3.Cursor] | None = None

    def add_documents(self, documents: Sequence[EncodedDocument]) -> None:
        self._batch += documents
        self._entry_count += sum(len(item.document.entries) for item in documents)
        if self._entry_count >= BULK_BATCH_ENTRY_COUNT:
            self._submit_batch()

    def write_remaining_documents(self) -> None:
        self._submit_batch()
        self._wait_for_insert()

    def _submit_batch(self) -> None:
        self._wait_for_insert()
        parameters = [_replace_segments(self._database, self._batch)]
        self._pending_insert = self._executor.submit(
            self._database.execute, INSERT_ENTRIES_SQL, parameters
        )
        self._batch, self._entry_count = [], 0

    def _wait_for_insert(self) -> None:
        if self._pending_insert:
            self._pending_insert.result()


def encode_documents(documents: Sequence[IndexDocument], revision: int) -> list[EncodedDocument]:
    compressor, encoded_documents = zstd.ZstdCompressor(ZSTD_LEVEL), []
    for document in documents:
        text = b"\n".join(document.entries)
        blob = compressor.compress(text, compressor.FLUSH_FRAME)
        strings = text.translate(JSON_ESCAPE_TABLE).replace(b"\n", b'","')
        entries_json = msgspec.Raw(b'["%b"]' % strings if text else b"[]")
        encoded_documents.append(EncodedDocument(document, revision, blob, entries_json))
    return encoded_documents


def write_documents(database: sqlite3.Connection, documents: Sequence[EncodedDocument]) -> None:
    database.execute(INSERT_ENTRIES_SQL, [_replace_segments(database, documents)])


def delete_segments(database: sqlite3.Connection, where_clause: str, *parameters: object) -> None:
    sql = f"SELECT first_rowid, entries FROM segments WHERE {where_clause} ORDER BY address"
    for first_rowid, blob in database.execute(sql, parameters).fetchall():
        text = zstd.decompress(blob) if blob.startswith(ZSTD_MAGIC) else zlib.decompress(blob)
        database.executemany(
            "INSERT INTO entries (entries, rowid, keys) VALUES ('delete', ?, ?)",
            zip(count(first_rowid, 1 << SPEAKER_BITS), text.decode().split("\n") if text else []),
        )
        database.execute("DELETE FROM segments WHERE address = ?", [first_rowid >> SEGMENT_SHIFT])


def _replace_segments(database: sqlite3.Connection, documents: Sequence[EncodedDocument]) -> bytes:
    """Write the rows of `segments`, and return the parameter of INSERT_ENTRIES_SQL."""
    documents_by_key = {item.document.segment_key.packed: item for item in documents}
    key_filter = "address IN (SELECT value FROM json_each(?))"
    sql = f"SELECT address, revision FROM segments WHERE {key_filter}"
    replaced_keys = []
    for key, revision in database.execute(sql, [json.dumps(list(documents_by_key))]).fetchall():
        if revision > documents_by_key[key].revision:
            del documents_by_key[key]
        else:
            replaced_keys.append(key)
    delete_segments(database, key_filter, json.dumps(replaced_keys))
    assign_speaker_number = cache(partial(_assign_speaker_number, database))
    segment_rows, entries_by_rowid = [], {}
    for key, (document, revision, blob, entries_json) in documents_by_key.items():
        number = assign_speaker_number(document.segment_key.recording_id, document.speaker_id)
        first_rowid = key << SEGMENT_SHIFT | number
        segment_rows.append((key, revision, first_rowid, blob))
        entries_by_rowid[first_rowid] = entries_json
    database.executemany("INSERT INTO segments VALUES (?, ?, ?, ?)", segment_rows)
    return msgspec.json.encode(entries_by_rowid)


def _assign_speaker_number(database: sqlite3.Connection, recording_id: int, speaker_id: int) -> int:
    """Return the speaker's number in the recording: 0 for no speaker, or if none is left."""
    sql = "SELECT speaker, number FROM speakers WHERE recording = ?"
    numbers: dict[int, int] = {NO_SPEAKER: 0, **dict(database.execute(sql, [recording_id]))}
    if speaker_id not in numbers and len(numbers) <= SPEAKER_MASK:
        numbers[speaker_id] = len(numbers)
        row = recording_id, numbers[speaker_id], speaker_id
        database.execute("INSERT INTO speakers VALUES (?, ?, ?)", row)
    return numbers.get(speaker_id, 0)
