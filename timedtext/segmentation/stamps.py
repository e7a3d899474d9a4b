"""The grammar of time stamps in typed transcripts and in the text of cues."""

from typing import NamedTuple

import regex

from timedtext.timestamps import ARROW, parse_timestamp

# Timecodes do not state their frame rate. Only NTSC separates the frames with a semicolon.
FRAME_RATE_BY_SEPARATOR = {":": 25, ";": 30}
FRAME_TIMECODE = r"\d{1,2}:\d\d:\d\d[:;]\d\d"
CLOCK_TIME = r"(?:\d{1,2}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,9})?(?: ?(?i:[ap]m)\b)?"
# Teams spells a time out for screen readers, and may repeat it as a clock time.
HOURS, MINUTES, SPELLED_SECONDS = (rf"\d{{1,2}} {unit}s?" for unit in ("hour", "minute", "second"))
SPELLED_TIME = (
    rf"(?:{HOURS}(?: {MINUTES})?(?: {SPELLED_SECONDS})?|{MINUTES}(?: {SPELLED_SECONDS})?"
    rf"|{SPELLED_SECONDS})(?: ?\d{{1,2}}(?::\d\d){{1,2}})?"
)
TIME = rf"(?:{FRAME_TIMECODE}|{CLOCK_TIME}|{SPELLED_TIME})"
SECONDS = r"\d{1,8}(?:[.,]\d{1,9})?"
DECIMAL_SECONDS = r"\d{1,6}[.,]\d{1,9}"
RANGE_SEPARATOR = rf" *(?:{ARROW}|[-–—]) *"
# A stamp is a time or a range. Its times are in the groups "start" and "end".
STAMP = rf"(?P<start>{TIME})(?:(?:{RANGE_SEPARATOR}|[\t,]| +(?=\d+:\d\d:\d\d))(?P<end>{TIME}))?"
SECONDS_RANGE = rf"(?P<start>{DECIMAL_SECONDS})s?{RANGE_SEPARATOR}(?P<end>{DECIMAL_SECONDS})s?"
BRACKETED_STAMP = rf"(?:[\[({{<] ?(?:{STAMP}|{SECONDS_RANGE}) ?[\])}}>]|#{STAMP}(?:-\d)?#)"
STAMP_SUFFIX = r"(?:\s*[:|–-](?=\s|$))?\s*"
# An unbracketed "10:30" may be speech, so it must have hours, or precede a tab or the line's end.
LEADING_STAMP = regex.compile(
    rf"(?:{BRACKETED_STAMP}"
    rf"|(?=\d+:\d+:\d|\d+:\d\d\.\d){STAMP}(?![\d\p{{L}}])"
    rf"|(?!\d+ \p{{L}}+$){STAMP}(?=\t|$)"
    # Audacity's labels.
    rf"|(?P<start>{SECONDS})\t(?P<end>{SECONDS})(?=\t|$)"
    rf"|(?P<start>\d{{1,6}}\.\d{{2,9}}) +(?P<end>\d{{1,6}}\.\d{{2,9}})(?=\s|$)"
    rf"){STAMP_SUFFIX}"
)
# Any time at the start of a line, as in YouTube's transcripts.
AMBIGUOUS_STAMP = regex.compile(rf"(?=\d+:\d\d){STAMP}(?=\s){STAMP_SUFFIX}")
# Stamps in or after the text. "(10:30)" may be speech.
INLINE_STAMP = regex.compile(rf"(?=[\[#{{]|\(\d+:\d\d:\d\d){BRACKETED_STAMP}")
TIME_FIELDS = regex.compile(
    rf"(?=(?:{FRAME_TIMECODE})$)(?P<clock>.+)(?P<separator>[:;])(?P<frames>\d\d)"
    r"|(?=\d+ [hms])(?:(?P<hours>\d+) hours? ?)?(?:(?P<minutes>\d+) minutes? ?)?"
    r"(?:(?P<seconds>\d+) seconds?)?.*"
    r"|(?P<clock>[\d:.,]+) ?(?P<meridiem>(?i:[ap]m))?"
)


class Stamp(NamedTuple):
    start: float
    end: float | None = None
    # The time is a time of day, not an offset in the recording.
    is_time_of_day: bool = False


def parse_stamp(match: regex.Match[str]) -> Stamp | None:
    """Return the stamp in a match of a pattern that contains STAMP, or None if it has none."""
    if not match["start"]:
        return None
    start = _parse_time(match["start"])
    end = _parse_time(match["end"]) if match["end"] else start
    return Stamp(start, end if end > start else None, match["start"][-1] in "mM")


def _parse_time(text: str) -> float:
    fields = TIME_FIELDS.fullmatch(text)
    assert fields
    if not fields["clock"]:
        units = {"hours": 3600, "minutes": 60, "seconds": 1}
        return float(sum(int(fields[name] or 0) * seconds for name, seconds in units.items()))
    seconds = parse_timestamp(fields["clock"])
    if fields["frames"]:
        fraction = int(fields["frames"]) / FRAME_RATE_BY_SEPARATOR[fields["separator"]]
        return round(seconds + min(fraction, 0.99), 3)
    if fields["meridiem"]:
        seconds *= 60 if text.count(":") == 1 else 1
        return seconds % (12 * 3600) + (12 * 3600 if fields["meridiem"][0] in "pP" else 0)
    return seconds
