"""Progress and heartbeat updates from a running job."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from django.db import OperationalError, connection
from django.utils import timezone

from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.services.queue import HEARTBEAT_INTERVAL_SECONDS

REPORT_INTERVAL_SECONDS = 0.5

# Takes the completed fraction of the current step.
ProgressCallback = Callable[[float], None]
# Starts a step and returns its progress callback.
StartStepCallback = Callable[[JobStep], ProgressCallback]


def ignore_progress(fraction: float) -> None:
    """The `ProgressCallback` of work that runs outside a job."""


class JobStoppedError(Exception):
    """The job was paused, cancelled, or claimed by another process."""


class ProgressReporter:
    """Update the row of a running job. An update raises `JobStoppedError` once it has stopped."""

    def __init__(self, job: Job, on_update: Callable[[Job], None]) -> None:
        self.job = job
        self._on_update = on_update
        self._claimed_row = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, runs=job.runs)
        self._last_report_time = 0.0

    def start_step(self, step: JobStep) -> ProgressCallback:
        self.update_job(step=step, step_started=timezone.now(), progress=0.0)
        return self._report_progress

    def update_job(self, **fields: Any) -> None:
        if not self._claimed_row.update(**fields):
            raise JobStoppedError
        for name, value in fields.items():
            setattr(self.job, name, value)
        self._on_update(self.job)

    @contextmanager
    def run_heartbeat(self) -> Iterator[None]:
        """Update `heartbeat` from a thread, since some steps (downloads) report no progress."""
        stop_event = Event()
        thread = Thread(target=self._send_heartbeats, args=[stop_event], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop_event.set()
            thread.join()

    def _send_heartbeats(self, stop_event: Event) -> None:
        while not stop_event.wait(HEARTBEAT_INTERVAL_SECONDS):
            with suppress(OperationalError):
                self._claimed_row.update(heartbeat=timezone.now())
            connection.close()

    def _report_progress(self, fraction: float) -> None:
        if time.monotonic() - self._last_report_time >= REPORT_INTERVAL_SECONDS:
            self._last_report_time = time.monotonic()
            self.update_job(progress=float(fraction))
