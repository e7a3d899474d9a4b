"""Executes a plan that has key patterns on FTS5, whose queries have only terms and prefixes.

A pattern is expanded against the index's vocabulary. FTS5 takes time proportional to the product
of an OR's terms and its rows, so the terms are looked up in batches and combined in NumPy.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from transcribe.search.analysis.keys import WORD_END_MARKER, encode_phones
from transcribe.search.query.key_patterns import FormPattern, PhonePattern
from transcribe.search.query.plans import And, Expression, Leaf, QueryPlan, Target, TermConstraint

# Sorted and distinct.
type Rowids = NDArray[np.int64]

TERM_BATCH_SIZE = 16
MAX_CODE_POINT = "\U0010ffff"
# "row" has each term once. "instance" finds the first term of a range without counting its rows.
VOCABULARY_SCHEMA = """
    CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, entries, row);
    CREATE VIRTUAL TABLE IF NOT EXISTS temp.postings USING fts5vocab(main, entries, instance);
"""


class PatternEvaluator:
    def __init__(
        self, database: sqlite3.Connection, rowid_range: range, segment_shift: int
    ) -> None:
        """Only rows in `rowid_range` are read. `rowid >> segment_shift` identifies a segment."""
        self._database = database
        self._rowid_range = rowid_range
        self._segment_shift = segment_shift
        self._rowids_by_constraint: dict[TermConstraint, Rowids] = {}
        database.executescript(VOCABULARY_SCHEMA)

    def find_hits(self, plan: QueryPlan) -> Rowids:
        rowids = _intersect(
            [self._find_target(plan.target), *map(self._find_entries, plan.filters)]
        )
        if plan.condition:
            segment_keys = self._find_segments(plan.condition)
            rowids = rowids[np.isin(rowids >> self._segment_shift, segment_keys)]
        return rowids

    def _find_segments(self, condition: Expression[Target]) -> Rowids:
        if isinstance(condition, Leaf):
            return np.unique(self._find_target(condition.value) >> self._segment_shift)
        operand_keys = map(self._find_segments, condition.operands)
        if not isinstance(condition, And):
            return _unite(operand_keys)
        excluded_keys = _unite(map(self._find_segments, condition.negated_operands))
        return np.setdiff1d(_intersect(operand_keys), excluded_keys)

    def _find_target(self, target: Target) -> Rowids:
        return _unite(_intersect(map(self._find_entries, pattern)) for pattern in target)

    def _find_entries(self, constraint: TermConstraint) -> Rowids:
        if constraint not in self._rowids_by_constraint:
            batches = batched(self._iter_expressions(constraint), TERM_BATCH_SIZE, strict=False)
            self._rowids_by_constraint[constraint] = _unite(map(self._fetch_rowids, batches))
        return self._rowids_by_constraint[constraint]

    def _fetch_rowids(self, expressions: Iterable[str]) -> Rowids:
        sql = (
            "SELECT group_concat(rowid) FROM entries"
            " WHERE entries MATCH ? AND rowid >= ? AND rowid < ?"
        )
        parameters = " OR ".join(expressions), self._rowid_range.start, self._rowid_range.stop
        (rowids_csv,) = self._database.execute(sql, parameters).fetchone()
        return np.fromstring(rowids_csv or "", np.int64, sep=",")

    def _iter_expressions(self, constraint: TermConstraint) -> Iterator[str]:
        distance = constraint.distance
        yield from (f'"{distance}{key}"' for key in constraint.keys)
        yield from (f'"{distance}{prefix}"*' for prefix in constraint.prefixes)
        for pattern in constraint.key_patterns:
            prefix = f"{distance}{pattern.key_kind}"
            if isinstance(pattern, FormPattern):
                sql = "SELECT term FROM terms WHERE term >= ? AND term <= ?"
                rows = self._database.execute(sql, [prefix, prefix + MAX_CODE_POINT])
                yield from [f'"{term}"' for (term,) in rows if pattern.matches(term[1:])]
            else:
                yield from self._expand_phone_pattern(prefix, pattern)

    def _expand_phone_pattern(self, initial_prefix: str, pattern: PhonePattern) -> list[str]:
        """Extend the prefixes by one phone at a time, and drop those that no term has."""
        prefixes = [initial_prefix]
        for phone_set in pattern.phone_sets:
            candidates = (
                prefix + encode_phones([phone]) for prefix in prefixes for phone in phone_set
            )
            prefixes = list(filter(self._has_prefix, candidates))
        ending = f'{WORD_END_MARKER}"' if pattern.ends_word else '"*'
        return [f'"{prefix}{ending}' for prefix in prefixes]

    def _has_prefix(self, prefix: str) -> bool:
        sql = "SELECT 1 FROM postings WHERE term >= ? AND term <= ? LIMIT 1"
        return bool(self._database.execute(sql, [prefix, prefix + MAX_CODE_POINT]).fetchone())


def _unite(arrays: Iterable[Rowids]) -> Rowids:
    return np.unique(np.concatenate([np.empty(0, np.int64), *arrays]))


def _intersect(arrays: Iterable[Rowids]) -> Rowids:
    return reduce(lambda left, right: np.intersect1d(left, right, assume_unique=True), arrays)
