"""Audacity's label tracks, also as a spreadsheet saves them: rows of start, end and text."""

from dataclasses import replace
from itertools import islice

from timedtext.exceptions import FormatError
from timedtext.io.tabular import DEFAULT_DIALECT, CsvSyntaxError, Row, iter_rows
from timedtext.records import Transcript
from timedtext.segmentation.headers import Line
from timedtext.segmentation.paratext import TITLE_BLOCK_REASON, build_omissions
from timedtext.segmentation.turns import parse_lines
from timedtext.timestamps import parse_seconds

SAMPLE_ROW_COUNT = 20
# Audacity writes a label's frequency range on a row that starts with this cell.
FREQUENCY_ROW_CELL = "\\"


def parse_label_table(text: str) -> Transcript | None:
    """Return None unless most rows start with two times in seconds."""
    delimiters = (name for name in DEFAULT_DIALECT.delimiters if _is_label_table(text, name))
    if not (delimiter := next(delimiters, "")):
        return None
    lines: list[Line] = []
    titles: list[str] = []
    for row in iter_rows(text, delimiter):
        if not lines and not any(map(_is_number, row.cells[:2])):
            titles.append(" ".join(row.cells))
        elif row.cells[0] != FREQUENCY_ROW_CELL:
            lines.append(_convert_row(row, "\t" if delimiter == "\t" else f"{delimiter} "))
    transcript = parse_lines(lines)
    omissions = (*build_omissions(TITLE_BLOCK_REASON, titles), *transcript.omissions)
    return replace(transcript, omissions=omissions)


def _is_label_table(text: str, delimiter: str) -> bool:
    try:
        rows = list(islice(iter_rows(text, delimiter), SAMPLE_ROW_COUNT))
    except CsvSyntaxError:
        return False
    # "1,5" at the start of a line is one number, unless the cells have decimal points.
    label_count = sum(
        len(row.cells) > 2
        and all(map(_is_number, row.cells[:2]))
        and (delimiter != "," or "." in row.cells[0] + row.cells[1])
        for row in rows
    )
    return 2 * label_count > sum(row.cells[0] != FREQUENCY_ROW_CELL for row in rows)


def _is_number(cell: str) -> bool:
    try:
        parse_seconds(cell)
    except FormatError:
        return False
    return True


def _convert_row(row: Row, separator: str) -> Line:
    try:
        start, end = map(parse_seconds, [*row.cells, ""][:2])
    except FormatError as error:
        raise FormatError(
            "Line %(line_number)s: %(cause)s", line_number=row.line_number, cause=error
        ) from error
    if end < start:
        raise FormatError(
            "Line %(line_number)s: the cue ends before it starts.", line_number=row.line_number
        )
    text = separator.join(" ".join(cell.split()) for cell in row.cells[2:] if cell)
    return Line(f"{start:.6f}\t{end:.6f}\t{text}")
