"""The job that applies the newest version of a collection's letter table."""

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from lexicon import languages
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.services.collections import increment_dictionary_version
from transcribe.corpus.services.row_locks import lock_collection
from transcribe.dictionary.letter_table_services import enqueue_realignments, update_heard_entries
from transcribe.dictionary.models import LetterTableVersion
from transcribe.jobs.models import Job
from transcribe.jobs.progress import ProgressReporter
from transcribe.jobs.services.queue import enqueue_job
from transcribe.model_registry.inference.emissions import load_version_model
from transcribe.model_registry.models import AlignerVersion, MfaVersion
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.model_registry.services.bootstrap import ensure_bootstrap_model
from transcribe.model_registry.services.versions import activate_version, save_new_version


def run_letter_table_job(job: Job, reporter: ProgressReporter) -> str:
    """Switch the table and the aligner together. Until then, edits use the previous ones."""
    collection = job.collection
    version = collection.letter_tables.latest("number")
    aligner = _prepare_aligner(collection, version, reporter)
    with transaction.atomic():
        # Raises JobStoppedError if the job was canceled.
        reporter.update_job(progress=1.0)
        lock_collection(collection.pk)
        # A version that was saved meanwhile has its own job.
        if collection.letter_tables.latest("number") != version:
            return ""
        if not version.applied:
            _apply_version(collection, version)
        enqueue_realignments(collection, collection.recordings.values_list("pk", flat=True))
        if aligner:
            _replace_aligner(collection, aligner)
    update_heard_entries(collection)
    return ""


def _prepare_aligner(
    collection: Collection, version: LetterTableVersion, reporter: ProgressReporter
) -> AlignerVersion | None:
    """Return a bootstrap aligner for the phones of `version`, unless the active one has them."""
    active_aligner = get_active_aligner(collection)
    if active_aligner is None:
        return None
    language_settings = collection.language, version.letters, collection.like
    active_model = load_version_model(active_aligner)
    if active_model.inventory == languages.load(*language_settings).inventory:
        return None
    return AlignerVersion(
        collection=collection,
        folder=ensure_bootstrap_model(*language_settings, reporter.start_step),
        settings={"transducer": active_model.transducer, "letter_table": version.number},
    )


def _apply_version(collection: Collection, version: LetterTableVersion) -> None:
    version.applied, collection.letters = timezone.now(), version.letters
    version.save(update_fields=["applied"])
    collection.save(update_fields=["letters"])
    increment_dictionary_version(collection.pk)


def _replace_aligner(collection: Collection, aligner: AlignerVersion) -> None:
    """Activate `aligner` and deactivate MFA. Train again if the previous aligner was trained."""
    was_trained = not collection.aligners.get(active=True).is_bootstrap
    save_new_version(aligner)
    activate_version(aligner)
    MfaVersion.objects.filter(collection=collection).update(active=False)
    if was_trained:
        # It runs after the realignments, so its labels have the new phones.
        seconds = collection.recordings.aggregate(seconds=Sum("duration"))["seconds"] or 0
        enqueue_job(Job.Kind.SELF_TRAIN, collection, options={"seconds": seconds})
