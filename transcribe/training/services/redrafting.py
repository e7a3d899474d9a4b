"""Enqueues redraft jobs, one per recording. Their handler is in `imports.services.redrafting`."""

import uuid

from django.db import transaction
from django.db.models import F, QuerySet

from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.row_locks import lock_collection
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import enqueue_jobs
from transcribe.model_registry.selectors import get_active_recognizer
from transcribe.training.selectors.redrafting import get_undoable_redraft_jobs

# A recording with less automatic speech than this counts as entirely manual.
MIN_AUTOMATIC_SECONDS = 0.01


@transaction.atomic
def enqueue_redrafting(
    collection: Collection, user: User | None, recordings: QuerySet[Recording] | None = None
) -> int:
    """Enqueue a redraft of `recordings`, by default of all, and return the number of jobs.

    Locked, withdrawn, entirely manual and already enqueued recordings are skipped.
    """
    if get_active_recognizer(collection) is None:
        raise ServiceError("Whisper lacks this language, and no recogniser is trained yet.")
    unfinished_jobs = collection.jobs.filter(kind=Job.Kind.REDRAFT, state__in=Job.UNFINISHED)
    eligible_recordings = (collection.recordings if recordings is None else recordings).filter(
        revision__gt=0,
        locked=False,
        withdrawn=False,
        manual_seconds__lt=F("speech_seconds") - MIN_AUTOMATIC_SECONDS,
    )
    job_fields = (
        {"recording": recording}
        for recording in eligible_recordings.exclude(jobs__in=unfinished_jobs).order_by("pk")
    )
    options = {"batch": uuid.uuid4().hex}
    return enqueue_jobs(
        Job.Kind.REDRAFT, collection, job_fields, requested_by=user, options=options
    )


@transaction.atomic
def enqueue_redraft_undo(collection: Collection, user: User | None) -> int:
    """Stop and undo the latest redraft batch that is not undone. Return the number of jobs."""
    lock_collection(collection.pk)
    jobs = get_undoable_redraft_jobs(collection)
    applied_jobs = list(jobs.filter(options__has_key="change"))
    jobs.filter(state__in=Job.UNFINISHED).delete()
    batch_id = uuid.uuid4().hex
    job_fields = (
        {
            "recording_id": job.recording_id,
            "options": {"batch": batch_id, "undo": job.options["change"]},
        }
        for job in applied_jobs
    )
    return enqueue_jobs(Job.Kind.REDRAFT, collection, job_fields, requested_by=user)
