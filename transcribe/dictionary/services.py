"""Add, confirm, retire and import dictionary entries. A reviewer's entries are shared at once."""

import time
from collections.abc import Iterable
from itertools import batched

from django.db import connection, transaction

from lexicon import dictionary
from transcribe.accounts.models import User
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.services.collections import increment_dictionary_version
from transcribe.dictionary.models import Entry
from transcribe.dictionary.signals import entry_confirmed

IMPORT_BATCH_SIZE = 500
# On SQLite, the pause after each batch, as a fraction of the time that the batch took.
IMPORT_PAUSE_RATIO = 0.3
MAX_IMPORT_PAUSE_SECONDS = 0.2


@transaction.atomic
def add_entry(collection: Collection, lexicon_entry: dictionary.Entry, reviewer: User) -> Entry:
    entry, _created = collection.entries.update_or_create(
        wordform=lexicon_entry.wordform,
        phones=" ".join(lexicon_entry.phones),
        # An entry without an edit is never deleted by an undo.
        defaults={"spoken": lexicon_entry.spoken, "source": Entry.Source.TAUGHT, "edit": None},
    )
    if entry.taught_by is None:
        entry.taught_by = reviewer
        entry.save(update_fields=["taught_by"])
    share_entry(entry, reviewer)
    return entry


@transaction.atomic
def retire_entry(entry: Entry) -> None:
    """Exclude the pronunciation, even if a rule generates it. Aligned words keep their phones."""
    Entry.objects.filter(pk=entry.pk).update(state=Entry.State.RETIRED)
    increment_dictionary_version(entry.collection_id)


@transaction.atomic
def replace_entry(entry: Entry, lexicon_entry: dictionary.Entry, reviewer: User) -> Entry:
    """Retire `entry` instead of updating it, so that its choices still describe its phones."""
    retire_entry(entry)
    return add_entry(entry.collection, lexicon_entry, reviewer)


def import_entries(
    collection: Collection, lexicon_entries: Iterable[dictionary.Entry], reviewer: User
) -> int:
    """Return the number of new entries. Existing ones, retired or not, are unchanged.

    Each batch commits separately, so an interrupted import is completed by repeating it.
    """
    imported_entries = collection.entries.filter(source=Entry.Source.IMPORTED)
    initial_count = imported_entries.count()
    entries = (
        Entry(
            collection=collection,
            wordform=lexicon_entry.wordform,
            phones=" ".join(lexicon_entry.phones),
            spoken=lexicon_entry.spoken,
            source=Entry.Source.IMPORTED,
            state=Entry.State.SHARED,
            taught_by=reviewer,
        )
        for lexicon_entry in lexicon_entries
    )
    try:
        for batch in batched(entries, IMPORT_BATCH_SIZE, strict=False):
            start_time = time.monotonic()
            Entry.objects.bulk_create(batch, ignore_conflicts=True)
            if connection.vendor == "sqlite":
                # Writers poll for SQLite's one write lock, so it must stay free between batches.
                pause_seconds = IMPORT_PAUSE_RATIO * (time.monotonic() - start_time)
                time.sleep(min(pause_seconds, MAX_IMPORT_PAUSE_SECONDS))
    finally:
        increment_dictionary_version(collection.pk)
    return imported_entries.count() - initial_count


@transaction.atomic
def confirm_entry(entry: Entry, reviewer: User) -> None:
    """Share `entry`. The receiver of `entry_confirmed` approves the edits that waited for it."""
    share_entry(entry, reviewer)
    entry_confirmed.send(sender=Entry, entry=entry, reviewer=reviewer)


def share_entry(entry: Entry, confirmer: User | None) -> None:
    """Add `entry` to the shared lexicon."""
    entry.state, entry.confirmed_by = Entry.State.SHARED, confirmer
    if entry.source == Entry.Source.HEARD:
        entry.source = Entry.Source.TAUGHT
    entry.save(update_fields=["state", "confirmed_by", "source"])
    increment_dictionary_version(entry.collection_id)
