"""Saves a new version of a letter table, and updates what depends on the table."""

from collections.abc import Iterable

from django.db import transaction
from rapidfuzz.distance import Levenshtein

from transcribe.accounts.models import User
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.services.row_locks import lock_collection
from transcribe.dictionary.models import MAX_PHONES_LENGTH, Entry, LetterTableVersion
from transcribe.dictionary.selectors.letter_tables import build_first_version
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import FRONT_POSITION, enqueue_job, enqueue_jobs


@transaction.atomic
def save_letter_table(collection: Collection, letters: str, admin: User) -> None:
    """Store the valid table `letters` as the next version, and enqueue the job that applies it.

    An unchanged table adds no version, but its job still runs: that is how a failed one is retried.
    """
    lock_collection(collection.pk)
    latest_version = collection.letter_tables.first()
    if latest_version is None:
        latest_version = build_first_version(collection)
        latest_version.save()
    if letters.strip().splitlines() != latest_version.letters.strip().splitlines():
        LetterTableVersion.objects.create(
            collection=collection, number=latest_version.number + 1, letters=letters
        )
    if not collection.jobs.filter(kind=Job.Kind.LETTER_TABLE, state=Job.State.QUEUED).exists():
        enqueue_job(Job.Kind.LETTER_TABLE, collection, FRONT_POSITION, requested_by=admin)


def enqueue_realignments(collection: Collection, recording_ids: Iterable[int]) -> None:
    """Enqueue a job for each of the recordings that has none queued.

    The id is an option, because `Job.recording` would show the recording as not ready.
    """
    queued_jobs = collection.jobs.filter(kind=Job.Kind.REALIGN, state=Job.State.QUEUED)
    queued_ids = {options["recording"] for options in queued_jobs.values_list("options", flat=True)}
    job_fields = ({"options": {"recording": pk}} for pk in recording_ids if pk not in queued_ids)
    enqueue_jobs(Job.Kind.REALIGN, collection, job_fields)


def update_heard_entries(collection: Collection) -> None:
    """Give each HEARD entry the nearest pronunciation that the current table generates."""
    lexicon = get_shared_lexicon(collection)
    entries = collection.entries.filter(source=Entry.Source.HEARD, state=Entry.State.SHARED)
    for pk, wordform, phones in list(entries.values_list("pk", "wordform", "phones")):
        old_phones = tuple(phones.split())
        variants = lexicon.get_phone_variants(wordform, include_substitutes=False)
        if variants and old_phones not in variants:
            nearest = min(variants, key=lambda variant: Levenshtein.distance(variant, old_phones))
            with transaction.atomic():
                if entry := entries.filter(pk=pk).first():
                    _replace_phones(entry, " ".join(nearest)[:MAX_PHONES_LENGTH])


def _replace_phones(entry: Entry, phones: str) -> None:
    """Update `entry`, or merge it into the entry that already has these phones."""
    entries = Entry.objects.filter(collection=entry.collection_id, wordform=entry.wordform)
    if duplicate := entries.filter(phones=phones).exclude(pk=entry.pk).first():
        entry.choices.update(entry=duplicate)
        entry.delete()
    else:
        entries.filter(pk=entry.pk).update(phones=phones)
