"""References and hypotheses before normalization."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

from timedtext.records import Omission, Transcript, Word
from timedtext.tokenizer import join_occurrences


class SourceLine(NamedTuple):
    """An utterance, or a segment or word of a recording. Times are in seconds."""

    id: str
    text: str
    speaker: str = ""
    recording: str = ""
    channel: str = ""
    start: float | None = None
    end: float | None = None
    attributes: Mapping[str, str] = MappingProxyType({})
    tags: Sequence[str] = ()
    # Occurrences with their spoken forms, in text order: ("1945", "nineteen forty-five").
    spoken: Sequence[Sequence[str]] = ()
    # Hypothesis words in this line's time range are not scored.
    ignored: bool = False

    @property
    def duration(self) -> float | None:
        return None if self.start is None or self.end is None else self.end - self.start


class PairingKind(Enum):
    """The key by which a file's lines are paired with those of the other side."""

    IDS = auto()
    ORDER = auto()
    # Segments, to which the other side's words are assigned by time.
    REGIONS = auto()
    RECORDINGS = auto()


@dataclass(frozen=True)
class Source:
    """The content of a reference or hypothesis file."""

    name: str
    format: str
    kind: PairingKind
    lines: Sequence[SourceLine]
    # One line per word, if the file has word times.
    words: Sequence[SourceLine] = ()
    language: str = ""
    # The parts of a transcript file that are not scored.
    omissions: Sequence[Omission] = ()

    @property
    def is_nist(self) -> bool:
        return self.format in ("trn", "stm", "ctm")


def normalize_speaker(name: str) -> str:
    """Return a key that ignores case, spacing and Unicode normalization."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def unify_speakers(source: Source) -> Source:
    """Give each speaker the first spelling of the name."""
    names = dict.fromkeys(line.speaker for line in source.lines)
    name_by_key = {normalize_speaker(name): name for name in reversed(names)}
    if len(name_by_key) == len(names):
        return source
    lines = [
        line._replace(speaker=name_by_key[normalize_speaker(line.speaker)]) for line in source.lines
    ]
    return replace(source, lines=lines)


def extract_spoken_forms(words: Sequence[Word]) -> list[tuple[str, str]]:
    """Return (occurrence, spoken form) for numerals. Letters already record what was said."""
    numerals = (word for word in words if any(map(str.isdigit, word.occurrence)))
    return [(word.occurrence, word.spoken) for word in numerals if word.spoken]


def convert_transcript_to_source(transcript: Transcript, name: str, recording: str) -> Source:
    lines = [
        SourceLine(
            f"{recording}-{number}",
            segment.text,
            segment.speaker,
            recording,
            start=segment.start if transcript.timed else None,
            end=segment.end if transcript.timed else None,
            spoken=extract_spoken_forms(segment.words),
        )
        for number, segment in enumerate(transcript.segments, 1)
    ]
    has_word_times = transcript.timed and all(word.timed for word in transcript.iter_words())
    words = [
        SourceLine(
            "",
            join_occurrences([word.occurrence]),
            recording=recording,
            start=word.start,
            end=word.end,
            spoken=extract_spoken_forms([word]),
        )
        for word in (transcript.iter_words() if has_word_times else ())
    ]
    return Source(
        name,
        "transcript",
        PairingKind.RECORDINGS,
        lines,
        words,
        transcript.language,
        transcript.omissions,
    )
