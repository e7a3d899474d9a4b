"""The books that a user may read."""

from collections.abc import Iterable

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from transcribe.books.models import Page
from transcribe.corpus.models.collection import Collection
from transcribe.model_registry.models import Book

IS_OPEN = Q(edition__is_complete=True)


def get_open_books(collections: Iterable[Collection]) -> QuerySet[Book]:
    return _annotate_books(Book.objects.filter(IS_OPEN, collection__in=collections))


def get_listed_books(collection: Collection, include_closed: bool) -> QuerySet[Book]:
    return _annotate_books(
        collection.books.all() if include_closed else collection.books.filter(IS_OPEN)
    )


def get_pages(book: Book) -> QuerySet[Page]:
    """Return the pages of `book`, or none if it is closed."""
    return Page.objects.filter(edition__book=book, edition__is_complete=True).order_by("number")


def _annotate_books(books: QuerySet[Book]) -> QuerySet[Book]:
    """Add `is_open`, `page_count` and `edition_id`, and defer the text."""
    return books.defer("text").annotate(
        is_open=Coalesce("edition__is_complete", False),
        page_count=F("edition__page_count"),
        edition_id=F("edition__pk"),
    )
