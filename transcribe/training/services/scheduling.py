"""Enqueues and cancels training jobs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, Sum
from django.utils import timezone

from aligner.mfa.archive import check_archive_size
from transcribe.accounts.models import User
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.row_locks import lock_collection
from transcribe.corpus.storage import store_file_copy
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import FRONT_POSITION, enqueue_job
from transcribe.model_registry.models import Run, Stage
from transcribe.training.selectors.overview import get_manual_seconds, get_supported_stages

# Self-training repeats when a collection's audio has grown by this factor, until it has run on
# this many seconds.
SELF_TRAINING_GROWTH_FACTOR, MAX_SELF_TRAINING_SECONDS = 3, 3 * 3600


@transaction.atomic
def enqueue_retraining(
    collection: Collection,
    user: User | None = None,
    stages: Sequence[Stage] = (),
    base_model: str = "",
    activate: bool = False,
) -> Job:
    """Enqueue a run of `stages`, by default of every stage that supports the language."""
    options = {
        "stages": list(stages or get_supported_stages(collection)),
        "base": base_model,
        "activate": activate,
    }
    job = _enqueue_unique_job(Job.Kind.TRAIN, collection, user, options)
    Run.objects.get_or_create(job=job, defaults={"manual_seconds": get_manual_seconds(collection)})
    return job


def enqueue_due_retrainings() -> None:
    """Retrain each idle collection that has gained `retrain_minutes` since its latest run.

    A failed or canceled run counts too, or it would be enqueued again immediately.
    """
    for collection in Collection.objects.filter(retrain_minutes__gt=0):
        runs = Run.objects.filter(job__collection=collection).order_by("pk")
        previous_seconds = runs.values_list("manual_seconds", flat=True).last() or 0
        new_seconds = get_manual_seconds(collection) - previous_seconds
        active_jobs = collection.jobs.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])
        is_due = new_seconds >= 60 * collection.retrain_minutes
        if is_due and not active_jobs.exclude(kind=Job.Kind.REDRAFT).exists():
            enqueue_retraining(collection)


def enqueue_due_self_trainings() -> None:
    """Self-train each collection that has its first minutes of audio, or has grown enough since.

    A failed or canceled job counts too, or it would be enqueued again immediately.
    """
    if not settings.SELF_TRAINING_MINUTES:
        return
    jobs = Job.objects.filter(kind=Job.Kind.SELF_TRAIN).order_by("pk")
    previous_seconds = dict(jobs.values_list("collection", "options__seconds"))
    final_ids = [
        pk for pk, seconds in previous_seconds.items() if seconds >= MAX_SELF_TRAINING_SECONDS
    ]
    totals = (
        Recording.objects.filter(revision__gt=0)
        .exclude(collection__in=final_ids)
        # Their text may not be aligned yet.
        .exclude(jobs__state__in=Job.UNFINISHED)
        .values_list("collection")
        .annotate(Sum("duration"))
        .order_by()
    )
    for collection_id, seconds in totals:
        growth_seconds = SELF_TRAINING_GROWTH_FACTOR * previous_seconds.get(collection_id, 0)
        if seconds >= max(60 * settings.SELF_TRAINING_MINUTES, growth_seconds):
            collection = Collection.objects.get(pk=collection_id)
            _enqueue_unique_job(Job.Kind.SELF_TRAIN, collection, None, {"seconds": seconds})


def enqueue_mfa_training(
    collection: Collection,
    user: User | None = None,
    pretrained: tuple[Path, Path] | None = None,
    activate: bool = False,
) -> Job:
    """Enqueue the training of an MFA model, or the import of a pretrained one.

    `pretrained` is a model archive and its dictionary, which are stored for the worker.
    """
    for path in pretrained or ():
        check_archive_size(path)
    options = {
        "files": [store_file_copy(path, "uploads") for path in pretrained or ()],
        "name": pretrained[0].name if pretrained else "",
        "activate": activate,
    }
    return _enqueue_unique_job(Job.Kind.MFA, collection, user, options)


def cancel_training(collection: Collection, include_mfa: bool = False) -> None:
    """Cancel the unfinished retraining jobs. The versions that they have saved are kept.

    A running job stops at its next progress report.
    """
    is_training = Q(kind=Job.Kind.TRAIN)
    if include_mfa:
        # An MFA job with a file name imports a pretrained model, and trains nothing.
        is_training |= Q(kind=Job.Kind.MFA, options__name="")
    jobs = collection.jobs.filter(is_training, state__in=Job.UNFINISHED)
    jobs.update(state=Job.State.CANCELLED, finished=timezone.now())


@transaction.atomic
def restart_self_training(collection: Collection) -> None:
    """Replace a running self-training job with one that takes a new snapshot."""
    jobs = collection.jobs.filter(kind=Job.Kind.SELF_TRAIN, state=Job.State.RUNNING)
    if (job := jobs.first()) and jobs.update(state=Job.State.CANCELLED, finished=timezone.now()):
        _enqueue_unique_job(Job.Kind.SELF_TRAIN, collection, None, job.options)


@transaction.atomic
def _enqueue_unique_job(
    kind: Job.Kind, collection: Collection, user: User | None, options: dict[str, Any]
) -> Job:
    """Return the unfinished job with the same `kind` and `options`, or enqueue a new one."""
    lock_collection(collection.pk)
    for job in collection.jobs.filter(kind=kind, state__in=Job.UNFINISHED):
        if job.options == options:
            return job
    return enqueue_job(kind, collection, FRONT_POSITION, requested_by=user, options=options)
