"""Admin actions on a collection's import queue."""

import math

from django.db import transaction
from django.db.models import QuerySet

from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.storage import get_storage_prefix
from transcribe.jobs.models import Job, build_message_fields
from transcribe.jobs.selectors import WAITING_STATES, get_import_queue
from transcribe.jobs.services.queue import wake_job_worker


def pause_jobs(jobs: QuerySet[Job]) -> None:
    """Pause `jobs`. A running job stops at its next progress report and loses its current step."""
    jobs.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).update(state=Job.State.PAUSED)


def resume_jobs(jobs: QuerySet[Job]) -> None:
    jobs.filter(state=Job.State.PAUSED).update(state=Job.State.QUEUED)
    wake_job_worker()


def retry_jobs(jobs: QuerySet[Job]) -> None:
    failed_jobs = jobs.filter(state=Job.State.FAILED)
    failed_jobs.update(state=Job.State.QUEUED, crashes=0, finished=None, **build_message_fields(""))
    wake_job_worker()


@transaction.atomic
def move_job(job: Job, offset: int | None) -> None:
    """Move `job` by `offset` in its collection's queue, or to the front if `offset` is None.

    The collection's jobs exchange positions, so those of other collections are unaffected.
    """
    waiting_jobs = list(
        get_import_queue(job.collection).filter(state__in=WAITING_STATES).select_for_update()
    )
    if job not in waiting_jobs:
        return
    positions, index = (
        [waiting_job.position for waiting_job in waiting_jobs],
        waiting_jobs.index(job),
    )
    waiting_jobs.insert(0 if offset is None else max(index + offset, 0), waiting_jobs.pop(index))
    # Make the positions strictly increasing, because jobs enqueued in bulk share one.
    last_position, moved_jobs = -math.inf, []
    for waiting_job, position in zip(waiting_jobs, positions, strict=True):
        last_position = max(position, math.nextafter(last_position, math.inf))
        if waiting_job.position != last_position:
            waiting_job.position = last_position
            moved_jobs.append(waiting_job)
    Job.objects.bulk_update(moved_jobs, ["position"], batch_size=200)


@transaction.atomic
def remove_failed_import(job: Job) -> None:
    """Delete the recording and files of an import that failed before it produced any text."""
    failed_jobs = get_import_queue(job.collection).filter(
        pk=job.pk, state=Job.State.FAILED, recording__revision=0
    )
    if not job.recording or not failed_jobs.exists():
        raise ServiceError("Only an import that failed before it made any text can be removed.")
    storage_prefix = get_storage_prefix(job.recording)
    job.recording.delete()
    transaction.on_commit(lambda: file_storage.remove_entry(storage_prefix), robust=True)


STATE_ACTIONS = {"pause": pause_jobs, "resume": resume_jobs, "retry": retry_jobs}
MOVE_OFFSETS = {"first": None, "up": -1, "down": 1}
REMOVE_ACTION = "remove"


def apply_queue_action(jobs: QuerySet[Job], action: str, job: Job | None = None) -> None:
    """Apply a state action to `jobs`, or a move or removal to `job`. Ignore any other action."""
    if action in STATE_ACTIONS:
        STATE_ACTIONS[action](jobs)
    elif job and action in MOVE_OFFSETS:
        move_job(job, MOVE_OFFSETS[action])
    elif job and action == REMOVE_ACTION:
        remove_failed_import(job)
