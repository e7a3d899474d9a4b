"""TSV, CSV and JSON Lines with one row per utterance, as in an audiofolder or Common Voice."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import PurePosixPath

from scoring.exceptions import ScoringError
from scoring.types import PairingKind, Source, SourceLine
from timedtext.exceptions import FormatError
from timedtext.io.tabular import DEFAULT_DIALECT, Row, iter_rows, parse_table
from timedtext.io.text import MAX_FILE_MEGABYTES, split_lines
from timedtext.timestamps import parse_timestamp

# A row's cells by normalized column name.
Record = Mapping[str, str]

# Each tuple is in order of precedence.
TEXT_COLUMNS = ("text", "transcription", "transcript", "sentence", "raw_text", "normalized_text")
REFERENCE_COLUMNS = ("reference", "ref", "truth", *TEXT_COLUMNS)
HYPOTHESIS_COLUMNS = ("hypothesis", "hyp", "prediction", "pred_text", *TEXT_COLUMNS)
AUDIO_COLUMNS = ("audio", "file_name", "path", "audio_filepath", "filename", "file", "wav")
ID_COLUMNS = ("id", "utt_id", "utterance_id", "uttid", "utt", "key", "utterance")
SPEAKER_COLUMNS = ("speaker", "speaker_id", "client_id", "spk")
RECORDING_COLUMNS = ("recording", "recording_id")
TAG_COLUMNS = ("tags", "tag", "conditions", "condition")
RESERVED_COLUMNS = {
    *(*REFERENCE_COLUMNS, *HYPOTHESIS_COLUMNS, *AUDIO_COLUMNS, *ID_COLUMNS),
    *(*SPEAKER_COLUMNS, *RECORDING_COLUMNS, *TAG_COLUMNS, "start", "end"),
}
# Names such as clip_id or audio_path. One supplies the ids if there is no id or audio column.
FALLBACK_ID_COLUMN = re.compile(
    r"(?:clip|segment|sample|utt|utterance|audio|file|wav)[_-]?(?:id|name|path|file|key)"
)
MAX_HEADER_ROW = 10


def get_first_value(record: Record, columns: Sequence[str]) -> str:
    return next((record[column] for column in columns if record.get(column)), "")


def parse_rows(text: str, expected_columns: Sequence[str]) -> list[dict[str, str]]:
    """Return the records below a header that has one of `expected_columns`.

    A table without a header must have two columns, which are read as id and text.
    """
    if text.lstrip().startswith('{"'):
        return list(_parse_json_lines(text))
    # One cell may hold the text of a whole recording.
    csv.field_size_limit(MAX_FILE_MEGABYTES * 10**6)
    is_tab_separated = "\t" in text.strip().partition("\n")[0]

    def is_header(cells: list[str], delimiter: str) -> bool:
        columns = list(map(_normalize_column, cells))
        # A single cell may mean a wrong delimiter, so only the last delimiter accepts it.
        is_unsplit = len(columns) == 1 and delimiter != ","
        # In a file without a header, an utterance may consist of just the word "text".
        is_data = (is_tab_separated and delimiter != "\t") or (
            len(columns) == 2 and any(map(str.isdigit, columns[0]))
        )
        return not (set(columns).isdisjoint(expected_columns) or is_unsplit or is_data)

    if table := parse_table(text, is_header, max_header_row=MAX_HEADER_ROW):
        header = list(map(_normalize_column, table.header))
        return [_build_record(header, row) for row in table.rows]
    first_line = text.strip("\r\n").partition("\n")[0]
    delimiter = next((char for char in DEFAULT_DIALECT.delimiters if char in first_line), "\t")
    rows = iter_rows(text, delimiter)
    first_row = next(rows, None)
    if first_row is None or len(first_row.cells) != 2:
        raise ScoringError(
            "It needs a header with a column such as %(column)s or %(other_column)s.",
            column=expected_columns[0],
            other_column=expected_columns[3],
        )
    return [_build_record(["id", "text"], row) for row in chain([first_row], rows)]


def _normalize_column(cell: str) -> str:
    return "_".join(cell.casefold().split())


def _build_record(header: list[str], row: Row) -> dict[str, str]:
    if any(row.cells[len(header) :]):
        raise ScoringError(
            "Line %(line_number)s has %(cell_count)s cells, not %(column_count)s. "
            "Put its text in quotation marks, without tabs.",
            line_number=row.line_number,
            cell_count=len(row.cells),
            column_count=len(header),
        )
    return dict(zip(header, chain(row.cells, [""] * len(header)), strict=False))


def _parse_json_lines(text: str) -> Iterator[dict[str, str]]:
    for line_number, line in enumerate(split_lines(text), 1):
        try:
            fields = json.loads(line).items() if line.strip() else ()
        except (ValueError, AttributeError, RecursionError) as error:
            raise ScoringError(
                "Line %(line_number)s is not a JSON object.", line_number=line_number
            ) from error
        if fields:
            yield {
                _normalize_column(key): "" if value is None else str(value) for key, value in fields
            }


def apply_row_metadata(line: SourceLine, record: Record) -> SourceLine:
    """Copy the speaker, recording and tags to `line`. Unreserved columns become attributes."""
    attributes = {
        column: value
        for column, value in record.items()
        if column and column not in RESERVED_COLUMNS
    }
    tags = map(str.strip, re.split("[,;|]", get_first_value(record, TAG_COLUMNS)))
    return line._replace(
        speaker=get_first_value(record, SPEAKER_COLUMNS) or line.speaker,
        recording=get_first_value(record, RECORDING_COLUMNS) or line.recording,
        attributes={**line.attributes, **attributes},
        tags=[*line.tags, *filter(None, tags)],
    )


def parse_table_source(text: str, name: str, is_hypothesis: bool) -> Source:
    text_columns = HYPOTHESIS_COLUMNS if is_hypothesis else REFERENCE_COLUMNS
    records = parse_rows(text, text_columns)
    columns = {column for record in records for column in record}
    text_column = next((column for column in text_columns if column in columns), "")
    if records and not text_column:
        raise ScoringError("It needs a column such as %(column)s or text.", column=text_columns[0])
    lines = [_build_line(number, record, text_column) for number, record in enumerate(records, 1)]
    if columns & {*ID_COLUMNS, *AUDIO_COLUMNS}:
        return Source(name, "table", PairingKind.IDS, lines)
    if "start" in columns:
        return Source(name, "table", PairingKind.RECORDINGS, lines)
    if id_column := _find_fallback_id_column(records):
        lines = [_move_attribute_to_id(line, id_column) for line in lines]
        return Source(name, "table", PairingKind.IDS, lines)
    return Source(name, "table", PairingKind.ORDER, lines)


def _find_fallback_id_column(records: Sequence[Record]) -> str | None:
    columns = filter(FALLBACK_ID_COLUMN.fullmatch, records[0] if records else ())
    return next((name for name in columns if all(record.get(name) for record in records)), None)


def _move_attribute_to_id(line: SourceLine, column: str) -> SourceLine:
    attributes = dict(line.attributes)
    return line._replace(id=attributes.pop(column), attributes=attributes)


def _build_line(row_number: int, record: Record, text_column: str) -> SourceLine:
    audio, line_id = get_first_value(record, AUDIO_COLUMNS), get_first_value(record, ID_COLUMNS)
    line = SourceLine(line_id or audio or str(row_number), record.get(text_column, ""))
    try:
        if record.get("start") and record.get("end"):
            start, end = parse_timestamp(record["start"]), parse_timestamp(record["end"])
            line = line._replace(start=start, end=end, recording=PurePosixPath(audio).stem)
            if audio and not line_id:
                line = line._replace(id=f"{audio}@{start:g}-{end:g}")
        elif record.get("duration"):
            line = line._replace(start=0.0, end=parse_timestamp(record["duration"]))
    except FormatError as error:
        raise ScoringError("Row %(number)s: %(cause)s", number=row_number, cause=error) from error
    line = line._replace(attributes={"audio": audio}) if audio else line
    return apply_row_metadata(line, record) if len(record) > 2 or "id" not in record else line
