"""The blocks of a readable transcript: paragraphs, chapter headings and gaps. It has no queries."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import groupby, pairwise, starmap
from operator import attrgetter
from typing import ClassVar, NamedTuple

import regex

from timedtext.records import Origin
from timedtext.segmentation.turns import group_into_paragraphs
from timedtext.tokenizer import get_separator
from transcribe.corpus.word_rows import WordRow, compute_row_midpoint

RTL_LETTER = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
LTR_LETTER = regex.compile(r"\p{Bidi_Class=L}")
# A shorter segment without words is probably noise.
MIN_UNTRANSCRIBED_SECONDS = 3


class Authorship(StrEnum):
    MANUAL = "manual"
    MIXED = "mixed"
    AUTOMATIC = "automatic"


class Translation(NamedTuple):
    # The index of `label` among the recording's tier labels.
    tier_index: int
    label: str
    language: str
    text: str


class Sentence(NamedTuple):
    """A segment, or its part on one side of a restricted passage."""

    start: float
    end: float
    speaker: str
    starts_paragraph: bool
    rows: Sequence[WordRow]
    translations: Sequence[Translation] = ()


class TextRun(NamedTuple):
    text: str
    is_automatic: bool

    @property
    def separator(self) -> str:
        """The space before the first word, which is not underlined."""
        return " " if self.text.startswith(" ") else ""

    @property
    def words_text(self) -> str:
        return self.text.removeprefix(" ")


@dataclass
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    speaker: str
    rows: list[WordRow]
    translations: list[Translation] = field(default_factory=list)

    @cached_property
    def start(self) -> float:
        return min(row.start for row in self.rows)

    @cached_property
    def end(self) -> float:
        return max(row.end for row in self.rows)

    @cached_property
    def tokens(self) -> list[str]:
        """Each word's text, after its separator from the previous word."""
        occurrences = [row.occurrence for row in self.rows]
        separators = ["", *starmap(get_separator, pairwise(occurrences))]
        return [separator + word for separator, word in zip(separators, occurrences, strict=True)]

    @cached_property
    def text(self) -> str:
        return "".join(self.tokens)

    @cached_property
    def direction(self) -> str:
        """The direction of most letters. `dir="auto"` would follow a leading foreign word."""
        rtl_count = 0 if self.text.isascii() else len(RTL_LETTER.findall(self.text))
        return "rtl" if rtl_count and rtl_count > len(LTR_LETTER.findall(self.text)) else "ltr"

    @cached_property
    def automatic_count(self) -> int:
        return sum(row.origin == Origin.MACHINE for row in self.rows)

    @cached_property
    def authorship(self) -> Authorship:
        return classify_authorship(self.automatic_count, len(self.rows))

    @property
    def runs(self) -> list[TextRun]:
        """`text`, divided where it changes between manual and automatic."""
        pairs = zip(self.rows, self.tokens, strict=True)
        return [
            TextRun("".join(token for _, token in group), is_automatic)
            for is_automatic, group in groupby(pairs, lambda pair: pair[0].origin == Origin.MACHINE)
        ]

    @property
    def encoded_words(self) -> str:
        """For each token "length,start,duration": UTF-16 units, and centiseconds from `start`."""
        return " ".join(
            f"{len(token) if token.isascii() else len(token.encode('utf-16-le')) // 2},"
            f"{round((row.start - self.start) * 100)},{round((row.end - row.start) * 100)}"
            for row, token in zip(self.rows, self.tokens, strict=True)
        )


@dataclass(frozen=True)
class Gap:
    """A time range without text."""

    kind: ClassVar[str] = "gap"
    start: float
    end: float
    # If False, the range is speech that nobody has transcribed.
    is_restricted: bool


@dataclass(frozen=True)
class Heading:
    """The start of a chapter."""

    kind: ClassVar[str] = "heading"
    id: int
    start: float
    end: float
    title: str
    synopsis: str


type Block = Paragraph | Gap | Heading


def classify_authorship(automatic_count: int, word_count: int) -> Authorship:
    if not automatic_count:
        return Authorship.MANUAL
    return Authorship.AUTOMATIC if automatic_count == word_count else Authorship.MIXED


def build_blocks(
    segments: Sequence[Sentence], headings: Sequence[Heading], restrictions: Sequence[Gap]
) -> list[Block]:
    """Return the blocks in reading order. A heading or a gap always ends a paragraph.

    `segments` are sorted by start time, and have no restricted words.
    """
    restriction_starts = sorted(gap.start for gap in restrictions)
    dividers: list[Heading | Gap] = [*headings, *restrictions]
    dividers += _find_untranscribed_gaps(segments, restrictions)
    dividers.sort(key=attrgetter("start"))
    divider_starts = [divider.start for divider in dividers]
    sections = defaultdict(list)
    for segment in segments:
        for sentence in _split_segment(segment, restriction_starts):
            midpoint = (sentence.start + sentence.end) / 2
            sections[bisect_right(divider_starts, midpoint)].append(sentence)
    blocks: list[Block] = []
    for index in range(len(dividers) + 1):
        blocks += map(_build_paragraph, group_into_paragraphs(sections[index]))
        blocks += dividers[index : index + 1]
    return blocks


def _split_segment(segment: Sentence, split_times: Sequence[float]) -> Iterator[Sentence]:
    """Yield the words between each two of `split_times`. The last part has the translations."""
    groups = groupby(segment.rows, lambda row: bisect_right(split_times, compute_row_midpoint(row)))
    parts = [list(rows) for _, rows in groups] if split_times else [segment.rows]
    for rows in filter(None, parts):
        translations = segment.translations if rows is parts[-1] else ()
        yield segment._replace(
            start=rows[0].start, end=rows[-1].end, rows=rows, translations=translations
        )


def _find_untranscribed_gaps(
    segments: Sequence[Sentence], restrictions: Sequence[Gap]
) -> Iterator[Gap]:
    """Yield a gap for each run of segments that are empty, and not because of a restriction."""

    def is_untranscribed(segment: Sentence) -> bool:
        return not segment.rows and not any(
            gap.start < segment.end and segment.start < gap.end for gap in restrictions
        )

    for is_gap, group in groupby(segments, is_untranscribed):
        run = list(group)
        if is_gap and run[-1].end - run[0].start >= MIN_UNTRANSCRIBED_SECONDS:
            yield Gap(run[0].start, run[-1].end, is_restricted=False)


def _build_paragraph(sentences: Sequence[Sentence]) -> Paragraph:
    translations = sorted(
        (translation for sentence in sentences for translation in sentence.translations),
        key=attrgetter("tier_index"),
    )
    groups = (list(group) for _, group in groupby(translations, attrgetter("tier_index")))
    return Paragraph(
        sentences[0].speaker,
        [row for sentence in sentences for row in sentence.rows],
        [group[0]._replace(text=" ".join(item.text for item in group)) for group in groups],
    )
