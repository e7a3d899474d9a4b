"""trn, STM and CTM files as sources, with sclite's markup preserved."""

import re
from collections.abc import Iterator
from itertools import groupby

from scoring.exceptions import ScoringError
from scoring.types import PairingKind, Source, SourceLine
from timedtext.formats.nist import (
    ALT,
    ALT_BEGIN,
    ALT_END,
    extract_comments,
    parse_ctm_rows,
    parse_stm_rows,
    strip_tags,
)
from timedtext.io.text import split_lines

IGNORED_SEGMENT = re.compile(r"IGNORE_?TIME_?SEGMENT_?IN_?SCORING", re.IGNORECASE)
LABEL_DECLARATION = re.compile(r';;\s*LABEL\s+"([^"]*)"\s+"([^"]*)"')
DELIMITER_BY_ALT_TOKEN = {ALT_BEGIN: "{", ALT: "/", ALT_END: "}"}
SPEAKER_PREFIX = re.compile(r"([^-_]+)[-_]|(\d\w\w)\w{5}$")


def parse_speaker(line_id: str) -> str:
    """Return the text before the first - or _, or the first three characters of a WSJ id."""
    match = SPEAKER_PREFIX.match(line_id)
    return match[1] or match[2].lower() if match else ""


def parse_trn_rows(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each line's number, id and text. The id is empty if the line has none."""
    for line_number, line in enumerate(map(str.strip, split_lines(text)), 1):
        if line and not line.startswith(";;"):
            words, parenthesis, suffix = line.rpartition("(")
            line_id = suffix[:-1].strip() if parenthesis and suffix.endswith(")") else ""
            yield line_number, line_id, words.rstrip()


def parse_trn_source(text: str, name: str) -> Source:
    lines = []
    for line_number, line_id, words in parse_trn_rows(text):
        if not line_id:
            raise ScoringError(
                "Line %(line_number)s does not end with its id in parentheses.",
                line_number=line_number,
            )
        lines.append(SourceLine(line_id, strip_tags(words), parse_speaker(line_id)))
    return Source(name, "trn", PairingKind.IDS, lines)


def parse_stm_source(text: str, name: str) -> Source:
    title_by_label = dict(LABEL_DECLARATION.findall("\n".join(extract_comments(text))))
    lines = [
        SourceLine(
            f"{row.recording}-{row.channel}-{row.start:g}-{row.end:g}",
            strip_tags(row.text),
            row.speaker,
            row.recording,
            row.channel,
            row.start,
            row.end,
            tags=[title_by_label.get(tag) or tag for tag in row.label[1:-1].split(",") if tag],
            ignored=bool(IGNORED_SEGMENT.search(row.text)),
        )
        for row in parse_stm_rows(text)
    ]
    return Source(name, "stm", PairingKind.REGIONS, lines)


def parse_ctm_source(text: str, name: str) -> Source:
    words = list(_parse_ctm_words(text))
    lines = []
    for (recording, channel, speaker), group in groupby(
        words, lambda word: (word.recording, word.channel, word.speaker)
    ):
        turn = list(group)
        start, end = turn[0].start, turn[-1].end
        line_id = f"{recording}-{channel}-{start:g}"
        turn_text = " ".join(word.text for word in turn)
        lines.append(SourceLine(line_id, turn_text, speaker, recording, channel, start, end))
    return Source(name, "ctm", PairingKind.RECORDINGS, lines, words)


def _parse_ctm_words(text: str) -> Iterator[SourceLine]:
    """Yield one line per word. A block of alternatives is one line, with its last word's times."""
    block: list[str] = []
    depth, start, end = 0, 0.0, 0.0
    for row in parse_ctm_rows(text):
        delimiter = DELIMITER_BY_ALT_TOKEN.get(row.word.upper(), "")
        if not delimiter and row.start is not None and row.duration is not None:
            start, end = row.start, row.start + row.duration
        if delimiter in ("/", "}") and not depth:
            raise ScoringError(
                "Line %(line_number)s: %(token)s has no <ALT_BEGIN> before it.",
                line_number=row.line_number,
                token=row.word,
            )
        depth += (delimiter == "{") - (delimiter == "}")
        block.append(delimiter or strip_tags(row.word))
        if not depth:
            yield SourceLine(
                "", " ".join(block), row.speaker, row.recording, row.channel, start, end
            )
            block = []
    if depth:
        raise ScoringError("An <ALT_BEGIN> has no <ALT_END>.")
