"""SubViewer subtitles, as YouTube writes them."""

import re

from timedtext.exceptions import FormatError
from timedtext.io.text import split_lines
from timedtext.records import Transcript
from timedtext.subtitles.conversion import convert_cues
from timedtext.subtitles.cues import parse_cues

# Any line that starts like a timing line, so that `parse_cues` reports a malformed one.
TIMING_LINE = re.compile(r"\s*(\d+:\w+:[\w.]+)\s*,\s*(\d[\w:.]*|$)\s*")


def parse_sbv(text: str) -> Transcript:
    lines = [
        f"{match[1]} --> {match[2]}"
        if (match := TIMING_LINE.fullmatch(line))
        else line.replace("[br]", "<br>")
        for line in split_lines(text)
    ]
    cues, skipped_lines = parse_cues(lines)
    if not cues and text.strip():
        raise FormatError("This is no SBV file: it has no line like 0:00:01.000,0:00:04.000.")
    return convert_cues(cues, skipped_lines)
