"""Reading a CSV, TSV or XLSX file as the rows below its header."""

import io
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import regex

from timedtext.io.tabular import Dialect, parse_table
from timedtext.io.text import decode_text, read_bytes
from timedtext.io.xml import open_office_archive
from transcribe.core.downloads import unescape_formula
from transcribe.core.exceptions import ServiceError

SHEET_EXTENSIONS = (".csv", ".tsv", ".xlsx")
CSV_DIALECT = Dialect("\t;,|", has_quoted_tsv=True)
MAX_ROW_COUNT = 100_000
MAX_COLUMN_COUNT = 200
# A title and notes may precede the header.
MAX_HEADER_ROW = 50
# The parts of a number format that are no date codes: quoted or escaped text, and locale tags.
FORMAT_LITERAL_PATTERN = regex.compile(r'"[^"]*"|\\.|\[[^\]]*\]')

type HeaderPredicate = Callable[[list[str]], bool]


class SheetRow(NamedTuple):
    # 1-based, as a spreadsheet shows it.
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    # The non-blank rows below the header.
    rows: list[SheetRow]
    # Empty for a workbook.
    encoding: str = ""
    # The names of a workbook's other worksheets that are not empty.
    unread_worksheets: tuple[str, ...] = ()


def is_sheet_file(path: Path) -> bool:
    return path.suffix.lower() in SHEET_EXTENSIONS


def read_sheet(path: Path, is_header: HeaderPredicate, encoding: str) -> Sheet | None:
    """Read the first worksheet, or use the first delimiter, that yields a header.

    Return None if there is no header. An empty `encoding` is detected.
    """
    data = read_bytes(path)
    if path.suffix.lower() == ".xlsx":
        return _parse_workbook(data, is_header)
    return _parse_csv(data, is_header, encoding)


def _parse_csv(data: bytes, is_header: HeaderPredicate, encoding: str) -> Sheet | None:
    text, encoding = decode_text(data, encoding)
    table = parse_table(
        text,
        lambda cells, _delimiter: is_header(_normalize_csv_cells(cells)),
        CSV_DIALECT,
        MAX_HEADER_ROW,
    )
    if table is None:
        return None
    rows = (SheetRow(row.number, _normalize_csv_cells(row.cells)) for row in table.rows)
    return _build_sheet(_normalize_csv_cells(table.header), rows, encoding)


def _parse_workbook(data: bytes, is_header: HeaderPredicate) -> Sheet | None:
    # openpyxl is slow to import, and only this function needs it.
    from openpyxl import load_workbook

    with _convert_workbook_errors(data), warnings.catch_warnings(action="ignore"):
        workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for worksheet in workbook.worksheets:
        rows = _iter_worksheet_rows(data, worksheet)
        for row in islice(rows, MAX_HEADER_ROW):
            if is_header(row.cells):
                unread_worksheets = tuple(
                    other.title
                    for other in workbook.worksheets
                    if other is not worksheet and _has_values(data, other)
                )
                return _build_sheet(row.cells, rows, "", unread_worksheets)
    return None


def _iter_worksheet_rows(data: bytes, worksheet: Any) -> Iterator[SheetRow]:
    # A read-only workbook is parsed lazily, so iteration can fail too.
    with _convert_workbook_errors(data):
        # Without this, every row is padded or cut to the dimensions that the file declares.
        worksheet.reset_dimensions()
        for number, cells in enumerate(worksheet.iter_rows(max_row=MAX_ROW_COUNT + 1), 1):
            texts = list(map(_read_workbook_cell, cells[:MAX_COLUMN_COUNT]))
            # One cell past the limit is enough to report it.
            overflow = (cell for cell in cells[MAX_COLUMN_COUNT:] if cell.value is not None)
            yield SheetRow(number, [*texts, *map(_read_workbook_cell, islice(overflow, 1))])


def _has_values(data: bytes, worksheet: Any) -> bool:
    rows = islice(_iter_worksheet_rows(data, worksheet), MAX_HEADER_ROW)
    return any(any(row.cells) for row in rows)


def _read_workbook_cell(cell: Any) -> str:
    """Return the cell's text. A date that is formatted without its day is a month or a year."""
    if isinstance(cell.value, date):
        codes = FORMAT_LITERAL_PATTERN.sub("", cell.number_format.lower())
        if "y" in codes and "d" not in codes:
            return cell.value.isoformat()[: len("1984-03" if "m" in codes else "1984")]
    return _normalize_cell(cell.value)


@contextmanager
def _convert_workbook_errors(data: bytes) -> Iterator[None]:
    """Raise FormatError if the workbook `data` is too large or turns out to be corrupt."""
    with open_office_archive(data, "Excel"):
        try:
            yield
        # openpyxl has no exception class for a corrupt workbook.
        except (ValueError, TypeError, IndexError, OSError, SyntaxError, AttributeError) as error:
            raise BadZipFile from error


def _build_sheet(
    header: list[str],
    rows: Iterable[SheetRow],
    encoding: str,
    unread_worksheets: tuple[str, ...] = (),
) -> Sheet:
    """Keep the non-blank `rows`. Raise ServiceError if there are too many rows or columns."""
    non_blank_rows = list(islice((row for row in rows if any(row.cells)), MAX_ROW_COUNT + 1))
    if non_blank_rows and non_blank_rows[-1].number > MAX_ROW_COUNT:
        raise ServiceError("The sheet has more than %(limit)d rows.", limit=MAX_ROW_COUNT)
    if any(header[MAX_COLUMN_COUNT:]):
        raise ServiceError("The sheet has more than %(limit)d columns.", limit=MAX_COLUMN_COUNT)
    return Sheet(header[:MAX_COLUMN_COUNT], non_blank_rows, encoding, unread_worksheets)


def _normalize_csv_cells(cells: list[str]) -> list[str]:
    return [unescape_formula(_normalize_cell(cell)) for cell in cells]


def _normalize_cell(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value).replace("\0", "").replace("\r\n", "\n")
    return unicodedata.normalize("NFC", text).strip()
