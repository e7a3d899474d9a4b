"""Running jobs, and recovering those whose process stopped."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.factories import (
    DEMO_AUDIO_PATH,
    DEMO_DRAFT_PATH,
    install_bootstrap_model,
    run_pending_work,
)
from transcribe.imports.services.submission import submit_recording
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job
from transcribe.serving.scheduler import run_periodic_tasks


@pytest.fixture
def job(collection):
    install_bootstrap_model("en")
    return submit_recording(collection, DEMO_AUDIO_PATH, DEMO_DRAFT_PATH).recording.jobs.get()


def simulate_crash(job, heartbeat_age_seconds):
    heartbeat = timezone.now() - timedelta(seconds=heartbeat_age_seconds)
    Job.objects.filter(pk=job.pk).update(state="running", heartbeat=heartbeat)
    run_periodic_tasks()
    job.refresh_from_db()


def test_job_is_requeued_only_after_heartbeat_timeout(job):
    simulate_crash(job, 5)
    assert job.state == "running"
    simulate_crash(job, 60)
    assert job.state == "queued"


def test_job_fails_after_three_crashes(job):
    for _ in range(3):
        simulate_crash(job, 60)
    assert (job.state, "died 3 times" in job.message) == ("failed", True)


def test_import_job_is_idempotent(job):
    run_pending_work()
    segments = list(job.recording.segments.values_list())
    Job.objects.filter(pk=job.pk).update(state="queued")
    run_pending_work()
    assert list(job.recording.segments.values_list()) == segments


def test_interrupted_job_is_requeued(job):
    def raise_interrupt(updated_job):
        if updated_job.state == "running":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_job(job, raise_interrupt)
    assert Job.objects.get(pk=job.pk).state == "queued"
