"""The columns of a metadata sheet, and the parsing of its cells."""

from pathlib import Path

import regex

from transcribe.catalog.headings import get_column_name, is_standard_heading
from transcribe.core.exceptions import ServiceError
from transcribe.exchange.sheets import Sheet, read_sheet

# The columns that set a field of `Recording`. "file" and "checksum" identify the recording.
METADATA_FIELDS = ("title", "date", "source", "rights", "tags")
# The key of a transcript's metadata that holds its field values, as a JSON object by heading.
FIELD_VALUES_KEY = "fields"
MAX_CELL_LENGTHS = {"title": 300, "source": 500, "rights": 10_000, "tags": 500}


def read_metadata_sheet(path: Path, encoding: str = "") -> Sheet | None:
    """Return None unless the header has the column "file" and another one."""
    # A row with a standard heading is preferred, because a note above it may start with "File".
    return read_sheet(path, _is_standard_header, encoding) or read_sheet(
        path, _is_custom_header, encoding
    )


def is_metadata_sheet(path: Path, encoding: str = "") -> bool:
    """Return whether the header has "file" and a standard heading, unlike an unrelated table."""
    try:
        return read_sheet(path, _is_standard_header, encoding) is not None
    except ServiceError:
        # It has such a header and exceeds a limit, which its import reports.
        return True
    except ValueError:
        return False


def parse_metadata_value(field_name: str, cell: str) -> object:
    """Return the value of the `Recording` text field for `cell`, or raise ServiceError."""
    if len(cell) > (max_length := MAX_CELL_LENGTHS[field_name]):
        raise ServiceError(
            "“%(column)s” is longer than %(limit)d characters.", column=field_name, limit=max_length
        )
    if field_name == "tags":
        return parse_tags(cell)
    return cell if field_name == "rights" else " ".join(cell.split())


def parse_tags(text: str) -> list[str]:
    """Return the distinct tags in `text`, sorted. Commas, semicolons or newlines separate them."""
    return sorted({" ".join(tag.split()) for tag in regex.split("[,;\n]", text)} - {""})


def _is_standard_header(cells: list[str]) -> bool:
    columns = set(map(get_column_name, cells))
    return "file" in columns and (
        not columns.isdisjoint(METADATA_FIELDS) or any(map(is_standard_heading, cells))
    )


def _is_custom_header(cells: list[str]) -> bool:
    return {"file", ""} <= set(map(get_column_name, filter(None, cells)))
