"""The grammar of a line's header: a speaker label and a time stamp, in either order.

It sees one line, so most labels are only candidates. `labels` decides with the whole file.
"""

from dataclasses import dataclass
from enum import Enum, auto

import regex

from timedtext.marks import is_event_description
from timedtext.segmentation.stamps import (
    BRACKETED_STAMP,
    LEADING_STAMP,
    STAMP,
    Stamp,
    parse_stamp,
)

NAME_WORD = r"[^\s:：\[\]()（）<>]"
# Up to twelve words and an affiliation: "Ann Example (Valley Archive)".
NAME = (
    rf"(?P<name>[\p{{L}}\d]{NAME_WORD}{{0,40}}(?: {NAME_WORD}{{1,40}}){{0,11}}?"
    r"(?: ?[(（](?!\d+:\d)[^()（）\t]{1,100}[)）]){0,2})"
)
COLON = r" ?(?::(?!\d|//)|：)"
TRAILING_STAMP = (
    rf"(?P<gap>\s*+){BRACKETED_STAMP}\s*+:?|(?P<gap>\s++)(?:[-–|·] )?{STAMP}\s*(?::(?!\d)|\t|$)"
)
SPEAKER_LABEL = regex.compile(
    r"(?:\[(?P<name>[^\[\]]{1,200})\](?P<colon>:)(?!\S)"
    rf"|\[(?P<name>[^\[\]]{{1,200}}?)(?P<colon>:)?\](?:{TRAILING_STAMP})?"
    r"|[(<](?P<name>[^()<>\[\]]{1,60})[)>](?!\S)"
    rf"|(?:\*\*)?{NAME}(?:\*\*)?(?:{TRAILING_STAMP}|(?P<colon>{COLON})(?:\*\*)?|\t))\s*"
)
DASH_LABEL = regex.compile(rf"{NAME} [-–—] +(?=\S)")
STANDALONE_NAME = regex.compile(rf"{NAME}(?<![.?!…,;。？！।])")
SHORT_TIME = regex.compile(r"\d+(?::\d+)?(?: ?\p{L}+)?")
# Broadcast captions mark a change of speaker with chevrons, and film subtitles with a dash.
CHEVRONS = regex.compile(r">{2,3}\s*")
DIALOGUE_DASH = regex.compile(r"[-–—] ?(?=\D)")


class LabelStyle(Enum):
    # "Ann: …"
    COLON = auto()
    # "[Ann]: …", as Doslova and WhisperX write it. It is always a label.
    EXPLICIT = auto()
    # "[Ann] …" or "(Ann) …", which may be a mark.
    BRACKETS = auto()
    # "Ann – …"
    DASH = auto()
    # "Ann<TAB>…" or "Ann 1:02"
    COLUMN = auto()
    # The line has nothing else.
    STANDALONE = auto()


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    # Its start is formatted like a label: in bold, or in a separate table cell.
    has_label_formatting: bool = False
    # False for a line that continues a paragraph or a cue.
    starts_block: bool = True


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    style: LabelStyle
    # The offset in the line at which the speech starts.
    end: int
    stamp: Stamp | None = None
    # Bold type, chevrons or a time stamp set it apart from prose.
    is_set_apart: bool = False


@dataclass(frozen=True, slots=True)
class Header:
    """The offset of the speech is `end`, or `label.end` if the label is accepted."""

    end: int
    stamp: Stamp | None
    has_chevrons: bool
    label: Label | None


def parse_header(line: Line, needs_brackets: bool = False) -> Header:
    """Parse the start of `line`. With `needs_brackets`, an unbracketed time is speech."""
    text = line.text.replace("\xa0", " ").rstrip()
    offset, stamp = _skip_stamp(text, len(text) - len(text.lstrip()), needs_brackets)
    if chevrons := CHEVRONS.match(text, offset):
        offset = chevrons.end()
    dash = DIALOGUE_DASH.match(text, offset)
    is_set_apart = bool(line.has_label_formatting or chevrons or stamp)
    label = _parse_label(text, dash.end() if dash else offset, is_set_apart, needs_brackets)
    return Header(offset, stamp, bool(chevrons), label)


def _skip_stamp(text: str, offset: int, needs_brackets: bool) -> tuple[int, Stamp | None]:
    is_speech = needs_brackets and text[offset : offset + 1].isdigit()
    match = None if is_speech else LEADING_STAMP.match(text, offset)
    return (match.end(), parse_stamp(match)) if match else (offset, None)


def _parse_label(text: str, offset: int, is_set_apart: bool, needs_brackets: bool) -> Label | None:
    match = SPEAKER_LABEL.match(text, offset)
    if match is None:
        if match := DASH_LABEL.match(text, offset):
            return Label(match["name"], LabelStyle.DASH, match.end())
        if STANDALONE_NAME.fullmatch(text, offset):
            name = text[offset:]
            return Label(name, LabelStyle.STANDALONE, len(text), is_set_apart=is_set_apart)
        return None
    name = " ".join(match["name"].split())
    end, stamp = (match.end(), parse_stamp(match))
    if stamp is None:
        # In "Ann: 10:30", the time is her answer.
        has_hours = regex.match(r"\d+:\d\d:\d\d", text, pos=end) is not None
        is_answer = bool(match["colon"]) and not has_hours
        end, stamp = _skip_stamp(text, end, needs_brackets or is_answer)
    if text[offset] not in "[(<":
        if needs_brackets and not match["colon"] and not match[0].rstrip().endswith(":"):
            return None
        style = LabelStyle.COLON if match["colon"] else LabelStyle.COLUMN
    elif match["colon"]:
        style = LabelStyle.EXPLICIT
    elif is_event_description(name) or not name[:1].isalpha():
        return None
    else:
        style = LabelStyle.BRACKETS
    # "John 3:16" and "About 5 minutes" look like a name and a stamp.
    is_ambiguous = (
        style is LabelStyle.COLUMN and match["gap"] == " " and SHORT_TIME.fullmatch(match["start"])
    )
    is_set_apart |= stamp is not None and not is_ambiguous
    return Label(name, style, end, stamp, is_set_apart)
