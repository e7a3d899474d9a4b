"""Label files: plain text as for forced aligners, or the timed labels of HTK and xwaves."""

import re
from statistics import median

from timedtext.exceptions import FormatError, Message
from timedtext.formats.plain import parse_plain_text
from timedtext.io.text import split_lines
from timedtext.records import Transcript, Word
from timedtext.segmentation.paratext import build_omissions
from timedtext.segmentation.words import group_words_into_segments
from timedtext.timestamps import parse_seconds

# "start end label", optionally followed by a score.
TIMED_ROW = re.compile(r"(\d+(?:\.\d+)?)\s+(\d+(?:\.\d+)?)\s+(\S+)(?:\s+-?\d+\.\d+)?")
HTK_ROW = re.compile(r"(\d+)\s+(\d{6,})\s+(\S.*?)(?:\s-?\d+\.\d+)?")
# "end color label", below a header that ends in "#".
XWAVES_ROW = re.compile(r"(\d+\.\d+)\s+-?\d+\s+(\S.*)")
HTK_UNITS_PER_SECOND = 10**7
SILENCE_LABELS = {"sil", "sp", "pau", "h#", "<s>", "</s>", "<sil>", "!enter", "!exit"}
MAX_MEDIAN_PHONE_SECONDS = 0.12


def parse_lab(text: str) -> Transcript:
    lines = [line for line in map(str.strip, split_lines(text)) if line]
    labels = _parse_xwaves_labels(lines) or _parse_timed_labels(lines)
    if not labels:
        return parse_plain_text(text)
    if any(label.end < label.start for label in labels):
        raise FormatError("A label ends before it starts.")
    words = [label for label in labels if label.occurrence.lower() not in SILENCE_LABELS]
    if words and median(word.end - word.start for word in words) < MAX_MEDIAN_PHONE_SECONDS:
        raise FormatError("The labels are too short to be words. They may be phones.")
    silences = sorted({label.occurrence.lower() for label in labels} & SILENCE_LABELS)
    return Transcript(
        tuple(group_words_into_segments(("", word) for word in words)),
        omissions=tuple(build_omissions(Message("Labels of silence"), silences)),
    )


def _parse_timed_labels(lines: list[str]) -> list[Word]:
    """Return no labels unless every line has times in HTK's units, or one word and seconds."""
    for pattern, units_per_second in (HTK_ROW, HTK_UNITS_PER_SECOND), (TIMED_ROW, 1):
        rows = [row for line in lines if (row := pattern.fullmatch(line))]
        if len(rows) == len(lines):
            starts, ends = (
                [parse_seconds(float(row[group]) / units_per_second) for row in rows]
                for group in (1, 2)
            )
            return list(map(Word, (row[3] for row in rows), starts, ends, strict=True))
    return []


def _parse_xwaves_labels(lines: list[str]) -> list[Word]:
    body = lines[lines.index("#") + 1 :] if "#" in lines else []
    rows = [row for line in body if (row := XWAVES_ROW.fullmatch(line))]
    if len(rows) < len(body):
        return []
    ends = [parse_seconds(row[1]) for row in rows]
    return list(map(Word, (row[2] for row in rows), [0.0, *ends], ends, strict=False))
