"""The self-training job, which fits the aligner to a collection's audio without being asked."""

from django.db import transaction

from aligner.exceptions import InsufficientDataError
from aligner.training.config import SMALL_DATASET_SECONDS
from timedtext.exceptions import Message
from transcribe.jobs.models import Job
from transcribe.jobs.progress import ProgressReporter
from transcribe.model_registry.inference.emissions import load_version_model
from transcribe.model_registry.inference.encoders import get_verifying_transducer
from transcribe.model_registry.services.versions import activate_version, save_new_version
from transcribe.training.pipeline.aligner_training import (
    enqueue_reverification,
    train_aligner_candidate,
)
from transcribe.training.pipeline.snapshot import create_snapshot
from transcribe.training.services.bootstrap import ensure_active_aligner


def run_self_training_job(job: Job, reporter: ProgressReporter) -> str | Message:
    collection = job.collection
    baseline_version = ensure_active_aligner(collection, reporter)
    baseline_model = load_version_model(baseline_version)
    is_current = baseline_model.transducer == get_verifying_transducer(collection.language)
    if is_current and baseline_version.manual_seconds >= SMALL_DATASET_SECONDS:
        return Message("The active aligner was trained on enough checked speech already.")
    snapshot = create_snapshot(collection)
    try:
        version, is_better = train_aligner_candidate(
            snapshot, baseline_version, reporter, baseline_model.encoder
        )
    except InsufficientDataError:
        return Message("There is too little text to train on so far.")
    with transaction.atomic():
        # Raises JobStoppedError if the job was canceled.
        reporter.update_job(progress=1.0)
        save_new_version(version)
        # An admin may have activated another version, with which this one was not compared.
        if not (is_better and collection.aligners.get(active=True).pk == baseline_version.pk):
            return Message(
                "Aligner %(number)d was trained on this collection, but is not active.",
                number=version.number,
            )
        activate_version(version)
        enqueue_reverification(snapshot)
    return Message(
        "Aligner %(number)d was trained on this collection, and is now active.",
        number=version.number,
    )
