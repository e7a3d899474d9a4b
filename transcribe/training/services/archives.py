"""Imports a model archive into a collection."""

import re
import uuid
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from django.conf import settings
from django.db import OperationalError, transaction

from aligner.checkpoint import AlignerModel
from aligner.pretrained import PARAKEET_MODEL
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from recognizer.pretrained import VOTING_MODEL
from timedtext.exceptions import DoslovaError
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.corpus.storage import store_file_copy
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import JobStoppedError, ProgressReporter
from transcribe.jobs.services.queue import FRONT_POSITION, enqueue_job
from transcribe.model_registry.inference.emissions import build_emissions
from transcribe.model_registry.inference.recognition import (
    delete_inactive_conversions,
    recognize_audio,
)
from transcribe.model_registry.models import (
    BASE_MODEL_STAGES,
    AlignerVersion,
    RecognizerVersion,
    Stage,
    TrainedVersion,
)
from transcribe.model_registry.services.versions import save_new_version, store_new_model
from transcribe.training.archive_format import MODEL_FILENAMES, read_manifest
from transcribe.training.selectors.overview import get_base_model_stages
from transcribe.training.services.bootstrap import ensure_active_aligner

# An uploaded archive must not make the server download or open an arbitrary model.
PUBLISHED_WHISPER_PATTERN = re.compile(r"openai/whisper-[a-z0-9.-]+")
PUBLISHED_MODEL_NAMES = (PARAKEET_MODEL, VOTING_MODEL)
SILENCE_CACHE_KEY = "silence"


def enqueue_model_import(
    collection: Collection, path: Path, filename: str, user: User | None
) -> Job:
    """Validate the archive's manifest, store the archive, and enqueue the job that imports it."""
    manifest = read_manifest(path)
    if manifest.language != collection.language:
        raise ServiceError(
            "This model is for the language “%(code)s”.", code=manifest.language[:35]
        )
    options = {"file": store_file_copy(path, "uploads"), "name": filename[:200]}
    return enqueue_job(
        Job.Kind.UNPACK, collection, FRONT_POSITION, requested_by=user, options=options
    )


def run_model_import_job(job: Job, reporter: ProgressReporter) -> str:
    """Import the model. It is run once before it is saved, so that it cannot fail an edit later."""
    try:
        version = _extract_and_test_model(job, reporter)
    # The job may run again, and needs its upload.
    except JobStoppedError, OperationalError:
        raise
    except Exception as error:
        file_storage.remove_entry(job.options["file"])
        if isinstance(error, DoslovaError):
            raise
        raise ServiceError(
            "The model in %(name)s is damaged, and cannot run.", name=job.options["name"]
        ) from error
    with transaction.atomic():
        reporter.update_job(progress=1.0)
        save_new_version(version)
    file_storage.remove_entry(job.options["file"])
    delete_inactive_conversions(job.collection)
    return f"{version} was imported. It is not active until you choose it."


def _extract_and_test_model(job: Job, reporter: ProgressReporter) -> TrainedVersion:
    """Store the archive's model files, run the model on silence, and return an unsaved version."""
    collection = job.collection
    archive_path = file_storage.get_local_path(job.options["file"])
    manifest = read_manifest(archive_path)
    ensure_active_aligner(collection, reporter)
    reporter.start_step(JobStep.UNPACK)

    def write_model(directory: Path) -> None:
        with ZipFile(archive_path) as archive:
            archive.extractall(directory, MODEL_FILENAMES[manifest.kind])
        if manifest.kind == Stage.ALIGNER:
            _prepare_imported_aligner(collection, directory)

    if manifest.kind in BASE_MODEL_STAGES:
        _require_allowed_base_model(manifest.settings["base"], manifest.kind)
    fields = {
        "collection": collection,
        "manual_seconds": manifest.manual_seconds,
        "settings": manifest.settings,
        "summary": f"Imported from {job.options['name']}.",
    }
    if manifest.kind == Stage.ALIGNER:
        return AlignerVersion(folder=store_new_model(collection, "aligners", write_model), **fields)
    storage_prefix = store_new_model(collection, "recognizers", write_model)
    version = RecognizerVersion(kind=manifest.kind, folder=storage_prefix, **fields)
    recognize_audio(
        version, _create_silence(), SILENCE_CACHE_KEY, reporter.start_step, step=JobStep.UNPACK
    )
    return version


def _prepare_imported_aligner(collection: Collection, directory: Path) -> None:
    """Validate and run the aligner in `directory`, and save it there under a new version id."""
    # The version id keys the emission cache, so an archive must not choose it.
    model = replace(AlignerModel.load(directory), version=uuid.uuid4().hex)
    _require_allowed_base_model(model.encoder, Stage.ALIGNER)
    if model.inventory != tuple(load_collection_language(collection).inventory):
        raise ServiceError("This aligner has other phones than the collection's letter table.")
    build_emissions(model, _create_silence(), SILENCE_CACHE_KEY).get_emissions(0, 1)
    model.save(directory)


def _create_silence() -> InMemoryAudio:
    """Return one second of silence."""
    return InMemoryAudio(np.zeros(SAMPLE_RATE, np.float32))


def _require_allowed_base_model(name: str, kind: Stage) -> None:
    is_configured = name in filter(None, (settings.ENCODER, settings.DRAFT_MODEL))
    is_published = name in PUBLISHED_MODEL_NAMES or PUBLISHED_WHISPER_PATTERN.fullmatch(name)
    if not (is_configured or is_published):
        raise ServiceError(
            "This model builds on “%(name)s”, which this site does not use.", name=name[:100]
        )
    allowed_kinds = [Stage.VOTE] if name == VOTING_MODEL else get_base_model_stages(name)
    # An aligner's heads need a Whisper encoder.
    if Stage.WHISPER in allowed_kinds:
        allowed_kinds.append(Stage.ALIGNER)
    if kind not in allowed_kinds:
        raise ServiceError("This kind of model cannot build on “%(name)s”.", name=name)
