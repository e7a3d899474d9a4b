"""WebVTT. Parsing follows browsers, except that text is never dropped silently."""

import html
import re
from dataclasses import replace
from itertools import pairwise

from timedtext.exceptions import FormatError
from timedtext.io.text import split_lines
from timedtext.records import Transcript
from timedtext.subtitles.captions import Caption, build_captions
from timedtext.subtitles.conversion import convert_cues
from timedtext.subtitles.cues import parse_cues
from timedtext.timestamps import format_timestamp

NON_CUE_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
STANDARD_HEADER = re.compile(r"WEBVTT|(?:Kind|Language):.*")
LANGUAGE_HEADER = re.compile(r"Language:\s*(\S+)")


def parse_vtt(text: str) -> Transcript:
    if not text.lstrip().startswith("WEBVTT"):
        raise FormatError("This is no WebVTT file: it does not start with “WEBVTT”.")
    lines = split_lines(text)
    cues, skipped_lines = parse_cues(lines, NON_CUE_BLOCK)
    if not cues and _has_text_block(lines):
        raise FormatError("The file has text but no cue, such as 00:01.000 --> 00:04.000.")
    matches = map(LANGUAGE_HEADER.match, split_lines(text.partition("-->")[0]))
    language = next((match[1] for match in matches if match), "")
    skipped_lines = [line for line in skipped_lines if not STANDARD_HEADER.fullmatch(line.strip())]
    return replace(convert_cues(cues, skipped_lines), language=language)


def _has_text_block(lines: list[str]) -> bool:
    first_lines = (
        line
        for previous_line, line in pairwise(lines)
        if line.strip() and not previous_line.strip()
    )
    return not all(map(NON_CUE_BLOCK.match, first_lines))


def render_vtt(transcript: Transcript) -> str:
    return "\n".join(["WEBVTT\n", *map(_render_cue, build_captions(transcript))])


def _render_cue(caption: Caption) -> str:
    speaker = html.escape(" ".join(caption.speaker.split()), quote=False)
    text = html.escape("\n".join(caption.lines), quote=False)
    voice = f"<v {speaker}>" if speaker else ""
    return f"{format_timestamp(caption.start)} --> {format_timestamp(caption.end)}\n{voice}{text}\n"
