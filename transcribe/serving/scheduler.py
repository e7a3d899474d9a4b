"""Periodic tasks: requeue work after a lost message or a dead worker, and start what is due."""

import time

from transcribe.corrections.services.delays import delete_resolved_delays
from transcribe.corrections.services.queueing import requeue_stalled_edits
from transcribe.jobs.services.queue import requeue_stalled_jobs, wake_idle_job_workers
from transcribe.restrictions.services.expiry import start_lifting_due_restrictions
from transcribe.search.selectors.indexes import get_recently_changed_recordings
from transcribe.search.services.indexing import request_full_comparison, start_background_indexing
from transcribe.team.services.summaries import update_stale_summaries
from transcribe.training.services.scheduling import (
    enqueue_due_retrainings,
    enqueue_due_self_trainings,
)
from transcribe.video.services import enqueue_due_video_job

# A sweep reads every recording. The other tasks read only pending work and the newest changes.
SWEEP_INTERVAL_SECONDS = 30.0
# Each edit makes its recording's summary stale, so a busy site would recompute them continuously.
SUMMARY_CPU_FRACTION = 0.05

_next_sweep_time = _next_summary_time = 0.0
_are_summaries_current = False


def run_periodic_tasks() -> None:
    """Run the tasks of each second, and a sweep if one is due."""
    global _next_sweep_time, _are_summaries_current
    requeue_stalled_edits()
    delete_resolved_delays()
    requeue_stalled_jobs()
    wake_idle_job_workers()
    if time.monotonic() >= _next_sweep_time:
        _next_sweep_time = time.monotonic() + SWEEP_INTERVAL_SECONDS
        _are_summaries_current = False
        request_full_comparison()
        enqueue_due_retrainings()
        enqueue_due_self_trainings()
    start_background_indexing()
    enqueue_due_video_job()
    start_lifting_due_restrictions()
    if time.monotonic() >= _next_summary_time:
        _update_summaries()


def _update_summaries() -> None:
    global _next_summary_time, _are_summaries_current
    start_cpu_seconds = time.thread_time()
    # A sweep of the summaries continues in each run until it is complete.
    recordings = get_recently_changed_recordings() if _are_summaries_current else None
    _are_summaries_current = update_stale_summaries(recordings=recordings)
    cpu_seconds = time.thread_time() - start_cpu_seconds
    _next_summary_time = time.monotonic() + cpu_seconds / SUMMARY_CPU_FRACTION
