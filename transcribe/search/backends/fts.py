"""The SQLite FTS5 backend: one row per entry.

The index is a separate file, so that indexing never holds the write lock that edits need.
"""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from timedtext.exceptions import Message
from transcribe.core.disk import DISK_FULL_MESSAGE, is_disk_full_error
from transcribe.search.analysis.documents import (
    MAX_ENTRY_COUNT,
    NO_SPEAKER,
    IndexDocument,
    SegmentKey,
)
from transcribe.search.backends.base import RecordingSpeaker
from transcribe.search.backends.fts_patterns import PatternEvaluator, Rowids
from transcribe.search.backends.fts_tables import (
    RECORDING_SHIFT,
    SCHEMA,
    SEGMENT_SHIFT,
    SPEAKER_BITS,
    SPEAKER_MASK,
    BulkWriter,
    delete_segments,
    encode_documents,
    write_documents,
)
from transcribe.search.exceptions import IndexMissingError, IndexUnavailableError
from transcribe.search.query.plans import (
    And,
    Expression,
    Leaf,
    Pattern,
    QueryPlan,
    Target,
    TermConstraint,
)

BUSY_TIMEOUT_SECONDS = 5
MMAP_SIZE_BYTES = 2**31
# `hashsize` is the bytes of postings that FTS5 buffers before it writes a b-tree. A bulk load
# merges its b-trees only at the end, unless there are `crisismerge` of them.
INCREMENTAL_OPTIONS = {"hashsize": 2**25, "automerge": 8, "crisismerge": 16}
BULK_LOAD_OPTIONS = {**INCREMENTAL_OPTIONS, "automerge": 0, "crisismerge": 512}


