"""Opening a book to readers, and closing it."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import batched

from django.db import IntegrityError, models

from transcribe.books.layout import iter_pages
from transcribe.books.models import Edition, Page, Posting
from transcribe.books.positions import encode_positions
from transcribe.core.exceptions import ServiceError
from transcribe.core.locks import hold_site_lock
from transcribe.model_registry.models import Book, BookFullText
from transcribe.search.text.terms import build_term_keys, list_terms

INSERT_BATCH_SIZE = 1000


def update_book(book: Book, name: str | None = None, is_open: bool | None = None) -> None:
    """Change the properties that are not None."""
    if name is not None:
        book.name = name
        book.save(update_fields=["name"])
    if is_open is None:
        return
    with hold_site_lock(f"book-{book.pk}"):
        editions = Edition.objects.filter(book=book)
        if is_open and editions.filter(is_complete=True).exists():
            return
        # An incomplete edition remains if a process died while it built one.
        editions.delete()
        try:
            if is_open:
                _create_edition(book)
        except IntegrityError as error:
            raise ServiceError("The book was removed meanwhile.") from error


def _create_edition(book: Book) -> None:
    full_text = BookFullText.objects.filter(book=book).first()
    pages = list(iter_pages(full_text.text if full_text else book.text))
    positions_by_term: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
    page_starts, paragraph_starts, start = [], [], 0
    for paragraphs in pages:
        page_starts.append(start)
        for terms in map(list_terms, paragraphs):
            paragraph_starts.append(start)
            for position, term in enumerate(terms, start):
                positions_by_term[term].append(position)
            start += len(terms)
    positions_by_key: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
    for term, positions in positions_by_term.items():
        for key in build_term_keys(term, book.collection.language):
            positions_by_key[key] += positions

    edition = Edition.objects.create(
        book=book,
        page_count=len(pages),
        page_starts=encode_positions(page_starts),
        paragraph_starts=encode_positions(paragraph_starts),
    )
    _insert_rows(
        Page(edition=edition, number=number, text="\n".join(paragraphs))
        for number, paragraphs in enumerate(pages, 1)
    )
    _insert_rows(
        Posting(edition_id=edition.pk, key=key, positions=encode_positions(positions_by_key[key]))
        for key in sorted(positions_by_key)
    )
    Edition.objects.filter(pk=edition.pk).update(is_complete=True)


def _insert_rows(rows: Iterable[models.Model]) -> None:
    """Commit each batch separately, so that edits do not wait for SQLite's write lock."""
    for batch in batched(rows, INSERT_BATCH_SIZE, strict=False):
        type(batch[0])._default_manager.bulk_create(batch)
