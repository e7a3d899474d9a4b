"""JSON from Whisper, faster-whisper, whisper-timestamped, WhisperX and OpenAI's API.

`whisper_dialects` converts the JSON of whisper.cpp and of Transformers to this schema.
"""

from bisect import bisect_right
from dataclasses import replace
from typing import Any

from timedtext.exceptions import FormatError
from timedtext.formats.whisper_dialects import (
    convert_transformers_document,
    convert_whisper_cpp_document,
)
from timedtext.io.json import (
    JsonObject,
    get_confidence,
    get_number,
    get_objects,
    get_text,
    get_time_range,
)
from timedtext.records import Segment, Transcript
from timedtext.segmentation.fragments import TimedFragment, build_segments
from timedtext.segmentation.words import sort_segments


def parse_whisper_document(document: Any) -> Transcript:
    if isinstance(document, list):
        document = {"segments": document}
    if isinstance(document, dict) and "segments" not in document:
        if "transcription" in document:
            transcript = parse_whisper_document(convert_whisper_cpp_document(document))
            return replace(transcript, format_name="whisper.cpp JSON")
        if "chunks" in document:
            transcript = parse_whisper_document(convert_transformers_document(document))
            return replace(transcript, format_name="Transformers JSON")
    if not isinstance(document, dict) or not isinstance(document.get("segments"), list):
        raise FormatError(
            "This JSON is no Whisper transcript: it has no list of “segments”, “transcription” "
            "or “chunks”."
        )
    rows = get_objects(document, "segments")
    # OpenAI's API lists the words at the top level, not inside the segments.
    unassigned = sorted(map(_parse_fragment, get_objects(document, "words")), key=_get_midpoint)
    segments = []
    for number, row in enumerate(rows, 1):
        try:
            segments += parse_whisper_segment(row, unassigned)
        except FormatError as error:
            raise FormatError(
                "Segment %(number)s: %(cause)s", number=number, cause=error
            ) from error
    # An empty segment is untranscribed speech only if it has a duration.
    segments = [segment for segment in segments if segment.words or segment.end > segment.start]
    language = get_text(document, "language")
    return Transcript(tuple(sort_segments(segments)), language, format_name="Whisper JSON")


def parse_whisper_segment(row: JsonObject, unassigned: list[TimedFragment]) -> list[Segment]:
    """Parse one row. If it has no "words", remove and use the `unassigned` ones in its range."""
    start, end = get_time_range(row)
    fragments = [_parse_fragment(word) for word in get_objects(row, "words")]
    if not fragments:
        first, stop = (bisect_right(unassigned, time, key=_get_midpoint) for time in (start, end))
        fragments = unassigned[first:stop]
        del unassigned[first:stop]
    if row.get("text") is not None:
        text = get_text(row, "text")
    elif fragments:
        # Whisper's fragments include their leading spaces; those of the other tools do not.
        separator = "" if any(fragment.text.startswith(" ") for fragment in fragments) else " "
        text = separator.join(fragment.text for fragment in fragments)
    else:
        raise FormatError("It has no “text”.")
    return build_segments(text, start, end, fragments, get_text(row, "speaker"))


def _get_midpoint(fragment: TimedFragment) -> float:
    return ((fragment.start or 0) + (fragment.end or 0)) / 2


def _parse_fragment(row: JsonObject) -> TimedFragment:
    return TimedFragment(
        get_text(row, "word") or get_text(row, "text"),
        get_number(row, "start"),
        get_number(row, "end"),
        get_confidence(row, ("probability", "confidence", "score")),
        get_text(row, "speaker"),
    )
