"""NIST RTTM: one `SPEAKER recording 1 start duration <NA> <NA> name <NA> <NA>` line per turn.

It has no words, so it is not a transcript format. A turn is a segment without words.
"""

from collections import defaultdict
from collections.abc import Iterable

from timedtext.exceptions import FormatError, Message
from timedtext.formats.nist import to_field, to_recording_field
from timedtext.io.text import split_lines
from timedtext.records import Segment
from timedtext.timestamps import parse_seconds

MIN_FIELD_COUNT = 8


def parse_rttm(text: str) -> dict[str, list[Segment]]:
    """Return the sorted turns by recording name. Lines of types other than SPEAKER are skipped."""
    turns: dict[str, list[Segment]] = defaultdict(list)
    for line_number, line in enumerate(split_lines(text), 1):
        fields = line.split()
        if not fields or fields[0].upper() != "SPEAKER":
            continue
        try:
            turn = _parse_turn(fields)
        except FormatError as error:
            hint = Message(
                "An RTTM line is “SPEAKER recording channel start duration <NA> <NA> name”."
            )
            raise FormatError(
                "Line %(line_number)s: %(cause)s",
                line_number=line_number,
                cause=Message.join([error, hint]),
            ) from error
        if turn.end > turn.start and turn.speaker:
            turns[fields[1]].append(turn)
    if not turns:
        raise FormatError("The file is not RTTM, or has no SPEAKER line with a name.")
    return {name: sorted(group, key=lambda turn: turn.start) for name, group in turns.items()}


def render_rttm(turns: Iterable[Segment], stem: str) -> str:
    return "".join(
        f"SPEAKER {to_recording_field(stem)} 1 {turn.start:.3f} {turn.end - turn.start:.3f} "
        f"<NA> <NA> {to_field(turn.speaker)} <NA> <NA>\n"
        for turn in turns
    )


def _parse_turn(fields: list[str]) -> Segment:
    if len(fields) < MIN_FIELD_COUNT:
        raise FormatError("it has too few fields.")
    start, duration = parse_seconds(fields[3]), parse_seconds(fields[4])
    speaker = "" if fields[7] == "<NA>" else fields[7]
    return Segment(start, round(start + duration, 6), speaker=speaker)
