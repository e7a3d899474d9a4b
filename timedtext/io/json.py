"""Parsing of untrusted JSON, and type-checked access to the fields of its objects."""

import json
import math
import unicodedata
from collections.abc import Iterable
from typing import Any

from timedtext.exceptions import FormatError
from timedtext.timestamps import MAX_SECONDS

type JsonObject = dict[str, Any]


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(
            "Line %(line_number)s is not valid JSON: %(cause)s.",
            line_number=error.lineno,
            cause=error.msg,
        ) from error
    except (RecursionError, ValueError) as error:
        raise FormatError("The JSON is nested too deeply, or a number is too long.") from error


def get_objects(row: JsonObject, key: str) -> list[JsonObject]:
    value = row.get(key) or []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise FormatError("“%(key)s” must be a list of objects.", key=key)
    return value


def get_text(row: JsonObject, key: str) -> str:
    value = row.get(key)
    if isinstance(value, list | dict):
        raise FormatError("“%(key)s” must be text.", key=key)
    # JSON can encode NUL and lone surrogates, which databases do not store.
    text = "" if value is None else str(value).replace("\0", "").encode(errors="replace").decode()
    return unicodedata.normalize("NFC", text)


def get_number(row: JsonObject, key: str) -> float | None:
    """Return the value clamped to at least 0, or None if it is absent or not finite."""
    if row.get(key) in (None, ""):
        return None
    try:
        value = float(row[key])
    except (TypeError, ValueError, OverflowError) as error:
        raise FormatError(
            "“%(key)s” must be a number, not %(value)s.", key=key, value=repr(row[key])[:30]
        ) from error
    # WhisperX writes NaN for a word that it could not align.
    if not math.isfinite(value):
        return None
    if value > MAX_SECONDS:
        raise FormatError("“%(key)s” is too large.", key=key)
    return max(value, 0.0)


def get_confidence(row: JsonObject, keys: Iterable[str]) -> float | None:
    """Return the first number that is present under one of `keys`, clamped to [0, 1]."""
    values = (get_number(row, key) for key in keys)
    return next((min(value, 1.0) for value in values if value is not None), None)


def get_time_range(row: JsonObject) -> tuple[float, float]:
    start, end = get_number(row, "start"), get_number(row, "end")
    if start is None or end is None:
        raise FormatError("It needs a “start” and an “end”.")
    # WhisperX can write `end` < `start` for a segment that it could not align.
    return min(start, end), max(start, end)
