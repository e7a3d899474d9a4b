"""Gives a collection its first aligner."""

from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corrections.services.queueing import requeue_pending_edits
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.model_registry.inference.emissions import build_recording_emissions
from transcribe.model_registry.inference.encoders import (
    get_verifying_transducer,
    require_model_files,
)
from transcribe.model_registry.models import AlignerVersion
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.model_registry.services.bootstrap import ensure_collection_bootstrap_model

# Loading the transducer takes longer than aligning this much audio with the heads alone.
MAX_DEFERRAL_SECONDS = 240
DEFERRED_TRANSDUCER_KEY = "deferred_transducer"


def ensure_active_aligner(collection: Collection, reporter: ProgressReporter) -> AlignerVersion:
    """Return the active aligner. If there is none, add the bootstrap model as version 0."""
    if version := get_active_aligner(collection):
        return version
    storage_prefix = ensure_collection_bootstrap_model(collection, reporter.start_step)
    transducer = get_verifying_transducer(collection.language)
    key = DEFERRED_TRANSDUCER_KEY if _is_small_draft(collection) else "transducer"
    model_settings = {key: transducer} if transducer else {}
    version, _created = collection.aligners.get_or_create(
        number=0, defaults={"folder": storage_prefix, "active": True, "settings": model_settings}
    )
    requeue_pending_edits(collection)
    return version


def enable_deferred_transducer(recording: Recording, reporter: ProgressReporter) -> None:
    """Cache the transducer's output for `recording`, and only then let verdicts depend on it."""
    version = get_active_aligner(recording.collection)
    if version is None or DEFERRED_TRANSDUCER_KEY not in version.settings:
        return
    version.settings["transducer"] = version.settings.pop(DEFERRED_TRANSDUCER_KEY)
    emissions = build_recording_emissions(recording, version)
    require_model_files(emissions.model)
    emissions.prefetch_emissions(0, emissions.duration, reporter.start_step(JobStep.ALIGN))
    version.save(update_fields=["settings"])


def _is_small_draft(collection: Collection) -> bool:
    """Return whether all recordings are imported, have no manual text, and are short in total."""
    total_seconds = 0.0
    for duration, manual_seconds in collection.recordings.values_list("duration", "manual_seconds"):
        total_seconds += duration
        if manual_seconds or not duration or total_seconds > MAX_DEFERRAL_SECONDS:
            return False
    return total_seconds > 0


def run_bootstrap_job(job: Job, reporter: ProgressReporter) -> str:
    ensure_active_aligner(job.collection, reporter)
    return ""
