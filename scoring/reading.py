"""Reading of references and hypotheses, with format detection.

The transcript format registry is imported lazily, to keep start-up fast for the other formats.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scoring.exceptions import ScoringError, prefix_errors_with_path
from scoring.formats.nist import (
    parse_ctm_source,
    parse_speaker,
    parse_stm_source,
    parse_trn_rows,
    parse_trn_source,
)
from scoring.formats.tables import (
    HYPOTHESIS_COLUMNS,
    ID_COLUMNS,
    RECORDING_COLUMNS,
    REFERENCE_COLUMNS,
    SPEAKER_COLUMNS,
    apply_row_metadata,
    get_first_value,
    parse_rows,
    parse_table_source,
)
from scoring.formats.typed import may_be_typed_transcript, parse_typed_transcript
from scoring.garbage_collection import disable_garbage_collection
from scoring.normalization.glm import Glm, GlmFilter, parse_glm
from scoring.types import (
    PairingKind,
    Source,
    SourceLine,
    convert_transcript_to_source,
    normalize_speaker,
    unify_speakers,
)
from timedtext.io.text import read_text, remove_paste_artifacts, split_lines
from timedtext.options import ReadOptions

FORMATS = ("trn", "stm", "ctm", "kaldi", "table", "lines", "transcript")
FORMAT_BY_EXTENSION = {".trn": "trn", ".stm": "stm", ".ctm": "ctm"} | dict.fromkeys(
    (".tsv", ".csv", ".jsonl"), "table"
)
TEXT_EXTENSIONS = ("", ".txt", ".ref", ".hyp", ".text")
METADATA_FILE_NAMES = ("metadata.csv", "metadata.jsonl", "metadata.tsv")
UTTERANCE_ID = re.compile(r"\S*(?:[^\W\d]\S*\d|\d\S*[-_]\d|_|\d{3})\S*")
STM_LINE = re.compile(r"(?:\S+\s+){3}[\d.]+\s+\d*\.\d+(?:\s|$)")
CTM_LINE = re.compile(r"(?:\S+\s+){2}(?:\d*\.\d+\s+[\d.]+|\*\s+\*)\s+\S")
NIST_PARSERS: dict[str, Callable[[str, str], Source]] = {
    "trn": parse_trn_source,
    "stm": parse_stm_source,
    "ctm": parse_ctm_source,
}


@dataclass(frozen=True)
class Reader:
    """The options for reading one side: the reference or a hypothesis."""

    hypothesis: bool = False
    # One of FORMATS, or empty to detect it from the file's name and content.
    format: str = ""
    encoding: str | None = None
    glm: Glm | None = None
    split_hyphens: bool = False
    # Apply the GLM as NIST's filter does: to a CTM word by word, so multi-word rules do not match.
    sclite: bool = False
    # The speech tiers of a TextGrid or EAF file. If empty, they are inferred.
    tiers: Sequence[str] = ()

    @disable_garbage_collection()
    def read(self, path: Path) -> Source:
        if path.is_dir():
            return unify_speakers(self._read_directory(path))
        with prefix_errors_with_path(path):
            return unify_speakers(self._read_file(path))

    def get_rewriter(self, format: str) -> Callable[[str], str] | None:
        """Return the GLM rewrite for the lines of a source, or None if `read` leaves none to do."""
        if self.glm is None or (self.sclite and format in NIST_PARSERS):
            return None
        return self._build_filter(self.glm, format).rewrite_text

    def _build_filter(self, glm: Glm, format: str) -> GlmFilter:
        return GlmFilter(glm, (format, "hyp" if self.hypothesis else "ref"), self.split_hyphens)

    def _read_file(self, path: Path) -> Source:
        format = self.format or FORMAT_BY_EXTENSION.get(path.suffix.lower(), "")
        if not format and path.suffix.lower() not in TEXT_EXTENSIONS and _is_transcript(path):
            format = "transcript"
        if format == "transcript":
            from timedtext.formats.registry import get_stem, read_transcript

            transcript = read_transcript(path, ReadOptions(self.encoding or "", self.tiers))
            return convert_transcript_to_source(transcript, str(path), get_stem(path))
        is_empty = path.is_file() and not path.stat().st_size
        text = "" if is_empty else remove_paste_artifacts(read_text(path, self.encoding))
        source = self.parse(text, str(path), format or detect_format(text, path.name))
        if not format and path.suffix.lower() == ".txt" and may_be_typed_transcript(source):
            return parse_typed_transcript(text, path) or source
        return source

    def parse(self, text: str, name: str, format: str) -> Source:
        if format in NIST_PARSERS:
            if self.glm and self.sclite:
                text = self._build_filter(self.glm, format).rewrite_file(text, format)
            return NIST_PARSERS[format](text, name)
        if format == "table" and text.strip():
            return parse_table_source(text, name, self.hypothesis)
        if format == "kaldi":
            rows = ([*line.split(None, 1), ""] for line in split_lines(text) if line.strip())
            lines = [SourceLine(row[0], row[1].strip(), parse_speaker(row[0])) for row in rows]
            return Source(name, format, PairingKind.IDS, lines)
        texts = split_lines(text)
        texts = texts if texts[-1] else texts[:-1]
        lines = [SourceLine(str(number), line_text) for number, line_text in enumerate(texts, 1)]
        return Source(name, "lines", PairingKind.ORDER, lines)

    def _read_directory(self, directory: Path) -> Source:
        """Read an audiofolder's metadata file, or else one transcript per recording."""
        from timedtext.formats.registry import TRANSCRIPT_EXTENSIONS, get_stem

        for name in METADATA_FILE_NAMES:
            if (directory / name).is_file():
                return self.read(directory / name)
        path_by_stem: dict[str, Path] = {}
        for extension in TRANSCRIPT_EXTENSIONS:
            for path in sorted(directory.iterdir()):
                if path.name.lower().endswith(extension) and not path.name.startswith("."):
                    path_by_stem.setdefault(get_stem(path), path)
        reader = replace(self, sclite=False)
        lines: list[SourceLine] = []
        for stem, path in sorted(path_by_stem.items()):
            source = reader.read(path)
            # A file with utterance ids, such as a system's hypotheses, is not a recording.
            if source.kind is not PairingKind.IDS:
                source_lines = [line for line in source.lines if line.text] or [SourceLine("", "")]
                lines += (
                    line._replace(id=f"{stem}-{index}" if index else stem, recording=stem)
                    for index, line in enumerate(source_lines)
                )
        if not lines:
            raise ScoringError("%(directory)s holds no transcripts.", directory=directory)
        return Source(str(directory), "folder", PairingKind.RECORDINGS, lines)


