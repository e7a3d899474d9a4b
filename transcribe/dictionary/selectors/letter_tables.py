"""The versions of a collection's letter table, and the progress of a change to it."""

from dataclasses import dataclass

from django.db.models import Max

from lexicon import alphabet
from lexicon.base import Language
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.dictionary.models import Entry, LetterTableVersion
from transcribe.jobs.models import Job

MAX_LISTED_VERSION_COUNT = 20


@dataclass(frozen=True)
class LetterTableStatus:
    # The newest versions, newest first.
    versions: list[LetterTableVersion]
    active_number: int
    # The unfinished job that applies the newest version.
    job: Job | None
    queued_recording_count: int
    # Why the latest change or one of its realignments failed.
    error_message: str
    # The taught or imported wordforms with a phone that the active version lacks.
    outdated_wordforms: list[str]

    @property
    def is_pending(self) -> bool:
        return self.job is not None


def build_first_version(collection: Collection) -> LetterTableVersion:
    """Return the unsaved version 1 of a table that has never been changed."""
    created = collection.created
    return LetterTableVersion(
        collection=collection,
        number=1,
        letters=collection.letters,
        created=created,
        applied=created,
    )


def get_letter_table_status(collection: Collection) -> LetterTableStatus:
    versions = collection.letter_tables.all()
    latest_job = collection.jobs.filter(kind=Job.Kind.LETTER_TABLE).order_by("pk").last()
    jobs = collection.jobs.filter(
        kind__in=[Job.Kind.LETTER_TABLE, Job.Kind.REALIGN],
        pk__gte=latest_job.pk if latest_job else 0,
    )
    failed_job = jobs.filter(state=Job.State.FAILED).first()
    unfinished_jobs = collection.jobs.filter(state__in=Job.UNFINISHED)
    initial_versions = [build_first_version(collection)] if collection.letters else []
    return LetterTableStatus(
        versions=list(versions[:MAX_LISTED_VERSION_COUNT]) or initial_versions,
        active_number=versions.exclude(applied=None).aggregate(number=Max("number"))["number"] or 1,
        job=unfinished_jobs.filter(kind=Job.Kind.LETTER_TABLE).first(),
        queued_recording_count=unfinished_jobs.filter(kind=Job.Kind.REALIGN).count(),
        error_message=failed_job.status if failed_job else "",
        outdated_wordforms=_find_outdated_wordforms(collection),
    )


def describe_alphabet(language: Language) -> dict[str, object]:
    """Return the data that `AlphabetSerializer` documents."""
    return {
        "characters": alphabet.get_special_characters(language),
        "warns_of_tone": alphabet.needs_tone_warning(language),
        "confusable": [
            list(map(alphabet.add_mark_carrier, group))
            for group in alphabet.find_confusable_graphemes(language)
        ],
        "silent": list(map(alphabet.add_mark_carrier, alphabet.find_silent_graphemes(language))),
    }


def _find_outdated_wordforms(collection: Collection) -> list[str]:
    inventory = set(load_collection_language(collection).inventory)
    entries = collection.entries.exclude(source=Entry.Source.HEARD).exclude(
        state=Entry.State.RETIRED
    )
    rows = entries.values_list("wordform", "phones").iterator()
    return sorted(
        {wordform for wordform, phones in rows if not inventory.issuperset(phones.split())}
    )
