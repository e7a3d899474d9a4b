"""Parsing of the tags in a cue's text: voices, inline timestamps and styles."""

import html
import re
from dataclasses import replace

from timedtext.segmentation.fragments import TimedFragment
from timedtext.timestamps import TIMESTAMP, parse_timestamp

TAG_NAME = r"(?:[bcipsuv]|br|div|em|font|lang|rp|rt|ruby|span|strong|sub|sup)(?=[\s./>])"
# Any other "<" is text, as in "x < 3" and "<inaudible>".
TAG = re.compile(
    rf"<({TAG_NAME}[^<>]*|/[a-z][^<>]*|[a-z]+\s[^<>=]*=[^<>]*|{TIMESTAMP})>", re.IGNORECASE
)
VOICE_TAG = re.compile(r"v(?:\.\S*)?(?:\s+(.*))?", re.DOTALL)


def extract_words(*lines: str) -> list[str]:
    return TAG.sub("", " ".join(lines)).split()


def parse_markup(markup: str, cue_start: float, cue_end: float) -> list[TimedFragment]:
    """Return the runs of text between tags, whose concatenation is the cue's plain text."""
    fragments: list[TimedFragment] = []
    last_speech_index: int | None = None
    speaker = ""
    is_in_ruby_text = False
    start: float | None = None
    # The parts alternate between text and the content of a tag.
    for index, part in enumerate(TAG.split(markup)):
        if index % 2 == 0:
            text = "" if is_in_ruby_text else html.unescape(part)
            if text.strip():
                last_speech_index = len(fragments)
                fragments.append(TimedFragment(text, start, speaker=speaker))
                start = None
            elif text:
                fragments.append(TimedFragment(text))
        elif part[0].isdigit():
            start = min(max(parse_timestamp(part), cue_start), cue_end)
            if last_speech_index is not None and fragments[last_speech_index].end is None:
                fragments[last_speech_index] = replace(fragments[last_speech_index], end=start)
        elif voice := VOICE_TAG.fullmatch(part):
            speaker = " ".join(html.unescape(voice[1] or "").split())
            fragments.append(TimedFragment(" ", speaker=speaker))
        elif (tag_name := part.split(".")[0].strip(" ").lower()) == "/v":
            speaker = ""
        elif tag_name in ("rt", "/rt", "/ruby"):
            is_in_ruby_text = tag_name == "rt"
        elif tag_name.rstrip(" /") == "br":
            fragments.append(TimedFragment("\n"))
    return fragments
