"""One system's transcript as a sequence of tokens, which are the units of alignment."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import regex

from timedtext.records import Segment, Transcript, Word
from timedtext.spans import get_midpoint

TRAILING_PUNCTUATION = regex.compile(r"\p{Terminal_Punctuation}\p{P}*\s*$")


class TimeResolution(IntEnum):
    NONE = 0
    SEGMENT = 1
    WORD = 2


class SourceWord(NamedTuple):
    word: Word
    segment_index: int
    # The index in the segment's words.
    word_index: int


class Token(NamedTuple):
    """One word, or the consecutive words that another system writes as one numeral."""

    # Tokens with equal keys vote together.
    key: str
    words: tuple[SourceWord, ...]
    # The midpoint in seconds. None if the transcript has no times.
    time: float | None


@dataclass(frozen=True, slots=True)
class System:
    transcript: Transcript
    tokens: Sequence[Token]
    time_resolution: TimeResolution
    has_confidences: bool
    has_speakers: bool
    # Whether the text has punctuation or mixed case.
    is_formatted: bool


def get_time_resolution(transcript: Transcript) -> TimeResolution:
    is_timed = [word.timed for word in transcript.iter_words()]
    if not transcript.timed or not any(segment.end for segment in transcript.segments):
        return TimeResolution.NONE
    return TimeResolution.WORD if 2 * sum(is_timed) > len(is_timed) else TimeResolution.SEGMENT


def build_systems(transcripts: Sequence[Transcript]) -> list[System]:
    resolutions = list(map(get_time_resolution, transcripts))
    # Overlapping speakers are interleaved only if that is possible in every transcript.
    interleave = all(resolutions)
    return [
        _build_system(transcript, resolution, interleave)
        for transcript, resolution in zip(transcripts, resolutions, strict=True)
    ]


def _build_system(transcript: Transcript, resolution: TimeResolution, interleave: bool) -> System:
    words = list(transcript.iter_words())
    tokens = [
        Token(
            source.word.wordform or source.word.occurrence,
            (source,),
            get_midpoint(source.word) if resolution else None,
        )
        for source in _iter_source_words(transcript.segments, interleave)
    ]
    text = "".join(word.occurrence for word in words)
    has_punctuation = any(TRAILING_PUNCTUATION.search(word.occurrence) for word in words)
    confidences = {word.confidence for word in words}
    return System(
        transcript,
        tokens,
        resolution,
        # A CTM file has 1 for every word if its system has no confidences.
        has_confidences=not confidences <= {None, 0.0} and not confidences <= {None, 1.0},
        has_speakers=any(segment.speaker for segment in transcript.segments),
        is_formatted=has_punctuation or text not in (text.lower(), text.upper()),
    )


def _iter_source_words(segments: Sequence[Segment], interleave: bool) -> Iterator[SourceWord]:
    """Yield the words in segment order, or merge the speakers' words by start time."""
    streams: dict[str, list[SourceWord]] = {}
    for segment_index, segment in enumerate(segments):
        streams.setdefault(segment.speaker if interleave else "", []).extend(
            SourceWord(word, segment_index, index) for index, word in enumerate(segment.words)
        )
    return heapq.merge(*streams.values(), key=lambda source: source.word.start)
