"""Reading and decoding of user-supplied text files."""

import re
from pathlib import Path

import chardet

from timedtext.exceptions import FormatError

MAX_FILE_MEGABYTES = 100
# The candidates for a format that must be Unicode. Detection then ends in UTF-8 if none fits.
UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Several carriage returns before a line feed are one line ending that was converted twice.
LINE_ENDING = re.compile(r"(?<!\r)\r*\n|\r")
ANSI_COLOR = re.compile(r"\x1b\[[\d;]*m")
OPENING_CODE_FENCE = re.compile(r"\A\s*+```\w*")


def read_bytes(path: Path) -> bytes:
    """Return the file's content. Raise FormatError if it is unreadable, empty or too large."""
    max_bytes = MAX_FILE_MEGABYTES * 10**6
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise FormatError("The file cannot be opened: %(cause)s.", cause=error.strerror) from error
    if len(data) > max_bytes:
        raise FormatError("The file is larger than %(limit)s MB.", limit=MAX_FILE_MEGABYTES)
    if not data:
        raise FormatError("The file is empty.")
    return data


def decode_text(
    data: bytes, encoding: str | None = None, is_unicode: bool = False
) -> tuple[str, str]:
    """Return the text, with line endings unchanged, and `encoding`, which is detected if empty.

    With `is_unicode`, no 8-bit encoding is detected, so an invalid byte raises FormatError.
    """
    encoding = (
        encoding
        or chardet.detect(
            data,
            max_bytes=len(data),
            include_encodings=UNICODE_ENCODINGS if is_unicode else None,
            no_match_encoding="utf-8" if is_unicode else "cp1252",
        )["encoding"]
    )
    if encoding is None:
        raise FormatError("The file is not text.")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        raise FormatError(
            "Line %(line_number)s cannot be read as %(encoding)s. "
            "Correct it, save the file as UTF-8, or name its encoding.",
            line_number=len(split_lines(error.object[: error.start].decode(encoding, "replace"))),
            encoding=encoding,
        ) from error
    except (LookupError, ValueError) as error:
        raise FormatError(
            "“%(encoding)s” is no encoding. Try utf-8 or windows-1250.", encoding=encoding
        ) from error


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode_text(read_bytes(path), encoding)[0]


def remove_paste_artifacts(text: str) -> str:
    """Remove terminal colors, and a Markdown code fence around the whole text."""
    text = ANSI_COLOR.sub("", text)
    if (fence := OPENING_CODE_FENCE.match(text)) and text.rstrip().endswith("\n```"):
        return text[fence.end() :].rstrip().removesuffix("```")
    return text


def split_lines(text: str) -> list[str]:
    return LINE_ENDING.split(text)
