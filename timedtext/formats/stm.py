"""NIST STM: one `stem channel speaker start end <label> text` line per segment."""

import re
from collections import defaultdict

from timedtext.formats.nist import (
    escape_tags,
    extract_comments,
    parse_stm_rows,
    strip_tags,
    to_field,
    to_recording_field,
)
from timedtext.records import Segment, Transcript
from timedtext.segmentation.fragments import build_segments
from timedtext.segmentation.words import sort_segments

IGNORED_SEGMENT_TEXT = "IGNORE_TIME_SEGMENT_IN_SCORING"
UNKNOWN_SPEAKER = "unknown"
PLACEHOLDER_SPEAKERS = (UNKNOWN_SPEAKER, "inter_segment_gap", "excluded_region")
# "{ um / uh }", in which "@" is the empty alternative.
ALTERNATIVES = re.compile(r"\{([^{}/]*)/[^{}]*\}")
EMPTY_ALTERNATIVE = re.compile(r"(?<!\S)@(?!\S)")
MAX_NESTING_DEPTH = 10
LABEL_DECLARATION = re.compile(r';;\s*LABEL\s+"([^"]*)"')
# The text of a line without a label may start with a mark, such as "<unk>".
MARK = re.compile(r"<([^\W\d_]{3,})>")


def parse_stm(text: str) -> dict[str, Transcript]:
    """Return transcripts by recording."""
    declarations = map(LABEL_DECLARATION.match, extract_comments(text))
    declared_labels = {match[1].casefold() for match in declarations if match}
    segments_by_recording: defaultdict[str, list[Segment]] = defaultdict(list)
    for row in parse_stm_rows(text):
        mark = MARK.fullmatch(row.label)
        is_label_speech = mark and mark[1].casefold() not in declared_labels
        row_text = f"{row.label} {row.text}" if is_label_speech else row.text
        row_text = _select_first_alternatives(strip_tags(row_text))
        segments = segments_by_recording[row.recording]
        if row_text.strip() and row_text.upper() != IGNORED_SEGMENT_TEXT:
            speaker = "" if row.speaker.lower() in PLACEHOLDER_SPEAKERS else row.speaker
            segments += build_segments(row_text, row.start, row.end, speaker=speaker)
    return {
        name: Transcript(tuple(sort_segments(segments)))
        for name, segments in segments_by_recording.items()
    }


def _select_first_alternatives(text: str) -> str:
    for _ in range(MAX_NESTING_DEPTH if "{" in text else 0):
        text = ALTERNATIVES.sub(lambda match: f" {EMPTY_ALTERNATIVE.sub('', match[1])} ", text)
    return text


def render_stm(transcript: Transcript, stem: str) -> str:
    """Return STM text in which untranscribed segments are excluded from scoring."""
    lines = []
    for segment in transcript.segments:
        text = escape_tags(segment.text) or IGNORED_SEGMENT_TEXT
        label = "<o> " if text.startswith("<") else ""
        prefix = f"{to_recording_field(stem)} 1 {to_field(segment.speaker) or UNKNOWN_SPEAKER}"
        lines.append(f"{prefix} {segment.start:.3f} {segment.end:.3f} {label}{text}\n")
    return "".join(lines)
