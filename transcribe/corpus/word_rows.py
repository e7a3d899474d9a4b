"""The stored form of words."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec

from timedtext.records import Check, Origin, Phone, Word
from timedtext.tokenizer import join_occurrences
from transcribe.corpus.trust import FLAGGED_CHECKS


def get_word_ids(rows: Sequence[WordRow]) -> list[int]:
    return [row.id for row in rows]


def join_row_text(rows: Sequence[WordRow]) -> str:
    return join_occurrences(row.occurrence for row in rows)


# Replaces the text of a restricted word in the change log.
REDACTED_TEXT = "[restricted]"


class WordRow(NamedTuple):
    """One word, stored as a JSON array. The number and the order of the columns must not change."""

    id: int
    occurrence: str
    # Seconds, rounded to milliseconds.
    start: float
    end: float
    # The values of `Origin` and `Check`.
    origin: str
    check: str
    confidence: float | None
    spoken: str
    # The id of the edit that wrote or confirmed the word, or 0.
    edit: int
    # 0 if the times are an estimate, else 1.
    timed: int
    # `symbol start end` for each phone, in milliseconds from the word's start. It is one string so
    # that loading a long transcript does not parse phones that it will not show.
    phones: str


# Like `WordRow._make`, without a Python call for each row.
_build_word_row = partial(tuple.__new__, WordRow)
# Calling an enum class takes ten times as long as these lookups.
ORIGINS_BY_VALUE = {origin.value: origin for origin in Origin}
CHECKS_BY_VALUE = {check.value: check for check in Check}


def load_word_rows(json_arrays: Iterable[Iterable[Any]]) -> list[WordRow]:
    """Convert parsed JSON to rows. Model fields do this already; raw SQL and files do not."""
    return list(map(_build_word_row, json_arrays))


def parse_word_rows(json_text: str) -> list[WordRow]:
    return load_word_rows(msgspec.json.decode(json_text))


def pack_words(words: Iterable[Word]) -> list[WordRow]:
    return [_pack_word(word) for word in words]


def unpack_words(rows: Iterable[WordRow], include_phones: bool = True) -> tuple[Word, ...]:
    """Without `include_phones`, `Word.phones` is empty, which saves most of the time."""
    return tuple([_unpack_word(row, include_phones) for row in rows])


def compute_row_midpoint(row: WordRow) -> float:
    return (row.start + row.end) / 2


def compute_row_overlap(row: WordRow, other: WordRow) -> float:
    """Return the seconds that two words share, or the negated gap between them."""
    return min(row.end, other.end) - max(row.start, other.start)


def is_flagged(row: WordRow) -> bool:
    """Return whether the word awaits review."""
    return row.check in FLAGGED_CHECKS


def is_flagged_import(row: WordRow) -> bool:
    return row.origin == Origin.IMPORTED and is_flagged(row)


def get_phone_symbols(row: WordRow) -> tuple[str, ...]:
    return tuple(row.phones.split()[::3])


def _to_milliseconds(seconds: float) -> int:
    return round(float(seconds) * 1000)


def _pack_word(word: Word) -> WordRow:
    start_ms = _to_milliseconds(word.start)
    return WordRow(
        id=word.id,
        occurrence=word.occurrence,
        start=start_ms / 1000,
        end=_to_milliseconds(word.end) / 1000,
        origin=word.origin.value,
        check=word.check.value,
        confidence=None if word.confidence is None else round(float(word.confidence), 3),
        spoken=word.spoken,
        edit=word.edit,
        timed=int(word.timed),
        phones=" ".join(_pack_phone(phone, start_ms) for phone in word.phones),
    )


def _pack_phone(phone: Phone, word_start_ms: int) -> str:
    start_ms, end_ms = _to_milliseconds(phone.start), _to_milliseconds(phone.end)
    return f"{phone.symbol} {start_ms - word_start_ms} {end_ms - word_start_ms}"


def _unpack_word(row: WordRow, include_phones: bool) -> Word:
    return Word(
        row.occurrence,
        row.start,
        row.end,
        row.id,
        row.spoken,
        _unpack_phones(row) if include_phones else (),
        row.confidence,
        ORIGINS_BY_VALUE[row.origin],
        CHECKS_BY_VALUE[row.check],
        row.edit,
        bool(row.timed),
    )


def _unpack_phones(row: WordRow) -> tuple[Phone, ...]:
    fields, offset_ms = row.phones.split(), _to_milliseconds(row.start)
    phone_fields = zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    return tuple(
        Phone(symbol, (offset_ms + int(start_ms)) / 1000, (offset_ms + int(end_ms)) / 1000)
        for symbol, start_ms, end_ms in phone_fields
    )
