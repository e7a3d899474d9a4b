"""Analyzes a segment into term sequences, and builds its index document."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from itertools import chain, islice, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import connection

from timedtext.records import Origin
from transcribe.corpus.models import Segment
from transcribe.corpus.word_rows import WordRow, get_phone_symbols, parse_word_rows
from transcribe.search.analysis.documents import (
    MAX_ENTRY_COUNT,
    NO_SPEAKER,
    IndexDocument,
    SegmentKey,
)
from transcribe.search.analysis.keys import (
    MAX_WINDOW_SIZE,
    KeyKind,
    SerializedKeys,
    TermKeys,
    build_phone_keys,
    build_spoken_keys,
    build_written_keys,
    serialize_keys,
    serialize_word_keys,
)
from transcribe.search.analysis.long_segments import build_summary_entry

# A phrase continues into the speaker's next segment unless the gap is longer than this.
MAX_PHRASE_GAP_SECONDS = 15.0
SEGMENT_FIELDS = ("pk", "recording_id", "place", "start", "end", "speaker_id", "removed", "rows")
SUCCESSOR_CLAUSE = (
    f"WHERE recording_id = %s AND place > %s AND coalesce(speaker_id, {NO_SPEAKER}) = %s "
    "AND NOT removed ORDER BY place LIMIT 1"
)

NO_KEYS = serialize_keys(frozenset())

# Where a hit can start: a word index, and a term index within that word. The term indexes of a
# spoken form count down from 0, so that they differ from those of the written form.
TermPosition = tuple[int, int]


class Layer(IntEnum):
    """A representation of a segment's words."""

    WRITTEN = auto()
    # Like WRITTEN, with the spoken form of each number, symbol or abbreviation.
    SPOKEN = auto()
    PHONES = auto()


class TermSequence(NamedTuple):
    """Parallel lists with one element per term."""

    positions: list[TermPosition]
    term_keys: list[TermKeys]


class AnalyzedSegment:
    def __init__(self, values: Sequence[Any], language_code: str) -> None:
        """`values` are a segment's values of SEGMENT_FIELDS."""
        self.id, recording_id, place, self.start, self.end, self.speaker_id, removed, rows = values
        self.key = SegmentKey(recording_id, place)
        self.rows: list[WordRow] = [] if removed else rows
        self.has_spoken_forms = any(map(attrgetter("spoken"), self.rows))
        self.language_code = language_code
        self._terms_by_layer: dict[Layer, TermSequence] = {}

    @cached_property
    def successor(self) -> AnalyzedSegment | None:
        """The same speaker's next segment. A caller that has loaded it may assign it."""
        parameters = [*self.key, self.speaker_id or NO_SPEAKER]
        return next(iter(fetch_segments(SUCCESSOR_CLAUSE, parameters, self.language_code)), None)

    def iter_continuation(self) -> Iterator[AnalyzedSegment]:
        """Yield this segment, and then the successors into which a phrase may continue."""
        segment = self
        yield segment
        while segment.rows and (successor := segment.successor):
            if successor.start - segment.end > MAX_PHRASE_GAP_SECONDS:
                return
            segment = successor
            yield segment

    def get_terms(self, layer: Layer) -> TermSequence:
        if layer not in self._terms_by_layer:
            self._terms_by_layer[layer] = self._analyze_layer(layer)
        return self._terms_by_layer[layer]

    def get_filter_keys(self, word_index: int) -> tuple[str, str]:
        """Return the origin key and the speaker key of a word."""
        return _build_filter_keys(self.rows[word_index].origin, self.speaker_id)

    def build_document(self) -> IndexDocument:
        entries = self._build_entries()
        if len(entries) > MAX_ENTRY_COUNT:
            entries = [build_summary_entry(entries)]
        return IndexDocument(self.key, self.speaker_id or NO_SPEAKER, entries)

    @cached_property
    def _word_keys(self) -> list[SerializedKeys] | None:
        """Each word's keys of all layers, or None if the layers have different positions."""
        language_code = self.language_code
        word_keys = [
            serialize_word_keys(language_code, row.occurrence, " ".join(get_phone_symbols(row)))
            for row in self.rows
        ]
        return word_keys if all(word_keys) and not self.has_spoken_forms else None

    def _build_entries(self) -> list[bytes]:
        segments = list(islice(self.iter_continuation(), MAX_WINDOW_SIZE))
        filter_keys = [_serialize_filter_keys(row.origin, self.speaker_id) for row in self.rows]
        # In most segments each word is one term, so that one pass serves for all layers.
        word_keys = list(filter(None, [segment._word_keys for segment in segments]))
        if len(word_keys) == len(segments):
            return _append_windows(filter_keys, word_keys)
        # Without spoken forms, the SPOKEN layer would repeat the keys of the WRITTEN layer.
        has_spoken_forms = any(segment.has_spoken_forms for segment in segments)
        entries: dict[TermPosition, bytes] = {}
        for layer in Layer if has_spoken_forms else (Layer.WRITTEN, Layer.PHONES):
            positions = self.get_terms(layer).positions
            heads = [entries.get(position) or filter_keys[position[0]] for position in positions]
            keys = (map(serialize_keys, segment.get_terms(layer).term_keys) for segment in segments)
            entries.update(zip(positions, _append_windows(heads, keys), strict=True))
        return list(entries.values())

    def _analyze_layer(self, layer: Layer) -> TermSequence:
        rows = self.rows
        if layer is Layer.PHONES:
            phone_keys = list(map(build_phone_keys, map(get_phone_symbols, rows)))
            return TermSequence(_list_word_positions(len(rows)), phone_keys)
        if layer is Layer.SPOKEN and not self.has_spoken_forms:
            return self.get_terms(Layer.WRITTEN)
        terms_by_word = [build_written_keys(row.occurrence, self.language_code) for row in rows]
        # Most segments have one term in each word.
        if layer is Layer.WRITTEN and set(map(len, terms_by_word)) == {1}:
            return TermSequence(
                _list_word_positions(len(rows)), [term for (term,) in terms_by_word]
            )
        sequence = TermSequence([], [])
        for word_index, (row, terms) in enumerate(zip(rows, terms_by_word, strict=True)):
            term_indexes: Sequence[int] = range(len(terms))
            if layer is Layer.SPOKEN and row.spoken:
                written_terms, terms = terms, build_spoken_keys(row.spoken, self.language_code)
                term_indexes = _assign_spoken_term_indexes(terms, written_terms)
            sequence.positions.extend(zip(repeat(word_index), term_indexes))
            sequence.term_keys.extend(terms)
        return sequence


