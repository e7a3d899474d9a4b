"""The searches of `doslova search` outside the speech. They include private fields."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from transcribe.books.selectors.hits import search_books
from transcribe.books.serializers import BookHitSerializer
from transcribe.catalog.dates import format_iso_date
from transcribe.catalog.models import Field
from transcribe.chapters.selectors import search_chapters
from transcribe.core.template_filters import format_timestamp
from transcribe.search.query.parser import MatchMode
from transcribe.search.selectors.scope import SearchScope
from transcribe.search.text.catalog import search_catalog
from transcribe.search.text.serializers import CatalogHitSerializer, ChapterHitSerializer
from transcribe.tiers.selectors.annotations import search_annotations
from transcribe.tiers.serializers import AnnotationHitSerializer

HIT_BATCH_SIZE = 1000

# A hit as the API returns it, and as a row of a table.
type HitRecord = tuple[dict[str, Any], list[object]]


def search_source(
    source: str, query: str, scope: SearchScope, match_mode: MatchMode, limit: int | None
) -> Iterator[HitRecord]:
    """Search "annotations", "catalog", "chapters" or "books". An invalid query raises at once."""
    search_functions: dict[str, Callable[[str, SearchScope, MatchMode], Iterator[HitRecord]]] = {
        "annotations": _search_annotations,
        "catalog": _search_catalog,
        "chapters": _search_chapters,
        "books": _search_books,
    }
    return islice(search_functions[source](query, scope, match_mode), limit)


def _search_annotations(query: str, scope: SearchScope, _mode: MatchMode) -> Iterator[HitRecord]:
    annotations = search_annotations(scope.get_recordings(), query, scope.speaker_name)
    records = map(AnnotationHitSerializer().to_representation, annotations.iterator())
    return (_build_timed_record(record, "speaker", "tier", "text", "speech") for record in records)


def _search_chapters(query: str, scope: SearchScope, _mode: MatchMode) -> Iterator[HitRecord]:
    chapters = search_chapters(scope.get_recordings(), query)
    records = map(ChapterHitSerializer().to_representation, chapters.iterator())
    return (_build_timed_record(record, "chapter_title", "synopsis") for record in records)


def _search_catalog(query: str, scope: SearchScope, match_mode: MatchMode) -> Iterator[HitRecord]:
    serializer = CatalogHitSerializer()
    return (
        (
            serializer.to_representation(hit),
            [
                hit.recording.title,
                format_iso_date(hit.recording),
                *(f"{match.label}: {''.join(match.excerpt)}" for match in hit.matches),
            ],
        )
        for hit in _iter_hits(search_catalog(query, scope, Field.objects.all(), match_mode))
    )


def _search_books(query: str, scope: SearchScope, match_mode: MatchMode) -> Iterator[HitRecord]:
    serializer = BookHitSerializer()
    return (
        (serializer.to_representation(hit), [hit.book.name, hit.page_number, *hit.excerpt])
        for hit in _iter_hits(search_books(query, scope.collections, match_mode))
    )


def _build_timed_record(record: dict[str, Any], *keys: str) -> HitRecord:
    return record, [record["title"], format_timestamp(record["start"]), *map(record.get, keys)]


def _iter_hits(results: Any) -> Iterable[Any]:
    for offset in range(0, len(results), HIT_BATCH_SIZE):
        yield from results[offset : offset + HIT_BATCH_SIZE]
