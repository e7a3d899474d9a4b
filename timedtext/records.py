"""A transcript as small immutable records. Times are seconds on the playback copy's timeline."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from timedtext.exceptions import Message
from timedtext.tokenizer import join_occurrences, to_wordform


class Origin(StrEnum):
    MACHINE = "machine"
    IMPORTED = "imported"
    TYPED = "typed"
    CONFIRMED = "confirmed"


class Check(StrEnum):
    """The result of verifying a word against the audio."""

    UNCHECKED = "unchecked"
    ACCEPTED = "accepted"
    FLAGGED = "flagged"
    # Only imported text can fail: a rejected edit never reaches the transcript.
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Phone:
    symbol: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Word:
    occurrence: str
    start: float
    end: float
    # Unique within a recording; 0 until the word is stored.
    id: int = 0
    # The spoken form, if it differs from the written one ("1945").
    spoken: str = ""
    phones: tuple[Phone, ...] = ()
    confidence: float | None = None
    origin: Origin = Origin.MACHINE
    check: Check = Check.UNCHECKED
    # The id of the edit that last typed or confirmed the word; 0 for none.
    edit: int = 0
    # False if `start` and `end` are interpolated within the segment.
    timed: bool = True
    # Untimed phones, in the notation of Radio Makoň's files. Not stored in the database.
    fonet: str = ""

    @property
    def wordform(self) -> str:
        return to_wordform(self.occurrence)

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(phone.symbol for phone in self.phones)

    @property
    def manual(self) -> bool:
        return self.origin is not Origin.MACHINE


@dataclass(frozen=True, slots=True)
class Segment:
    """About one sentence by one speaker. A segment without words is untranscribed speech."""

    start: float
    end: float
    words: tuple[Word, ...] = ()
    speaker: str = ""
    # True for the first segment of a paragraph of a typed transcript.
    starts_paragraph: bool = False

    @property
    def text(self) -> str:
        return join_occurrences(word.occurrence for word in self.words)


@dataclass(frozen=True, slots=True)
class Annotation:
    start: float
    end: float
    text: str
    # The speaker of the annotated segment, if it is known. It resolves overlapping speech.
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class Tier:
    """A layer of annotations sorted by time, as in Praat and ELAN.

    The field names, and those of `Annotation`, are stored as JSON keys.
    """

    name: str
    annotations: tuple[Annotation, ...] = ()
    speaker: str = ""
    # ELAN's stereotype for the dependency on the parent ("Symbolic_Association"), or empty.
    constraint: str = ""
    # A tier with a constraint and no parent depends on its speaker's segments.
    parent: str = ""
    # ELAN's linguistic type.
    kind: str = ""
    language: str = ""
    # True for a Praat point tier, whose annotations have zero duration.
    points: bool = False


@dataclass(frozen=True, slots=True)
class Omission:
    """Content of a file that was not read as speech."""

    # What it is and why it was omitted, without a final period: "Headings, not read as speech".
    reason: Message
    # The omitted lines, or the names of the omitted tiers, tracks or files.
    excerpts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Transcript:
    """Segments sorted by start time. Segments of different speakers may overlap."""

    segments: tuple[Segment, ...] = ()
    language: str = ""
    # False for plain text, whose segment times are 0 or too imprecise for alignment.
    timed: bool = True
    # The file's non-speech tiers: translations, glosses, comments.
    tiers: tuple[Tier, ...] = ()
    # The recording's file name and duration, if known.
    media: str = ""
    duration: float = 0.0
    # Title, date, source, rights and so on.
    metadata: Mapping[str, str] = field(default_factory=dict, hash=False)
    # The source's ELAN document without annotations: see `timedtext.tiers.template`.
    elan_template: str = field(default="", compare=False)
    # The remaining fields describe how the file was read. `build_read_report` summarizes them.
    format_name: str = field(default="", compare=False)
    notes: tuple[Message, ...] = field(default=(), compare=False)
    omissions: tuple[Omission, ...] = field(default=(), compare=False)

    @property
    def end(self) -> float:
        segment_ends = (segment.end for segment in self.segments)
        annotation_ends = (annotation.end for tier in self.tiers for annotation in tier.annotations)
        return max([self.duration, *segment_ends, *annotation_ends])

    def iter_words(self) -> Iterator[Word]:
        for segment in self.segments:
            yield from segment.words

    def map_words(self, transform: Callable[[Word], Word]) -> Transcript:
        """Return a copy with each word transformed, in the order of `iter_words`."""
        segments = (
            replace(item, words=tuple(map(transform, item.words))) for item in self.segments
        )
        return replace(self, segments=tuple(segments))

    def mark_words_imported(self) -> Transcript:
        """Turn every automatic word into a manual one with the origin `imported`."""
        return self.map_words(
            lambda word: word if word.manual else replace(word, origin=Origin.IMPORTED)
        )
