"""The job that trains a collection's MFA model, or imports a pretrained one."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from aligner.exceptions import MfaError
from aligner.mfa.engine import validate_mfa_model
from aligner.mfa.environment import MfaEnvironment
from aligner.mfa.model import MfaModel
from aligner.mfa.training import train_mfa_model
from aligner.types import Passage
from transcribe.core.storage import file_storage
from transcribe.core.template_filters import format_timestamp
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Split
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.corpus.storage import open_recording_audio
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.model_registry.models import MfaVersion
from transcribe.model_registry.services.versions import (
    generate_storage_prefix,
    store_model_directory,
)
from transcribe.training.selectors.manual_spans import build_span_tokens, iter_manual_spans


def run_mfa_job(job: Job, reporter: ProgressReporter) -> str:
    """Replace the collection's MFA model. The new one is active if the previous one was."""
    collection = job.collection
    storage_prefix = generate_storage_prefix(collection, "mfa")
    create_model = _import_pretrained_model if job.options["files"] else _train_model
    try:
        summary = create_model(job, reporter, storage_prefix)
    except MfaError:
        _delete_uploads(job)
        raise
    with transaction.atomic():
        reporter.update_job(progress=1.0)
        previous_version = MfaVersion.objects.filter(collection=collection).first()
        is_active = job.options["activate"] or bool(previous_version and previous_version.active)
        fields = {
            "folder": storage_prefix,
            "summary": summary,
            "active": is_active,
            "created": timezone.now(),
        }
        MfaVersion.objects.update_or_create(collection=collection, defaults=fields)
    _delete_uploads(job)
    if previous_version:
        file_storage.remove_entry(previous_version.folder)
    if is_active:
        return f"The MFA model is now active, for word and phone times. {summary}"
    return f"The MFA model is ready, but not active: choose it on the training page. {summary}"


def _train_model(job: Job, reporter: ProgressReporter, storage_prefix: str) -> str:
    """Train and store a model, and return its summary."""
    progress = reporter.start_step(JobStep.MFA)
    lexicon = get_shared_lexicon(job.collection)
    utterances = (
        (
            open_recording_audio(span.recording),
            Passage(span.start, span.end, build_span_tokens(span, lexicon)),
        )
        for span in iter_manual_spans(job.collection)
        if span.split == Split.TRAIN and span.is_trusted
    )
    environment = MfaEnvironment.from_environ()
    with TemporaryDirectory() as temp_directory:
        archive_path = Path(temp_directory) / "model.zip"
        speech_seconds = train_mfa_model(
            environment, utterances, archive_path, progress, settings.TRAINING_EFFORT
        )
        _store_model(job.collection, storage_prefix, archive_path)
    return f"Trained on {format_timestamp(speech_seconds)} of manual speech."


def _import_pretrained_model(job: Job, reporter: ProgressReporter, storage_prefix: str) -> str:
    """Store the job's uploaded model and dictionary, and return the model's summary."""
    reporter.start_step(JobStep.MFA)
    archive_path, dictionary_path = map(file_storage.get_local_path, job.options["files"])
    model = _store_model(job.collection, storage_prefix, archive_path, dictionary_path)
    summary = f"Loaded from {job.options['name']}, with {len(model.entries)} words."
    if model.skipped_lines:
        summary += f" Lines left out, for phones that the model lacks: {model.skipped_lines}."
    return summary


def _store_model(
    collection: Collection,
    storage_prefix: str,
    archive_path: Path,
    dictionary_path: Path | None = None,
) -> MfaModel:
    def write_model(directory: Path) -> None:
        language = load_collection_language(collection)
        model = MfaModel.from_archive(archive_path, directory, language, dictionary_path)
        validate_mfa_model(model, MfaEnvironment.from_environ())

    store_model_directory(write_model, storage_prefix)
    return MfaModel.load(file_storage.get_local_path(storage_prefix))


def _delete_uploads(job: Job) -> None:
    for storage_name in job.options["files"]:
        file_storage.remove_entry(storage_name)
