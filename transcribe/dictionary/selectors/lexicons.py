"""Load a collection's stored dictionary as a `Lexicon`."""

from collections.abc import Container
from functools import lru_cache

from django.db.models import Count, QuerySet, Sum

from lexicon import dictionary, languages
from lexicon.base import Language
from lexicon.dictionary import Lexicon
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.dictionary.models import Entry

# Retired entries are loaded too, and masked afterwards, so that retiring one causes no reload.
IMPORTED_STATES = (Entry.State.SHARED, Entry.State.RETIRED)
LEXICON_CACHE_SIZE = 16


def get_shared_lexicon(collection: Collection) -> Lexicon:
    """Return the current lexicon without private entries. A cache hit costs one query."""
    collection_row = Collection.objects.filter(pk=collection.pk)
    version = collection_row.values_list("dictionary_version", "mixed", "created").first()
    return _load_shared_lexicon(collection, cache_key=repr(version))


def build_lexicon_without(collection: Collection, wordforms: Container[str]) -> Lexicon:
    """Return an uncached shared lexicon that has no entries for `wordforms`."""
    entries = Entry.objects.filter(collection=collection)
    # The rules generate HEARD pronunciations, and only in the contexts where they are valid.
    shared_entries = entries.filter(state=Entry.State.SHARED).exclude(source=Entry.Source.HEARD)
    retained_entries = (
        entry for entry in load_lexicon_entries(shared_entries) if entry.wordform not in wordforms
    )
    retired_entries = load_lexicon_entries(entries.filter(state=Entry.State.RETIRED))
    language, *mixed_languages = _get_languages(collection)
    return Lexicon(language, mixed_languages, retained_entries, retired_entries)


def load_lexicon_entries(
    entries: QuerySet[Entry], order_by: str = "source"
) -> list[dictionary.Entry]:
    """Convert `entries` without creating model instances.

    The default order puts imported entries first, so that the lexicon prefers taught ones.
    """
    rows = entries.order_by(order_by, "pk").values_list("pk", "wordform", "phones", "spoken")
    return [
        dictionary.Entry(pk, wordform, tuple(phones.split()), spoken)
        for pk, wordform, phones, spoken in rows
    ]


@lru_cache(maxsize=LEXICON_CACHE_SIZE)
def _load_shared_lexicon(collection: Collection, cache_key: str) -> Lexicon:
    if collection.letters:
        # The caller's instance may have an earlier letter table than `cache_key`.
        collection = Collection.objects.get(pk=collection.pk)
    # Imported entries are numerous and rarely change, so they are cached across versions.
    imported_totals = _get_imported_entries(collection.pk).aggregate(Count("pk"), Sum("pk"))
    imported_lexicon = _load_imported_lexicon(
        collection.pk, _get_languages(collection), repr((collection.created, imported_totals))
    )
    entries = Entry.objects.filter(collection=collection)
    taught_entries = entries.filter(state=Entry.State.SHARED, source=Entry.Source.TAUGHT)
    retired_entries = entries.filter(state=Entry.State.RETIRED)
    return imported_lexicon.with_entries(
        load_lexicon_entries(taught_entries), load_lexicon_entries(retired_entries)
    )


@lru_cache(maxsize=LEXICON_CACHE_SIZE)
def _load_imported_lexicon(
    collection_id: int, collection_languages: tuple[Language, ...], cache_key: str
) -> Lexicon:
    language, *mixed_languages = collection_languages
    entries = load_lexicon_entries(_get_imported_entries(collection_id))
    return Lexicon(language, mixed_languages, entries)


def _get_imported_entries(collection_id: int) -> QuerySet[Entry]:
    return Entry.objects.filter(
        collection=collection_id, state__in=IMPORTED_STATES, source=Entry.Source.IMPORTED
    )


def _get_languages(collection: Collection) -> tuple[Language, ...]:
    """Return the main language, followed by those that are mixed into it."""
    return load_collection_language(collection), *map(languages.load, collection.mixed)