class FtsBackend:
    def __init__(self, path: Path) -> None:
        self._path = path
        # Set within `share_connection`.
        self._shared_database: sqlite3.Connection | None = None
        # Set within `open_bulk_load`.
        self._bulk_writer: BulkWriter | None = None
        # A search reads the hits of one plan several times: for its counts and for each batch.
        self._pattern_hits: list[tuple[QueryPlan, Rowids]] = []

    def ping(self) -> None:
        """Check that this build of SQLite has FTS5."""
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(SCHEMA)

    def create_index(self) -> None:
        self._path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(self._path)) as database, database:
            database.executescript(SCHEMA)
            _configure_table(database, INCREMENTAL_OPTIONS)

    def drop_index(self) -> None:
        for path in self._path.parent.glob(f"{self._path.name}*"):
            path.unlink(missing_ok=True)

    @contextmanager
    def share_connection(self) -> Iterator[sqlite3.Connection]:
        with self._open_database() as database:
            self._shared_database = database
            try:
                yield database
            finally:
                self._shared_database = None

    @contextmanager
    def open_bulk_load(self) -> Iterator[None]:
        """Use one transaction, and merge FTS5's b-trees only at its end."""
        with self.share_connection() as database:
            # A write-ahead log would hold a second copy of every page.
            database.execute("PRAGMA journal_mode = DELETE")
            _configure_table(database, BULK_LOAD_OPTIONS)
            with ThreadPoolExecutor(1) as executor:
                self._bulk_writer = writer = BulkWriter(database, executor)
                try:
                    yield
                finally:
                    self._bulk_writer = None
                writer.write_remaining_documents()
            database.execute("INSERT INTO entries (entries) VALUES ('optimize')")
            _configure_table(database, INCREMENTAL_OPTIONS)
            # Merging frees the pages of the old b-trees. Each step of this releases one page.
            database.execute("PRAGMA incremental_vacuum").fetchall()
            database.commit()
            database.execute("PRAGMA journal_mode = WAL")

    def store_documents(self, documents: Sequence[IndexDocument], revision: int) -> None:
        encoded_documents = encode_documents(documents, revision)
        if self._bulk_writer:
            self._bulk_writer.add_documents(encoded_documents)
        else:
            with self._open_database(for_writing=True) as database:
                write_documents(database, encoded_documents)

    def delete_recording(self, recording_id: int) -> None:
        key_range = SegmentKey(recording_id, 0).packed, SegmentKey(recording_id + 1, 0).packed
        with self._open_database(for_writing=True) as database:
            delete_segments(database, "address >= ? AND address < ?", *key_range)
            database.execute("DELETE FROM speakers WHERE recording = ?", [recording_id])

    def refresh_index(self) -> None:
        """Do nothing, since a write is visible as soon as it is committed."""

    def find_segments(self, plan: QueryPlan, after: SegmentKey, limit: int) -> list[SegmentKey]:
        if plan.key_patterns:
            rowids = self._find_pattern_hits(plan)
            start = np.searchsorted(rowids, (after.packed + 1) << SEGMENT_SHIFT)
            keys = np.unique(rowids[start : start + limit * MAX_ENTRY_COUNT] >> SEGMENT_SHIFT)
            return list(map(SegmentKey.from_packed, keys[:limit].tolist()))
        from_clause, parameters = _build_from_clause(plan, after)
        sql = f"SELECT rowid >> {SEGMENT_SHIFT} {from_clause} ORDER BY rowid"
        packed_keys: dict[int, None] = {}
        with self._open_database() as database:
            for (packed_key,) in database.execute(sql, parameters):
                packed_keys[packed_key] = None
                if len(packed_keys) == limit:
                    break
        return list(map(SegmentKey.from_packed, packed_keys))

    def count_hits(self, plan: QueryPlan, limit: int) -> int:
        if plan.key_patterns:
            return len(self._find_pattern_hits(plan))
        from_clause, parameters = _build_from_clause(plan)
        sql = f"SELECT count(*) FROM (SELECT 1 {from_clause} LIMIT {limit + 1})"
        with self._open_database() as database:
            return int(database.execute(sql, parameters).fetchone()[0])

    def count_hits_by_speaker(self, plan: QueryPlan) -> Counter[RecordingSpeaker]:
        hit_group_ids = self._find_group_ids(plan)
        with self._open_database() as database:
            sql = f"SELECT recording << {SPEAKER_BITS} | number, speaker FROM speakers"
            speaker_ids = dict(database.execute(sql))
        group_ids, counts = np.unique(hit_group_ids, return_counts=True)
        hit_counts: Counter[RecordingSpeaker] = Counter()
        for group_id, hit_count in zip(group_ids.tolist(), counts.tolist(), strict=True):
            speaker_id = speaker_ids.get(group_id, NO_SPEAKER)
            hit_counts[RecordingSpeaker(group_id >> SPEAKER_BITS, speaker_id)] = hit_count
        return hit_counts

    def _find_group_ids(self, plan: QueryPlan) -> NDArray[np.int64]:
        """Return, for each hit, its recording id and its speaker's number in one integer."""
        if plan.key_patterns:
            rowids = self._find_pattern_hits(plan)
            return rowids >> RECORDING_SHIFT << SPEAKER_BITS | rowids & SPEAKER_MASK
        from_clause, parameters = _build_from_clause(plan)
        group_id_sql = f"rowid >> {RECORDING_SHIFT} << {SPEAKER_BITS} | (rowid & {SPEAKER_MASK})"
        with self._open_database() as database:
            # GROUP BY takes twice as long as concatenating the ids and counting them in NumPy.
            sql = f"SELECT group_concat({group_id_sql}) {from_clause}"
            (group_ids_csv,) = database.execute(sql, parameters).fetchone()
        return np.fromstring(group_ids_csv or "", np.int64, sep=",")

    def _find_pattern_hits(self, plan: QueryPlan) -> Rowids:
        recording_ids = plan.recording_ids
        for cached_plan, rowids in self._pattern_hits:
            is_same_query = replace(plan, recording_ids=cached_plan.recording_ids) == cached_plan
            if is_same_query and set(recording_ids).issubset(cached_plan.recording_ids):
                if len(recording_ids) == len(cached_plan.recording_ids):
                    return rowids
                return rowids[np.isin(rowids >> RECORDING_SHIFT, recording_ids)]
        id_range = _get_recording_range(plan)
        rowid_range = range(id_range.start << RECORDING_SHIFT, id_range.stop << RECORDING_SHIFT)
        with self._open_database() as database:
            rowids = PatternEvaluator(database, rowid_range, SEGMENT_SHIFT).find_hits(plan)
        rowids = rowids[np.isin(rowids >> RECORDING_SHIFT, recording_ids)]
        self._pattern_hits.append((plan, rowids))
        return rowids

    @contextmanager
    def _open_database(self, for_writing: bool = False) -> Iterator[sqlite3.Connection]:
        """Open a connection with a transaction, and convert SQLite's errors to index errors."""
        if self._shared_database:
            yield self._shared_database
            return
        uri = f"{self._path.as_uri()}?mode=rw"
        try:
            database = sqlite3.connect(
                uri, timeout=BUSY_TIMEOUT_SECONDS, uri=True, check_same_thread=False
            )
            with closing(database), database:
                if for_writing:
                    database.execute("BEGIN IMMEDIATE")
                else:
                    # A new connection has an empty page cache, and would copy each page it reads.
                    database.execute(f"PRAGMA mmap_size = {MMAP_SIZE_BYTES}")
                yield database
        except sqlite3.DatabaseError as error:
            if is_disk_full_error(error):
                raise IndexUnavailableError(DISK_FULL_MESSAGE) from error
            message = Message(
                "The search index fails: %(cause)s. If this lasts, run `doslova reindex`.",
                cause=error,
            )
            error_class = IndexUnavailableError if self._path.exists() else IndexMissingError
            raise error_class(message) from error


