"""SubRip subtitles."""

import re
from dataclasses import replace

from timedtext.exceptions import FormatError
from timedtext.io.text import split_lines
from timedtext.records import Transcript
from timedtext.segmentation.labels import format_speaker_label
from timedtext.subtitles.captions import build_captions
from timedtext.subtitles.conversion import convert_cues
from timedtext.subtitles.cues import parse_cues
from timedtext.timestamps import format_timestamp

# SubStation Alpha positioning ("{\an8}"), and styles in braces ("{i}").
STYLE_OVERRIDE = re.compile(r"\{(?:\\[^{}]{0,200}|/?[biu])\}")
BRACKETS_TO_PARENTHESES = str.maketrans("<>", "()")


def parse_srt(text: str) -> Transcript:
    cues, skipped_lines = parse_cues(split_lines(text))
    if not cues and text.strip():
        raise FormatError("This is no SRT file: it has no line like 00:00:01,000 --> 00:00:04,000.")
    cues = [
        replace(cue, lines=[STYLE_OVERRIDE.sub("", line) for line in cue.lines]) for cue in cues
    ]
    return convert_cues(cues, skipped_lines)


def render_srt(transcript: Transcript) -> str:
    has_speakers = any(segment.speaker for segment in transcript.segments)
    captions = build_captions(transcript, _format_label if has_speakers else lambda _: "")
    blocks = []
    for number, caption in enumerate(captions, 1):
        timing = f"{format_timestamp(caption.start)} --> {format_timestamp(caption.end)}"
        blocks.append("\n".join([str(number), timing.replace(".", ","), *caption.lines, "\n"]))
    return "".join(blocks)


def _format_label(speaker: str) -> str:
    return format_speaker_label(speaker.translate(BRACKETS_TO_PARENTHESES), is_explicit=True) + " "
