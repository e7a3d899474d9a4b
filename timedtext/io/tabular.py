"""The CSV and TSV reader: it finds the delimiter and the header row together."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from timedtext.exceptions import FormatError, Message
from timedtext.io.text import split_lines

QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
# A cell spans lines only if quotation marks wrap it and it has no tab, which would start a new row.
TSV_CELL = r"""(?: *"(?:[^"\t]++|"")*+" *(?![^\t\r\n])|[^\t\r\n]*+)"""
TSV_ROW = re.compile(rf"(?!\Z)({TSV_CELL}(?:\t{TSV_CELL})*+)(?:\r\n|[\r\n]|\Z)")


class CsvSyntaxError(FormatError):
    def __init__(self, line_number: int, cause: str) -> None:
        super().__init__(
            Message("Line %(line_number)s: %(cause)s.", line_number=line_number, cause=cause)
        )
        self.line_number = line_number
        self.cause = cause


@dataclass(frozen=True, slots=True)
class Dialect:
    # Tried in this order.
    delimiters: str = "\t;,"
    # Whether a quotation mark between tabs opens a quoted field, as spreadsheets write them. By
    # default it is text unless it wraps the whole cell, because speech leaves many unclosed.
    has_quoted_tsv: bool = False
    # Return cells with their surrounding whitespace, and TSV cells with their quotation marks.
    is_verbatim: bool = False


DEFAULT_DIALECT = Dialect()


class Row(NamedTuple):
    # 1-based, as a spreadsheet shows it. Blank rows count.
    number: int
    # The 1-based line on which the row ends. A quoted cell may span lines.
    line_number: int
    cells: list[str]


class Table(NamedTuple):
    header: list[str]
    # The rows below the header. They are parsed lazily, so iteration may raise CsvSyntaxError.
    rows: Iterator[Row]


def parse_table(
    text: str,
    is_header: Callable[[list[str], str], bool],
    dialect: Dialect = DEFAULT_DIALECT,
    max_header_row: int | None = None,
) -> Table | None:
    """Split `text` by the first delimiter that yields a header, or return None if none does.

    `is_header` receives a row's cells and the delimiter. A title or notes may precede the header,
    which is searched for in the first `max_header_row` non-blank rows.
    """
    for delimiter in dialect.delimiters:
        rows = iter_rows(text, delimiter, dialect)
        for row in islice(rows, max_header_row):
            if is_header(row.cells, delimiter):
                return Table(row.cells, rows)
    return None


def iter_rows(text: str, delimiter: str, dialect: Dialect = DEFAULT_DIALECT) -> Iterator[Row]:
    """Yield the non-blank rows of `text`."""
    has_quoting = delimiter != "\t" or dialect.has_quoted_tsv
    records = (
        _iter_csv_records(text, delimiter, dialect) if has_quoting else _iter_tsv_records(text)
    )
    clean_cell = str.strip if has_quoting else unquote_cell
    for number, (line_number, raw_cells) in enumerate(records, 1):
        cells = raw_cells if dialect.is_verbatim else list(map(clean_cell, raw_cells))
        if "".join(cells).strip():
            yield Row(number, line_number, cells)


def _iter_csv_records(
    text: str, delimiter: str, dialect: Dialect
) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each record's last line, and its cells."""
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=not dialect.is_verbatim)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise CsvSyntaxError(reader.line_num, str(error)) from error


def _iter_tsv_records(text: str) -> Iterator[tuple[int, list[str]]]:
    """Like `_iter_csv_records`, but an unclosed quotation mark is text, which `csv` cannot do."""
    line_number = 0
    for match in TSV_ROW.finditer(text):
        line_number += len(split_lines(match[1])) if '"' in match[1] else 1
        yield line_number, match[1].split("\t")


def unquote_cell(cell: str) -> str:
    """Strip whitespace, and the quotation marks if they wrap the whole cell."""
    cell = cell.strip()
    match = cell.startswith('"') and QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell
