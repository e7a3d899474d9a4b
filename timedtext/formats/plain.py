"""Plain text."""

from dataclasses import replace
from itertools import pairwise

import regex

from timedtext.exceptions import FormatError, Message
from timedtext.formats.label_table import parse_label_table
from timedtext.io.text import split_lines
from timedtext.records import Segment, Transcript
from timedtext.segmentation.headers import Line
from timedtext.segmentation.labels import format_speaker_label
from timedtext.segmentation.paratext import remove_paratext
from timedtext.segmentation.turns import iter_turns, parse_lines

PROBABILITY = regex.compile(r"[\d.]+")
DIACRITIC = regex.compile(r"[\p{M}\p{Lm}]")
DICTIONARY_MESSAGE = Message(
    "This is a pronouncing dictionary, not a transcript. Upload it on the Dictionary tab."
)


def parse_plain_text(text: str) -> Transcript:
    if label_transcript := parse_label_table(text):
        return label_transcript
    lines = _split_text(text)
    if _is_dictionary([line for line in lines if line.strip() and not line.startswith(";;;")]):
        raise FormatError(DICTIONARY_MESSAGE)
    transcript = parse_lines(build_lines(text))
    # One line per sentence, as in an export, says nothing about paragraphs.
    if all(lines) and all(segment.starts_paragraph for segment in transcript.segments):
        segments = (replace(segment, starts_paragraph=False) for segment in transcript.segments)
        return replace(transcript, segments=tuple(segments))
    return transcript


def build_lines(text: str) -> list[Line]:
    """Return the non-blank lines. Without blank lines between them, each is a paragraph."""
    lines = _split_text(text)
    has_blank_lines = not all(lines)
    return [
        Line(line, starts_block=not (has_blank_lines and previous_line))
        for previous_line, line in pairwise(["", *lines])
        if line
    ]


def _split_text(text: str) -> list[str]:
    return [
        line.strip() for part in split_lines(text.strip()) for line in part.splitlines() or [""]
    ]


def _is_dictionary(lines: list[str]) -> bool:
    """Return whether most lines are a word followed by about one short symbol per letter."""
    entry_count = long_word_count = 0
    for word, *fields in map(str.split, lines):
        phones = [DIACRITIC.sub("", field) for field in fields if not PROBABILITY.fullmatch(field)]
        is_entry = (
            all(len(phone) <= 4 for phone in phones)
            and len("".join(phones)) < 3 * len(phones)
            and len(phones) <= 2 * len(word) + 1
            and not word.endswith(":")
        )
        entry_count += is_entry
        long_word_count += is_entry and len(word) > max(map(len, phones))
    line_count = len(lines)
    return line_count >= 3 and entry_count >= 0.9 * line_count and long_word_count >= line_count / 2


def render_plain_text(transcript: Transcript) -> str:
    """Return one line per segment, with speaker labels if any segment has a speaker."""
    segments = [segment for segment in transcript.segments if segment.words]
    if not any(segment.speaker for segment in segments):
        return _join_lines(segments, {"": ""})
    text = _join_lines(segments, _format_labels(segments, is_explicit=False))
    speakers = [turn.speaker for turn in iter_turns(remove_paratext(build_lines(text))[0])]
    if speakers == [segment.speaker for segment in segments]:
        return text
    return _join_lines(segments, _format_labels(segments, is_explicit=True))


def _format_labels(segments: list[Segment], is_explicit: bool) -> dict[str, str]:
    speakers = {segment.speaker for segment in segments}
    return {speaker: f"{format_speaker_label(speaker, is_explicit)} " for speaker in speakers}


def _join_lines(segments: list[Segment], label_by_speaker: dict[str, str]) -> str:
    """Return a line for each segment, with a blank line between paragraphs."""
    return "".join(
        ("\n" if index and segment.starts_paragraph else "")
        + f"{label_by_speaker[segment.speaker]}{segment.text}\n"
        for index, segment in enumerate(segments)
    )
