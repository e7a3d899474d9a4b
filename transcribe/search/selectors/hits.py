"""Builds hits: matches with their context, recording and speaker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from typing import Any, NamedTuple

from timedtext.records import Origin
from timedtext.tokenizer import join_occurrences
from transcribe.corpus.models import Recording, Speaker
from transcribe.corpus.word_rows import WordRow, get_phone_symbols
from transcribe.search.query.matching import Match

# On each side of the match.
CONTEXT_WORD_COUNT = 10
# An excerpt includes the context words that lie entirely within this distance of the match.
EXCERPT_CONTEXT_SECONDS = 2.0
HIT_BATCH_SIZE = 500


class ConcordanceLine(NamedTuple):
    """The text of a hit. `left` and `right` include any space next to `match`."""

    left: str
    match: str
    right: str


@dataclass(frozen=True)
class Hit:
    recording: Recording
    segment_id: int
    speaker_name: str
    left_rows: Sequence[WordRow]
    matched_rows: Sequence[WordRow]
    right_rows: Sequence[WordRow]

    @property
    def start(self) -> float:
        return float(self.matched_rows[0].start)

    @property
    def end(self) -> float:
        return float(self.matched_rows[-1].end)

    @property
    def is_manual(self) -> bool:
        return bool(self.matched_rows[0].origin != Origin.MACHINE)

    @property
    def phones(self) -> str:
        return " # ".join(" ".join(get_phone_symbols(row)) for row in self.matched_rows).strip("# ")

    @property
    def url(self) -> str:
        editor_url = self.recording.get_absolute_url()
        return f"{editor_url}?t={self.start}&word={self.matched_rows[0].id}&play=1"

    @cached_property
    def concordance_line(self) -> ConcordanceLine:
        text = _join_rows([*self.left_rows, *self.matched_rows, *self.right_rows])
        matched_text = _join_rows(self.matched_rows)
        match_end = len(_join_rows([*self.left_rows, *self.matched_rows]))
        match_start = match_end - len(matched_text)
        return ConcordanceLine(text[:match_start], matched_text, text[match_end:])

    @cached_property
    def excerpt_rows(self) -> list[WordRow]:
        """The words that the search page plays, and that an exported clip contains."""
        return [
            *(row for row in self.left_rows if row.start >= self.start - EXCERPT_CONTEXT_SECONDS),
            *self.matched_rows,
            *(row for row in self.right_rows if row.end <= self.end + EXCERPT_CONTEXT_SECONDS),
        ]

    @property
    def excerpt_span(self) -> tuple[float, float]:
        """The start and end of `excerpt_rows`, in seconds."""
        rows = self.excerpt_rows
        return min(row.start for row in rows), max(row.end for row in rows)

    def to_dict(self) -> dict[str, Any]:
        """Return the hit's public fields, for the API, the CSV export and the command."""
        recording, line = self.recording, self.concordance_line
        return {
            "collection": recording.collection.slug,
            "recording": recording.pk,
            "title": recording.title,
            "date": recording.date and recording.date.isoformat(),
            "date_precision": recording.date_precision,
            "segment": self.segment_id,
            "speaker": self.speaker_name or None,
            "left": line.left.rstrip(),
            "match": line.match,
            "right": line.right.lstrip(),
            "text": "".join(line),
            "word": self.matched_rows[0].occurrence,
            "word_id": self.matched_rows[0].id,
            "start": self.start,
            "end": self.end,
            "phones": self.phones,
            "manual": self.is_manual,
            "url": self.url,
        }


def build_hits(matches: Iterable[Match]) -> Iterator[Hit]:
    for batch in batched(matches, HIT_BATCH_SIZE, strict=False):
        recordings = (
            Recording.objects.select_related("collection")
            .only(
                "title",
                "date",
                "date_precision",
                "playback",
                "silenced",
                "duration",
                "collection__slug",
            )
            .in_bulk({match.segment.key.recording_id for match in batch})
        )
        speakers = Speaker.objects.filter(pk__in={match.segment.speaker_id for match in batch})
        speaker_names = dict(speakers.values_list("pk", "name"))
        for match in batch:
            # The recording may have been deleted since the search started.
            if recording := recordings.get(match.segment.key.recording_id):
                yield _build_hit(match, recording, speaker_names.get(match.segment.speaker_id, ""))


def _build_hit(match: Match, recording: Recording, speaker_name: str) -> Hit:
    rows: list[WordRow] = []
    for segment in match.segment.iter_continuation():
        rows += segment.rows
        if match.last_index < len(rows):
            break
    start_index, end_index = match.first_index, match.last_index + 1
    return Hit(
        recording,
        match.segment.id,
        speaker_name,
        left_rows=rows[:start_index][-CONTEXT_WORD_COUNT:],
        matched_rows=rows[start_index:end_index],
        right_rows=rows[end_index:][:CONTEXT_WORD_COUNT],
    )


def _join_rows(rows: Iterable[WordRow]) -> str:
    return join_occurrences(row.occurrence for row in rows)
