"""Waits for a command's jobs. If no server is running a job worker, it runs them in process."""

import time
from collections.abc import Iterator

from django.db.models import QuerySet

from transcribe.cli.progress import ProgressBar
from transcribe.core.celery import JOBS_QUEUE
from transcribe.core.process_roles import get_running_roles
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import requeue_stalled_jobs

POLL_INTERVAL_SECONDS = 0.3


def wait_for_jobs(jobs: QuerySet[Job], bar: ProgressBar) -> Iterator[Job]:
    """Yield each job of `jobs` when it ends. The query is repeated, so later jobs are included."""

    def show_progress(job: Job) -> None:
        is_in_step = job.state == Job.State.RUNNING and bool(job.step)
        if is_in_step or job.state in (Job.State.QUEUED, Job.State.PAUSED):
            activity = job.get_step_display() if is_in_step else job.get_state_display()
            label = f"{job.recording or job.collection}: {activity}"
            bar.update(label, job.progress if is_in_step else 0)

    jobs = jobs.select_related("recording", "collection")
    finished_ids: list[int] = []
    while remaining_jobs := list(jobs.exclude(pk__in=finished_ids)):
        job = min(remaining_jobs, key=_get_priority)
        if job.state not in Job.UNFINISHED:
            finished_ids.append(job.pk)
            yield job
        elif JOBS_QUEUE in get_running_roles():
            show_progress(job)
            time.sleep(POLL_INTERVAL_SECONDS)
        elif job.state == Job.State.QUEUED:
            run_job(job, show_progress)
        else:
            # The job is paused, or claimed by another command, which may have crashed.
            show_progress(job)
            time.sleep(POLL_INTERVAL_SECONDS)
            requeue_stalled_jobs()
    bar.clear()


def _get_priority(job: Job) -> tuple[bool, bool]:
    """Sort finished jobs first, and paused jobs last."""
    return job.state in Job.UNFINISHED, job.state == Job.State.PAUSED
