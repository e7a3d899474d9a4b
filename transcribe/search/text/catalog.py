"""Searching recordings by their titles and field values.

The catalogue is small beside the transcripts, so each search reads it and matches it in memory. A
search therefore sees every change at once, and behaves alike on every database.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from lexicon.base import Language
from transcribe.catalog.models import Field, Value
from transcribe.corpus.models import Recording
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.search.query.parser import MatchMode, parse_query
from transcribe.search.selectors.scope import SearchScope
from transcribe.search.text.matching import TextMatcher
from transcribe.search.text.memory_index import get_memory_index
from transcribe.search.text.terms import (
    Excerpt,
    build_excerpt,
    get_match_span,
    iter_term_spans,
)

# The text columns of `Recording`, which are searched like fields.
BUILTIN_LABELS = {
    "title": _("Title"),
    "source": _("Source"),
    "rights": _("Rights"),
    "tags": _("Tags"),
}


class FieldText(NamedTuple):
    recording_id: int
    # A key of BUILTIN_LABELS, or a field.
    source: str | Field
    text: str


class FieldMatch(NamedTuple):
    field_text: FieldText
    term_index: int
    term_count: int

    @property
    def key(self) -> str:
        source = self.field_text.source
        return source if isinstance(source, str) else source.key

    @property
    def label(self) -> str:
        source = self.field_text.source
        return str(BUILTIN_LABELS[source] if isinstance(source, str) else source)

    @property
    def excerpt(self) -> Excerpt:
        text = self.field_text.text
        spans = list(iter_term_spans(text))
        return build_excerpt(text, *get_match_span(spans, self.term_index, self.term_count))


class CatalogHit(NamedTuple):
    recording: Recording
    # The first match in each field. Empty if there was no query.
    matches: list[FieldMatch]


@dataclass
class CatalogResults:
    """A sequence of hits that loads only the recordings of a slice."""

    recording_ids: list[int]
    matches_by_recording: dict[int, list[FieldMatch]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.recording_ids)

    def __getitem__(self, indexes: slice) -> list[CatalogHit]:
        recording_ids = self.recording_ids[indexes]
        recordings = Recording.objects.select_related("collection").in_bulk(recording_ids)
        return [
            CatalogHit(recordings[pk], self.matches_by_recording.get(pk, []))
            for pk in recording_ids
            if pk in recordings
        ]


def search_catalog(
    query: str, scope: SearchScope, fields: QuerySet[Field], match_mode: MatchMode
) -> CatalogResults:
    """Return the recordings in `scope` that match `query`, those with a match in the title first.

    An empty `query` matches every recording. `fields` must have only what the user may see.
    """
    if not query:
        recording_ids = scope.get_recordings().order_by("pk").values_list("pk", flat=True)
        return CatalogResults(list(recording_ids))
    matches: dict[int, list[FieldMatch]] = defaultdict(list)
    for collections, _recording_ids in scope.group_by_language():
        texts = _load_texts(scope.get_recordings().filter(collection__in=collections), fields)
        if texts:
            language = load_collection_language(collections[0])
            for match in _iter_field_matches(query, match_mode, texts, language):
                matches[match.field_text.recording_id].append(match)
    return CatalogResults(
        sorted(matches, key=lambda pk: (matches[pk][0].key != "title", pk)), matches
    )


def _load_texts(recordings: QuerySet[Recording], fields: QuerySet[Field]) -> list[FieldText]:
    """Return the texts by recording, each one's title first."""
    texts = [
        FieldText(pk, name, ", ".join(value) if name == "tags" else value)
        for pk, *values in recordings.values_list("pk", *BUILTIN_LABELS)
        for name, value in zip(BUILTIN_LABELS, values, strict=True)
        if value
    ]
    fields_by_id = fields.in_bulk()
    values = Value.objects.filter(recording__in=recordings).order_by("field__position")
    texts += (
        FieldText(recording_id, fields_by_id[field_id], text)
        for recording_id, field_id, text in values.values_list("recording", "field", "text")
        if field_id in fields_by_id
    )
    return sorted(texts, key=lambda text: text.recording_id)


def _iter_field_matches(
    query: str, match_mode: MatchMode, texts: Sequence[FieldText], language: Language
) -> Iterator[FieldMatch]:
    """Yield the first match in each of `texts`."""
    index = get_memory_index(tuple((text.recording_id, text.text) for text in texts), language.code)
    matches = TextMatcher(index, language).find_matches(parse_query(query, match_mode))
    previous_index = -1
    for start, length in zip(matches.starts.tolist(), matches.lengths.tolist(), strict=True):
        text_index = bisect_right(index.text_starts, start) - 1
        if text_index != previous_index:
            yield FieldMatch(texts[text_index], start - index.text_starts[text_index], length)
        previous_index = text_index
