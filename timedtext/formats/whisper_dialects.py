"""Conversion of the JSON of whisper.cpp and of Transformers to the schema of Whisper's own."""

import re

from timedtext.exceptions import FormatError
from timedtext.io.json import JsonObject, get_number, get_objects, get_text
from timedtext.segmentation.sentences import SENTENCE_END
from timedtext.segmentation.turns import WORDS_PER_SECOND
from timedtext.timestamps import parse_timestamp
from timedtext.tokenizer import get_separator

# "[_BEG_]" and "[_TT_150]".
SPECIAL_TOKEN = re.compile(r"\[_[A-Z_]+\d*\]")
# Transformers restarts its timestamps at each window of long audio, unless it chunks the audio.
MIN_RESTART_SECONDS = 10.0
MAX_WORDS_PER_ROW = 50


def convert_whisper_cpp_document(document: JsonObject) -> JsonObject:
    rows = []
    for entry in get_objects(document, "transcription"):
        words = [
            {"word": get_text(token, "text"), "probability": token.get("p"), **_get_times(token)}
            for token in get_objects(entry, "tokens")
            if not SPECIAL_TOKEN.fullmatch(get_text(token, "text"))
        ]
        speaker = get_text(entry, "speaker").strip("?")
        rows.append(
            {
                "text": get_text(entry, "text"),
                "words": words,
                "speaker": f"Speaker {speaker}" if speaker.isdigit() else speaker,
                **_get_times(entry),
            }
        )
    result = document.get("result")
    language = get_text(result, "language") if isinstance(result, dict) else ""
    return {"segments": _merge_word_rows(rows), "language": language}


def _get_times(entry: JsonObject) -> JsonObject:
    """Return "start" and "end" in seconds, from the offsets in milliseconds or the timestamps."""
    offsets, timestamps = entry.get("offsets"), entry.get("timestamps")
    times: JsonObject = {}
    for key, source_key in ("start", "from"), ("end", "to"):
        if isinstance(timestamps, dict) and source_key in timestamps:
            times[key] = parse_timestamp(get_text(timestamps, source_key))
        elif isinstance(offsets, dict) and (offset := get_number(offsets, source_key)) is not None:
            times[key] = offset / 1000
    return times


def convert_transformers_document(document: JsonObject) -> JsonObject:
    # insanely-fast-whisper repeats the chunks, with their speakers, under "speakers".
    chunks = get_objects(document, "speakers") or get_objects(document, "chunks")
    ranges = [_get_chunk_times(chunk) for chunk in chunks]
    next_starts = [start for start, _ in ranges[1:]] + [None]
    rows = []
    offset = previous_start = previous_end = 0.0
    for chunk, (start, end), next_start in zip(chunks, ranges, next_starts, strict=False):
        text = get_text(chunk, "text")
        if start is not None and offset + start < previous_start - MIN_RESTART_SECONDS:
            offset = previous_end
        start = previous_end if start is None else offset + start
        end = next_start if end is None else end
        if end is None or offset + end < start:
            end = start + len(text.split()) / WORDS_PER_SECOND
        else:
            end += offset
        rows.append({"text": text, "start": start, "end": end, "speaker": chunk.get("speaker")})
        previous_start, previous_end = start, end
    return {"segments": _merge_word_rows(rows), "language": document.get("language")}


def _get_chunk_times(chunk: JsonObject) -> tuple[float | None, float | None]:
    timestamp = chunk.get("timestamp")
    if not isinstance(timestamp, list) or len(timestamp) != 2:
        raise FormatError("Each chunk needs a “timestamp” with a start and an end.")
    start, end = (get_number({"timestamp": time}, "timestamp") for time in timestamp)
    return start, end


def _merge_word_rows(rows: list[JsonObject]) -> list[JsonObject]:
    """If each row is one word or subword, return rows of sentences that have them as words."""
    if len(rows) < 2 or any(len(row["text"].split()) > 1 or row.get("words") for row in rows):
        return rows
    # Without leading spaces, no row continues the word before it.
    has_spaces = any(row["text"].startswith(" ") for row in rows)
    merged_rows: list[JsonObject] = []
    for row in filter(lambda row: row["text"].strip(), rows):
        last_row: JsonObject = merged_rows[-1] if merged_rows else {"text": "", "words": []}
        separator = "" if has_spaces else get_separator(last_row["text"], row["text"])
        starts_word = not has_spaces or row["text"].startswith(" ")
        is_complete = (
            SENTENCE_END.search(last_row["text"]) or len(last_row["words"]) >= MAX_WORDS_PER_ROW
        )
        if (
            not merged_rows
            or row["speaker"] != last_row["speaker"]
            or (is_complete and starts_word)
        ):
            merged_rows.append({**row, "words": [row]})
        else:
            last_row.update(text=last_row["text"] + separator + row["text"], end=row.get("end"))
            last_row["words"].append(row)
    return merged_rows
