"""Radio Makoň's `.sub.js`: one JSON object inside a JavaScript call, which is never executed."""

import json
from dataclasses import replace
from itertools import groupby, zip_longest

from timedtext.exceptions import FormatError
from timedtext.io.json import (
    JsonObject,
    get_confidence,
    get_number,
    get_objects,
    get_text,
    parse_json,
)
from timedtext.records import Origin, Segment, Transcript, Word
from timedtext.segmentation.words import group_words_into_segments, sort_segments

# The `fonet` of a placeholder for untranscribed speech.
SILENCE = "sil"
# Older files have only start times. A word then lasts until the next one starts, but no longer
# than it would in slow speech.
MAX_BASE_SECONDS, MAX_SECONDS_PER_LETTER = 0.6, 0.12


def parse_makon(text: str) -> Transcript:
    first_offset, last_offset = text.find("{"), text.rfind("}")
    # The leading newlines keep the line numbers in error messages correct.
    body = "\n" * text.count("\n", 0, first_offset) + text[first_offset : last_offset + 1]
    document = parse_json(body) if first_offset >= 0 and '"data"' in body else {}
    if not isinstance(document.get("data"), list):
        raise FormatError("This is no Radio Makoň transcript: it has no list of words in “data”.")
    rows = get_objects(document, "data")
    speaker_words: list[tuple[str, Word]] = []
    for number, (row, next_row) in enumerate(zip_longest(rows, rows[1:]), 1):
        try:
            speaker_words.append((get_text(row, "speaker"), _parse_word(row, next_row)))
        except FormatError as error:
            raise FormatError("Word %(number)s: %(cause)s", number=number, cause=error) from error
    segments: list[Segment] = []
    for is_placeholder, group in groupby(speaker_words, lambda pair: pair[1].fonet == SILENCE):
        if is_placeholder:
            segments += (Segment(word.start, word.end, speaker=speaker) for speaker, word in group)
        else:
            segments += group_words_into_segments(group)
    return Transcript(tuple(sort_segments(segments)))


def _parse_word(row: JsonObject, next_row: JsonObject | None) -> Word:
    start = get_number(row, "timestamp")
    if start is None:
        raise FormatError("It has no “timestamp”.")
    occurrence = get_text(row, "occurrence") or get_text(row, "wordform")
    fonet = get_text(row, "fonet").strip()
    if fonet.split() in ([SILENCE], [SILENCE, "sp"]):
        fonet = SILENCE
    word = Word(
        occurrence,
        start,
        start + MAX_BASE_SECONDS + MAX_SECONDS_PER_LETTER * len(occurrence),
        confidence=get_confidence(row, ("cmscore", "confidence")),
        origin=Origin.IMPORTED if get_number(row, "humanic") else Origin.MACHINE,
        fonet=fonet,
    )
    return replace(word, end=round(max(start, _compute_end(row, word, next_row)), 6))


def _compute_end(row: JsonObject, word: Word, next_row: JsonObject | None) -> float:
    """Return the word's end in seconds. `word.end` is the estimate for slow speech."""
    next_start = get_number(next_row, "timestamp") if next_row else None
    if duration := get_number(row, "length"):
        return word.start + duration
    if pause_start := get_number(row, "sstart"):
        return pause_start
    if next_start is None:
        return word.end
    if pause_duration := get_number(row, "slen"):
        return next_start - pause_duration
    return next_start if word.fonet == SILENCE else min(next_start, word.end)


def render_makon(transcript: Transcript, stem: str) -> str:
    rows = [row for segment in transcript.segments for row in _serialize_words(segment)]
    rows.sort(key=lambda row: row["timestamp"])
    data = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    return f'jsonp_subtitles({{"filestem": {json.dumps(stem)}, "data": [\n{data}\n]}});\n'


def _serialize_words(segment: Segment) -> list[JsonObject]:
    rows = []
    for word in segment.words or [Word("…", segment.start, segment.end, fonet=SILENCE)]:
        row = {
            "occurrence": word.occurrence,
            "wordform": word.wordform,
            "timestamp": round(word.start, 3),
            "length": max(round(word.end - word.start, 3), 0.001),
            "fonet": word.fonet or None,
            "humanic": 1 if word.manual else None,
            "confidence": word.confidence,
            "speaker": segment.speaker or None,
        }
        rows.append({key: value for key, value in row.items() if value is not None})
    return rows
