"""Splitting of a subtitle file into cues."""

import re
from dataclasses import dataclass

from timedtext.exceptions import FormatError
from timedtext.timestamps import ARROW, TIMESTAMP, parse_timestamp

SPACE = r"[ \t\f\xa0]*"
TIMING_LINE = re.compile(rf"{SPACE}({TIMESTAMP}){SPACE}{ARROW}{SPACE}({TIMESTAMP})(?:\s.*)?")
MALFORMED_TIMING_LINE = re.compile(rf"{SPACE}-?\d[\w:.,;]*{SPACE}-->")
PARTIAL_TIMING = re.compile(rf":\d[\d.,]{{0,12}}\s{{0,99}}{ARROW}")


@dataclass(frozen=True, slots=True)
class Cue:
    start: float
    end: float
    lines: list[str]


def parse_cues(
    lines: list[str], non_cue_block: re.Pattern[str] | None = None
) -> tuple[list[Cue], list[str]]:
    """Return the cues, and the lines outside them other than cue identifiers.

    A block whose first line matches `non_cue_block` is not part of the cue before it.
    """
    cues: list[Cue] = []
    skipped_lines: list[str] = []
    is_in_cue = False
    for index, line in enumerate(lines):
        starts_block = index == 0 or not lines[index - 1].strip()
        precedes_timing = index + 1 < len(lines) and PARTIAL_TIMING.search(lines[index + 1])
        if timing := TIMING_LINE.fullmatch(line):
            cues.append(Cue(parse_timestamp(timing[1]), parse_timestamp(timing[2]), []))
            if cues[-1].end < cues[-1].start:
                raise FormatError(
                    "Line %(line_number)s: the cue ends before it starts.", line_number=index + 1
                )
            is_in_cue = True
        elif starts_block and non_cue_block and non_cue_block.match(line):
            is_in_cue = False
        elif MALFORMED_TIMING_LINE.match(line) and (starts_block or ":" in line):
            raise FormatError(
                "Line %(line_number)s: cannot read the times “%(text)s”. "
                "Write them as 00:01:02.500 --> 00:01:04.000.",
                line_number=index + 1,
                text=line.strip()[:60],
            )
        elif is_in_cue and line.strip():
            may_be_cue_id = starts_block or (line.strip().isdigit() and bool(cues[-1].lines))
            if "-->" in line:
                is_in_cue = not (starts_block or precedes_timing)
            else:
                is_in_cue = not (may_be_cue_id and precedes_timing)
            if is_in_cue:
                cues[-1].lines.append(line.strip())
        if not is_in_cue and line.strip() and not (precedes_timing and _is_cue_id(lines, index)):
            skipped_lines.append(line)
    return cues, skipped_lines


def _is_cue_id(lines: list[str], index: int) -> bool:
    return index == 0 or not lines[index - 1].strip() or lines[index].strip().isdigit()
