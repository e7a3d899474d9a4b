"""Enqueuing jobs, and requeuing those whose process stopped."""

import socket
import time
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone

from timedtext.exceptions import Message
from transcribe.core.celery import queue_task
from transcribe.corpus.models.collection import Collection
from transcribe.jobs.models import Job, build_message_fields
from transcribe.jobs.selectors import get_worker_jobs

HEARTBEAT_INTERVAL_SECONDS = 3
HEARTBEAT_TIMEOUT = timedelta(seconds=10 * HEARTBEAT_INTERVAL_SECONDS)
MAX_CRASH_COUNT = 3
FRONT_POSITION = 0.0
# By whether the worker runs `Job.SHORT_KINDS`.
WORKER_TASK_NAMES = {False: "jobs.run_next", True: "short.run_next_job"}


def enqueue_job(
    kind: Job.Kind, collection: Collection, position: float | None = None, **fields: Any
) -> Job:
    position = time.time() if position is None else position
    job = Job.objects.create(kind=kind, collection=collection, position=position, **fields)
    wake_job_worker(kind in Job.SHORT_KINDS)
    return job


def enqueue_jobs(
    kind: Job.Kind, collection: Collection, per_job_fields: Iterable[dict[str, Any]], **fields: Any
) -> int:
    """Enqueue one job per item of `per_job_fields`, all with `fields`. Return the job count."""
    common_fields = {"kind": kind, "collection": collection, "position": time.time(), **fields}
    jobs = Job.objects.bulk_create(
        Job(**common_fields | job_fields) for job_fields in per_job_fields
    )
    wake_job_worker(kind in Job.SHORT_KINDS)
    return len(jobs)


def wake_job_worker(is_short: bool = False) -> None:
    if get_worker_jobs(is_short).filter(state=Job.State.QUEUED).exists():
        queue_task(WORKER_TASK_NAMES[is_short])


def wake_idle_job_workers() -> None:
    """Make up for lost messages. A busy worker claims its next job by itself."""
    running_kinds = Job.objects.filter(state=Job.State.RUNNING).values_list("kind", flat=True)
    for is_short in WORKER_TASK_NAMES.keys() - {kind in Job.SHORT_KINDS for kind in running_kinds}:
        wake_job_worker(is_short)


def build_process_name(pid: int) -> str:
    return f"{socket.gethostname()[:200]} {pid}"


def requeue_process_jobs(pid: int) -> None:
    """Requeue the jobs of a local process that was stopped deliberately. No crash is counted."""
    running_jobs = Job.objects.filter(state=Job.State.RUNNING, process=build_process_name(pid))
    running_jobs.update(state=Job.State.QUEUED)


def requeue_stalled_jobs() -> None:
    """Requeue running jobs whose heartbeat timed out, or fail them at `MAX_CRASH_COUNT`."""
    running_jobs = Job.objects.filter(state=Job.State.RUNNING)
    stalled_jobs = running_jobs.filter(heartbeat__lt=timezone.now() - HEARTBEAT_TIMEOUT)
    if stalled_jobs.exists():
        message = Message(
            "Its process died %(count)s times. The machine may be short of memory.",
            count=MAX_CRASH_COUNT,
        )
        stalled_jobs.filter(crashes__gte=MAX_CRASH_COUNT - 1).update(
            state=Job.State.FAILED,
            finished=timezone.now(),
            **build_message_fields(message),
        )
        stalled_jobs.update(state=Job.State.QUEUED, crashes=F("crashes") + 1)
