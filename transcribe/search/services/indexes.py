"""Creates and deletes indexes."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction

from transcribe.search.exceptions import IndexMissingError
from transcribe.search.models import Index
from transcribe.search.selectors.indexes import (
    get_backend,
    get_configured_indexes,
    get_index_location,
    get_live_index,
)


def create_index(live: bool) -> Index:
    index = Index(name=f"doslova-{secrets.token_hex(8)}", location=get_index_location(), live=live)
    get_backend(index).create_index()
    try:
        with transaction.atomic():
            index.save()
    except IntegrityError:
        # Another process has created the live index concurrently.
        get_backend(index).drop_index()
        return get_configured_indexes().get(live=True)
    return index


def delete_index(index: Index) -> None:
    get_backend(index).drop_index()
    Index.objects.filter(pk=index.pk).delete()


@contextmanager
def open_live_index() -> Iterator[Index]:
    """Yield the live index, which is created if there is none.

    If the backend has lost it, its row is deleted, so that background indexing builds a new one.
    """
    index = get_live_index() or create_index(live=True)
    try:
        yield index
    except IndexMissingError as error:
        Index.objects.filter(pk=index.pk).delete()
        raise IndexMissingError("The search index is being made anew. Try again soon.") from error