def _configure_table(database: sqlite3.Connection, options: dict[str, int]) -> None:
    database.executemany("INSERT INTO entries (entries, rank) VALUES (?, ?)", options.items())


def _build_from_clause(
    plan: QueryPlan, after: SegmentKey | None = None
) -> tuple[str, list[object]]:
    """Return the FROM and WHERE clauses that select the hits of `plan`, and their parameters."""
    id_range = _get_recording_range(plan)
    min_key = max(SegmentKey(id_range.start, 0).packed, after.packed + 1 if after else 0)
    match_clause = (
        f"FROM entries WHERE entries MATCH ? AND rowid >= {min_key << SEGMENT_SHIFT} "
        f"AND rowid < {id_range.stop << RECORDING_SHIFT}"
    )
    filter_operator, filter_ids = _build_recording_filter(plan)
    parameters: list[object] = [
        " AND ".join([_translate_target(plan.target), *map(_translate_constraint, plan.filters)]),
        json.dumps(filter_ids),
    ]

    def translate_condition(condition: Expression[Target]) -> str:
        if isinstance(condition, Leaf):
            parameters.append(_translate_target(condition.value))
            return f"rowid >> {SEGMENT_SHIFT} IN (SELECT rowid >> {SEGMENT_SHIFT} {match_clause})"
        clauses = list(map(translate_condition, condition.operands))
        if not isinstance(condition, And):
            return _join_with_or(clauses)
        clauses += (f"NOT {translate_condition(operand)}" for operand in condition.negated_operands)
        return f"({' AND '.join(clauses)})"

    id_list = "(SELECT value FROM json_each(?))"
    sql = f"{match_clause} AND rowid >> {RECORDING_SHIFT} {filter_operator} {id_list}"
    if plan.condition:
        sql += f" AND {translate_condition(plan.condition)}"
    return sql, parameters


def _get_recording_range(plan: QueryPlan) -> range:
    return range(plan.recording_ids[0], plan.recording_ids[-1] + 1)


def _build_recording_filter(plan: QueryPlan) -> tuple[str, list[int]]:
    """Return the operator and the shorter list that select the plan's ids from their range."""
    recording_ids, id_range = plan.recording_ids, _get_recording_range(plan)
    if len(id_range) > 2 * len(recording_ids):
        return "IN", list(recording_ids)
    is_included = np.zeros(len(id_range), bool)
    is_included[np.array(recording_ids) - id_range.start] = True
    return "NOT IN", (np.flatnonzero(~is_included) + id_range.start).tolist()


def _translate_target(target: Target) -> str:
    # FTS5 expands a prefix each time that it occurs, so each last constraint is factored out.
    heads_by_last_constraint: dict[TermConstraint, list[Pattern]] = defaultdict(list)
    for pattern in target:
        heads_by_last_constraint[pattern[-1]].append(pattern[:-1])
    expressions = []
    for last_constraint, heads in heads_by_last_constraint.items():
        expression = _translate_constraint(last_constraint)
        if all(heads):
            head_expressions = [" AND ".join(map(_translate_constraint, head)) for head in heads]
            expression += f" AND {_join_with_or(head_expressions)}"
        expressions.append(expression)
    return _join_with_or(expressions)


def _translate_constraint(constraint: TermConstraint) -> str:
    # A key never contains a quotation mark, so it needs no escaping.
    key_expressions = [f'"{constraint.distance}{key}"' for key in constraint.keys]
    prefix_expressions = [f'"{constraint.distance}{prefix}"*' for prefix in constraint.prefixes]
    return _join_with_or(key_expressions + prefix_expressions)


def _join_with_or(expressions: Sequence[str]) -> str:
    return f"({' OR '.join(expressions)})"