def read_glm(path: Path, encoding: str | None = None) -> Glm:
    with prefix_errors_with_path(path):
        return parse_glm(read_text(path, encoding), path.name)


def _is_transcript(path: Path) -> bool:
    from timedtext.formats.registry import TRANSCRIPT_EXTENSIONS

    return path.name.lower().endswith(TRANSCRIPT_EXTENSIONS)


def detect_format(text: str, name: str = "") -> str:
    """Return the format of a file whose extension does not determine it."""
    lines = [line for line in map(str.strip, split_lines(text)) if line and line[:2] != ";;"]
    if not lines:
        return "lines"
    if lines[0].endswith(")") and all(
        re.fullmatch(r"\S*[\d_-]\S*", line_id) for _, line_id, _ in parse_trn_rows(text)
    ):
        return "trn"
    for format, pattern in ("ctm", CTM_LINE), ("stm", STM_LINE):
        if all(map(pattern.match, lines)):
            return format
    if "\t" in lines[0] and {*REFERENCE_COLUMNS, *HYPOTHESIS_COLUMNS} & {*lines[0].split("\t")}:
        return "table"
    first_fields = (line.split(None, 1)[0] for line in lines)
    has_ids = all(map(UTTERANCE_ID.fullmatch, first_fields)) and not _is_single_sentence(lines)
    return "kaldi" if name == "text" or has_ids else "lines"


def _is_single_sentence(lines: Sequence[str]) -> bool:
    """Return whether the only line starts with a number, as in "1945 was the year"."""
    return len(lines) == 1 and lines[0].split()[0].strip(",.").isdigit()


def add_metadata(source: Source, path: Path) -> Source:
    """Add to each line the columns of a table that is keyed by id, speaker or recording."""
    columns_by_field = {
        "id": ID_COLUMNS,
        "speaker": SPEAKER_COLUMNS,
        "recording": RECORDING_COLUMNS,
    }
    with prefix_errors_with_path(path):
        rows = parse_rows(read_text(path), (*ID_COLUMNS, *SPEAKER_COLUMNS, *RECORDING_COLUMNS))
    present_fields = (
        field
        for field, columns in columns_by_field.items()
        if rows and get_first_value(rows[0], columns)
    )
    key_field = next(present_fields, "id")
    to_key = normalize_speaker if key_field == "speaker" else str
    row_by_key = {to_key(get_first_value(row, columns_by_field[key_field])): row for row in rows}
    keys = [to_key(getattr(line, key_field)) for line in source.lines]
    if row_by_key.keys().isdisjoint(keys):
        raise ScoringError(
            "%(path)s names no %(field)s of the reference.", path=path, field=key_field
        )
    lines = [
        apply_row_metadata(line, row_by_key.get(key, {}))
        for line, key in zip(source.lines, keys, strict=True)
    ]
    return unify_speakers(replace(source, lines=lines))
