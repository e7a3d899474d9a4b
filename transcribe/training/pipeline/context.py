"""The state that the stages of a retraining run share, and its work directory."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from transcribe.jobs.models import Job
from transcribe.jobs.progress import ProgressReporter
from transcribe.jobs.services.queue import HEARTBEAT_TIMEOUT
from transcribe.model_registry.models import Run, Stage, TrainedVersion
from transcribe.model_registry.services.versions import activate_version, save_new_version
from transcribe.training.pipeline.snapshot import TrainingSnapshot, load_or_create_snapshot

LOSS_SAVE_INTERVAL_SECONDS = 2


def get_work_directory(job: Job) -> Path:
    """Return the local directory that holds the snapshot and checkpoint until the run ends."""
    return settings.DATA_DIRECTORY / "runs" / str(job.pk)


def delete_stale_work_directories() -> None:
    """Delete the work directories of finished jobs.

    A job with a recent heartbeat is skipped: it may have been canceled and still be writing, and
    it then deletes its own directory.
    """
    for directory in (settings.DATA_DIRECTORY / "runs").glob("*"):
        has_recent_heartbeat = Q(heartbeat__gt=timezone.now() - HEARTBEAT_TIMEOUT)
        is_active = Q(state__in=Job.UNFINISHED) | has_recent_heartbeat
        if not Job.objects.filter(is_active, pk=int(directory.name)).exists():
            shutil.rmtree(directory, ignore_errors=True)


@dataclass
class RunContext:
    """Gives the stages their snapshot, and records their logs, losses and results in `run`."""

    run: Run
    reporter: ProgressReporter
    _last_save_time: float = 0.0
    _stage_start_time: float = field(default_factory=time.monotonic)

    @cached_property
    def work_directory(self) -> Path:
        directory = get_work_directory(self.run.job)
        directory.mkdir(parents=True, exist_ok=True)
        return directory

    @cached_property
    def snapshot(self) -> TrainingSnapshot:
        path = self.work_directory / "snapshot.json"
        return load_or_create_snapshot(self.run.job.collection, path)

    def append_log(self, line: str) -> None:
        self.run.log.append([timezone.now().isoformat(timespec="seconds"), line])
        self._save_run()

    def create_loss_callback(self, stage: Stage) -> Callable[[float], None]:
        def record_loss(loss: float) -> None:
            self.run.losses.setdefault(stage, []).append(round(loss, 3))
            if time.monotonic() - self._last_save_time > LOSS_SAVE_INTERVAL_SECONDS:
                self._save_run()

        return record_loss

    @transaction.atomic
    def save_version(
        self,
        version: TrainedVersion,
        stage: Stage,
        *,
        baseline_name: str,
        activate: bool,
        is_compared: bool = True,
    ) -> None:
        """Save `version` and finish `stage`. The transaction rolls back if the job was stopped."""
        save_new_version(version)
        self.run.seconds[stage] = round(time.monotonic() - self._stage_start_time)
        if activate:
            activate_version(version)
            outcome = "is now active"
        else:
            comparison = "did not beat" if is_compared else "could not be compared with"
            outcome = f"{comparison} {baseline_name}, which stays active"
        self.finish_stage(stage, f"{version} {outcome}. {version.summary}")

    def finish_stage(self, stage: Stage, result: str) -> None:
        self.run.results[stage] = result
        self._stage_start_time = time.monotonic()
        self.append_log(result)

    @transaction.atomic
    def _save_run(self) -> None:
        # Raises JobStoppedError if the job was canceled or another process claimed it.
        self.reporter.update_job(heartbeat=timezone.now())
        self.run.save()
        self._last_save_time = time.monotonic()
