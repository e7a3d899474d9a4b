"""The table of cases that `doslova check` reads and writes."""

import re
from dataclasses import dataclass
from pathlib import Path

from timedtext.io.tabular import CsvSyntaxError, Dialect, parse_table, unquote_cell
from timedtext.io.text import read_text
from timedtext.timestamps import parse_timestamp
from transcribe.core.exceptions import ServiceError

REQUIRED_COLUMNS = ("audio", "start", "end", "text")
RESULT_COLUMNS = ("verdict", "score", "reason")
TIME_CELL = re.compile(r"(?:\d+:){0,2}(?:\d+[.,]?\d*(?:[eE][-+]?\d{1,2})?|[.,]\d+)", re.ASCII)


@dataclass(frozen=True)
class CheckTable:
    header: list[str]
    # Each row's line number and verbatim cells.
    rows: list[tuple[int, list[str]]]

    def get_fields(self, cells: list[str]) -> dict[str, str]:
        """Return a row's values for REQUIRED_COLUMNS."""
        if any(cell.strip() for cell in cells[len(self.header) :]):
            raise ServiceError(
                "It has %(cell_count)s cells, but the header has %(column_count)s.",
                cell_count=len(cells),
                column_count=len(self.header),
            )
        columns = map(_normalize_column, self.header)
        values = dict(zip(columns, map(unquote_cell, cells), strict=False))
        return {column: values.get(column, "") for column in REQUIRED_COLUMNS}

    def write_results(self, path: Path, results: list[tuple[str, str, str]]) -> None:
        """Write the input cells and `results` as TSV, replacing the results of an earlier check."""
        input_indexes = [
            index
            for index, cell in enumerate(self.header)
            if _normalize_column(cell) not in RESULT_COLUMNS
        ]
        rows = [self.header, *(cells + [""] * len(self.header) for _, cells in self.rows)]
        with path.open("w", encoding="utf-8", newline="") as file:
            for input_cells, result_cells in zip(rows, [RESULT_COLUMNS, *results], strict=True):
                cells = [*(input_cells[index] for index in input_indexes), *result_cells]
                file.write("\t".join(re.sub(r"[\t\r\n]", " ", cell) for cell in cells) + "\n")


def read_check_table(path: Path) -> CheckTable:
    try:
        table = parse_table(read_text(path), _is_header, Dialect(is_verbatim=True))
        if table is None:
            raise ServiceError(
                "%(path)s needs a header with the columns %(columns)s.",
                path=path,
                columns=", ".join(REQUIRED_COLUMNS),
            )
        columns = list(map(_normalize_column, table.header))
        if any(columns.count(column) > 1 for column in REQUIRED_COLUMNS):
            raise ServiceError("%(path)s: the header names a column twice.", path=path)
        return CheckTable(table.header, [(row.line_number, row.cells) for row in table.rows])
    except CsvSyntaxError as error:
        raise ServiceError(
            "%(path)s, line %(line_number)s: %(cause)s.",
            path=path,
            line_number=error.line_number,
            cause=error.cause,
        ) from error


def resolve_audio_path(base_directory: Path, cell: str) -> Path:
    return base_directory / cell.replace("\\", "/")


def parse_time_cell(cell: str) -> float:
    """Return the seconds of `12.5`, `12,5` or `0:12.5`."""
    if not TIME_CELL.fullmatch(cell):
        raise ServiceError("“%(cell)s” is not a time in seconds.", cell=cell)
    return parse_timestamp(cell)


def _is_header(cells: list[str], _delimiter: str) -> bool:
    return set(map(_normalize_column, cells)).issuperset(REQUIRED_COLUMNS)


def _normalize_column(cell: str) -> str:
    return unquote_cell(cell).casefold()