def fetch_segments(
    clause: str, parameters: Sequence[int], language_code: str
) -> list[AnalyzedSegment]:
    """Return the segments that the SQL `clause` selects, which follows the table's name.

    The ORM takes longer to compile a search's queries than the database takes to execute them.
    """
    columns = 'id, recording_id, place, start, "end", speaker_id, removed, CAST("rows" AS text)'
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {Segment._meta.db_table} {clause}", parameters)
        return [
            AnalyzedSegment([*values, parse_word_rows(rows_json)], language_code)
            for *values, rows_json in cursor.fetchall()
        ]


def _list_word_positions(word_count: int) -> list[TermPosition]:
    return list(zip(range(word_count), repeat(0)))


def _append_windows(
    entries: Sequence[bytes], keys_by_segment: Iterable[Iterable[SerializedKeys]]
) -> list[bytes]:
    """Return each of `entries` with the keys of the term at its index and of the following ones."""
    terms = chain(chain.from_iterable(keys_by_segment), repeat(NO_KEYS))
    columns = zip(*islice(terms, len(entries) + MAX_WINDOW_SIZE - 1), strict=True)
    keys_by_distance = [column[distance:] for distance, column in enumerate(columns)]
    return list(map(b" ".join, zip(entries, *keys_by_distance, strict=False)))


def _build_filter_keys(origin: str, speaker_id: int | None) -> tuple[str, str]:
    origin_key = KeyKind.AUTOMATIC if origin == Origin.MACHINE else KeyKind.MANUAL
    return origin_key, f"{KeyKind.SPEAKER}{speaker_id or NO_SPEAKER}"


@lru_cache(maxsize=4096)
def _serialize_filter_keys(origin: str, speaker_id: int | None) -> bytes:
    return " ".join(f"0{key}" for key in _build_filter_keys(origin, speaker_id)).encode()


def _assign_spoken_term_indexes(
    spoken_terms: Sequence[TermKeys], written_terms: Sequence[TermKeys]
) -> list[int]:
    """Return 0, -1, -2 and so on, with 0 moved to the term that equals the first written term.

    If "#tag" is spoken as "hash tag", both occurrences of "tag" then have the same position, and
    count as one hit.
    """
    term_indexes = [-index for index in range(len(spoken_terms))]
    for index, term in enumerate(spoken_terms):
        if written_terms and term <= written_terms[0]:
            term_indexes[0], term_indexes[index] = term_indexes[index], 0
            break
    return term_indexes
