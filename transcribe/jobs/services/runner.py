"""Claiming and running one job."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress

from django.db import OperationalError
from django.db.models import F
from django.utils import timezone

from timedtext.exceptions import DoslovaError, Message
from transcribe.core.disk import DISK_FULL_MESSAGE, is_disk_full_error
from transcribe.jobs.models import Job, build_message_fields
from transcribe.jobs.progress import JobStoppedError, ProgressReporter
from transcribe.jobs.services.queue import build_process_name

logger = logging.getLogger(__name__)

# Runs a job and returns a message about its result.
type JobHandler = Callable[[Job, ProgressReporter], str | Message]


def execute_job(job: Job, handler: JobHandler, on_update: Callable[[Job], None]) -> None:
    """Run a queued job and store its result, unless another process claims it first."""
    claimed_count = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(
        state=Job.State.RUNNING,
        runs=F("runs") + 1,
        heartbeat=timezone.now(),
        step="",
        process=build_process_name(os.getpid()),
        **build_message_fields(""),
    )
    if not claimed_count:
        return
    job.refresh_from_db()
    reporter = ProgressReporter(job, on_update)
    with suppress(JobStoppedError), reporter.run_heartbeat():
        try:
            state, message = _call_handler(handler, job, reporter)
        except KeyboardInterrupt, SystemExit:
            reporter.update_job(state=Job.State.QUEUED)
            raise
        reporter.update_job(state=state, finished=timezone.now(), **build_message_fields(message))


def _call_handler(
    handler: JobHandler, job: Job, reporter: ProgressReporter
) -> tuple[Job.State, str | Message]:
    try:
        return Job.State.DONE, handler(job, reporter)
    # During a database outage the heartbeat times out, and `requeue_stalled_jobs` recovers the job.
    except JobStoppedError, OperationalError:
        raise
    except Exception as error:
        if is_disk_full_error(error):
            return Job.State.FAILED, DISK_FULL_MESSAGE
        if isinstance(error, DoslovaError):
            return Job.State.FAILED, error.message
        logger.exception("%s failed", job)
        return Job.State.FAILED, f"{type(error).__name__}: {error}".splitlines()[0]
