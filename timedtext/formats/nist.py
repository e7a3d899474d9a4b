"""Splitting of NIST CTM and STM lines into fields. Markup in the text is left unchanged."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from timedtext.exceptions import FormatError, Message
from timedtext.io.text import split_lines
from timedtext.timestamps import parse_number, parse_seconds

# sclite reads "word;tag" as a word with a tag, and "\;" as a literal semicolon.
WORD_TAGS = re.compile(r"(?<=[^\s\\]);[^\s\"'’”»)\]]\S*")
# The tokens that delimit a block of alternatives in a CTM file.
ALT_BEGIN, ALT, ALT_END = "<ALT_BEGIN>", "<ALT>", "<ALT_END>"
MIN_FIELD_COUNT = 5


@dataclass(frozen=True, slots=True)
class CtmRow:
    line_number: int
    recording: str
    channel: str
    # Both are None if the file has "*", as on an <ALT> line.
    start: float | None
    duration: float | None
    word: str
    confidence: float | None = None
    speaker: str = ""


@dataclass(frozen=True, slots=True)
class StmRow:
    line_number: int
    recording: str
    channel: str
    speaker: str
    start: float
    end: float
    # Includes the angle brackets. Empty if the line has no label.
    label: str
    text: str


def parse_ctm_rows(text: str) -> Iterator[CtmRow]:
    hint = Message("A CTM line is “recording channel start duration word”.")
    return _parse_rows(text, _parse_ctm_row, hint)


def parse_stm_rows(text: str) -> Iterator[StmRow]:
    hint = Message("An STM line is “recording channel speaker start end text”.")
    return _parse_rows(text, _parse_stm_row, hint)


def extract_comments(text: str) -> Iterator[str]:
    return (line.strip() for line in split_lines(text) if line.lstrip().startswith(";;"))


def strip_tags(text: str) -> str:
    return WORD_TAGS.sub("", text).replace("\\;", ";") if ";" in text else text


def escape_tags(text: str) -> str:
    return WORD_TAGS.sub(lambda match: match[0].replace(";", "\\;"), text)


def to_field(text: str) -> str:
    return "_".join(text.split())


def to_recording_field(recording: str) -> str:
    """Return the first field of a line, which must not be empty or start a comment."""
    return to_field(recording).lstrip(";") or "recording"


def _parse_rows[Row](
    text: str, parse_row: Callable[[int, list[str]], Row], hint: Message
) -> Iterator[Row]:
    for line_number, line in enumerate(split_lines(text), 1):
        fields = line.split()
        if not fields or fields[0].startswith(";;"):
            continue
        try:
            if len(fields) < MIN_FIELD_COUNT:
                raise FormatError("it has too few fields.")
            yield parse_row(line_number, fields)
        except FormatError as error:
            raise FormatError(
                "Line %(line_number)s: %(cause)s",
                line_number=line_number,
                cause=Message.join([error, hint]),
            ) from error


def _parse_ctm_row(line_number: int, fields: list[str]) -> CtmRow:
    # NIST's later evaluations add a type and a speaker.
    recording, channel, start, duration, word, score, _, speaker = [*fields, "NA", "", ""][:8]
    confidence = None if score.strip("<>").upper() in ("NA", "NAN", "*") else parse_number(score)
    if "*" in (start, duration):
        return CtmRow(line_number, recording, channel, None, None, word, confidence)
    if parse_number(duration) < 0:
        raise FormatError("the duration is negative.")
    speaker = "" if speaker.lower() in ("null", "unknown", "<na>") else speaker
    times = parse_seconds(start), parse_seconds(duration)
    return CtmRow(line_number, recording, channel, *times, word, confidence, speaker)


def _parse_stm_row(line_number: int, fields: list[str]) -> StmRow:
    recording, channel, speaker, start_field, end_field, *words = fields
    end, start = parse_seconds(end_field), parse_seconds(start_field)
    if end < start:
        raise FormatError("the segment ends before it starts.")
    label = words.pop(0) if words and words[0][0] == "<" and words[0][-1] == ">" else ""
    return StmRow(line_number, recording, channel, speaker, start, end, label, " ".join(words))
