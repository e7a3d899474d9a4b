"""NIST CTM: one `stem 1 start duration word confidence` line per word, sorted by time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from timedtext.formats.nist import (
    ALT,
    ALT_BEGIN,
    ALT_END,
    CtmRow,
    escape_tags,
    parse_ctm_rows,
    strip_tags,
    to_field,
    to_recording_field,
)
from timedtext.records import Transcript, Word
from timedtext.segmentation.words import group_words_into_segments
from timedtext.tokenizer import tokenize

NON_WORD_TOKENS = ("@", "<eps>", "<sil>", "<s>", "</s>", "!sil")


def parse_ctm(text: str) -> dict[str, Transcript]:
    """Return transcripts by recording. If a recording has several channels, they are speakers."""
    rows_by_recording = defaultdict(list)
    for row in _select_first_alternatives(parse_ctm_rows(text)):
        rows_by_recording[row.recording].append(row)
    return {name: _build_transcript(rows) for name, rows in rows_by_recording.items()}


def _select_first_alternatives(rows: Iterable[CtmRow]) -> Iterator[CtmRow]:
    is_skipping = False
    for row in rows:
        token = row.word.upper()
        if token in (ALT_BEGIN, ALT, ALT_END):
            is_skipping = token == ALT
        elif not is_skipping:
            yield row


def _build_transcript(rows: list[CtmRow]) -> Transcript:
    is_multichannel = len({row.channel.casefold() for row in rows}) > 1
    speaker_words, end = [], 0.0
    for row in rows:
        start = end if row.start is None else row.start
        end = round(start + (row.duration or 0), 6)
        if row.word.lower() in NON_WORD_TOKENS:
            continue
        # Some tools write a log-likelihood in the confidence field.
        is_probability = row.confidence is not None and 0 <= row.confidence <= 1
        word = Word(
            _parse_occurrence(row.word),
            start,
            end,
            confidence=row.confidence if is_probability else None,
            timed=row.start is not None,
        )
        speaker = row.speaker or (row.channel.upper() if is_multichannel else "")
        speaker_words.append((speaker, word))
    return Transcript(tuple(group_words_into_segments(speaker_words)))


def _parse_occurrence(field: str) -> str:
    """Replace underscores with spaces if the result is one token: `10_000`, but not `New_York`."""
    text = strip_tags(field)
    spaced_text = text.replace("_", " ")
    return spaced_text if spaced_text != text and len(tokenize(spaced_text)) == 1 else text


def render_ctm(transcript: Transcript, stem: str) -> str:
    words = sorted(transcript.iter_words(), key=lambda word: word.start)
    recording = to_recording_field(stem)
    return "".join(_render_line(word, recording) for word in words)


def _render_line(word: Word, recording: str) -> str:
    start, end = round(word.start, 3), round(word.end, 3)
    confidence = 1.0 if word.confidence is None else word.confidence
    field = escape_tags(to_field(word.occurrence))
    return f"{recording} 1 {start:.3f} {end - start:.3f} {field} {confidence:.3f}\n"
