"""Searching the open books."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, groupby
from operator import attrgetter
from urllib.parse import urlencode

import numpy as np
from django.db.models import Q, QuerySet
from django.urls import reverse

from transcribe.books.models import Edition, Page, Posting
from transcribe.books.positions import decode_positions
from transcribe.books.selectors.editions import get_open_books
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.model_registry.models import Book
from transcribe.search.analysis.keys import KeyKind
from transcribe.search.query.parser import MatchMode, parse_query
from transcribe.search.query.plans import TermConstraint
from transcribe.search.selectors.scope import LANGUAGE_FIELDS
from transcribe.search.text.matching import Positions, TextMatcher, merge_positions
from transcribe.search.text.terms import Excerpt, build_excerpt, get_match_span, iter_term_spans

# Several books are searched at once: an edition's positions are offset by its id times this.
POSITION_STRIDE = 2**32
ID_BATCH_SIZE = 10_000


@dataclass(frozen=True)
class BookHit:
    book: Book
    page_number: int
    # Character offsets in the page's text.
    start: int
    end: int
    excerpt: Excerpt

    @property
    def url(self) -> str:
        path = reverse("book", args=[self.book.collection.slug, self.book.pk])
        query = urlencode({"page": self.page_number, "start": self.start, "end": self.end})
        return f"{path}?{query}#passage"


@dataclass(frozen=True)
class BookIndex:
    """The positional index of several editions. A unit is a paragraph."""

    edition_ids: Sequence[int]

    @cached_property
    def unit_starts(self) -> Positions:
        editions = Edition.objects.filter(pk__in=self.edition_ids)
        return merge_positions(list(_decode_rows(editions.values_list("pk", "paragraph_starts"))))

    def find_positions(self, constraint: TermConstraint) -> Positions:
        postings = Posting.objects.filter(edition__in=self.edition_ids)
        condition = Q(key__in=constraint.keys)
        for prefix in constraint.prefixes:
            condition |= Q(key__startswith=prefix)
        querysets = [postings.filter(condition)]
        if constraint.key_patterns:
            posting_ids = [
                pk
                for pk, key in postings.filter(key__startswith=KeyKind.FORM).values_list(
                    "pk", "key"
                )
                if any(pattern.matches(key) for pattern in constraint.key_patterns)
            ]
            batches = batched(posting_ids, ID_BATCH_SIZE, strict=False)
            querysets += (Posting.objects.filter(pk__in=batch) for batch in batches)
        return merge_positions(
            [
                positions
                for queryset in querysets
                for positions in _decode_rows(queryset.values_list("edition", "positions"))
            ]
        )


@dataclass(frozen=True)
class BookResults:
    """A sequence of hits that reads only the pages of a slice."""

    books_by_edition: dict[int, Book]
    starts: Positions
    lengths: Positions

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, indexes: slice) -> list[BookHit]:
        matches = zip(self.starts[indexes].tolist(), self.lengths[indexes].tolist(), strict=True)
        return [
            hit
            for edition_id, group in groupby(matches, lambda match: match[0] // POSITION_STRIDE)
            for hit in self._iter_edition_hits(edition_id, list(group))
        ]

    def _iter_edition_hits(
        self, edition_id: int, matches: list[tuple[int, int]]
    ) -> Iterator[BookHit]:
        rows = Edition.objects.filter(pk=edition_id).values_list("pk", "page_starts")
        # The book may have been closed since the search started.
        for page_starts in _decode_rows(rows):
            starts = [start for start, _length in matches]
            numbers = np.searchsorted(page_starts, starts, side="right").tolist()
            for page in Page.objects.filter(edition=edition_id, number__in=numbers).order_by(
                "number"
            ):
                spans = list(iter_term_spans(page.text))
                first_position = int(page_starts[page.number - 1])
                for number, (position, length) in zip(numbers, matches, strict=True):
                    if number == page.number:
                        start, end = get_match_span(spans, position - first_position, length)
                        excerpt = build_excerpt(page.text, start, end)
                        yield BookHit(
                            self.books_by_edition[edition_id], number, start, end, excerpt
                        )


def search_books(
    query: str, collections: QuerySet[Collection], match_mode: MatchMode
) -> BookResults:
    """Return the hits in the open books of `collections`, which the user must be able to open."""
    expression = parse_query(query, match_mode)
    language_fields = [f"collection__{name}" for name in LANGUAGE_FIELDS]
    books = get_open_books(collections).select_related("collection").order_by(*language_fields)
    books_by_edition: dict[int, Book] = {}
    starts, lengths = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    get_language_key = attrgetter(*(f"collection.{name}" for name in LANGUAGE_FIELDS))
    for _key, group in groupby(books, get_language_key):
        language_books = {book.edition_id: book for book in group}  # type: ignore[attr-defined]
        books_by_edition |= language_books
        language = load_collection_language(next(iter(language_books.values())).collection)
        matches = TextMatcher(BookIndex(list(language_books)), language).find_matches(expression)
        starts.append(matches.starts)
        lengths.append(matches.lengths)
    return BookResults(books_by_edition, np.concatenate(starts), np.concatenate(lengths))


def _decode_rows(rows: Iterable[tuple[int, str]]) -> Iterator[Positions]:
    """Yield the offset positions of each (edition id, encoded positions) row."""
    for edition_id, text in rows:
        yield decode_positions(text) + edition_id * POSITION_STRIDE
