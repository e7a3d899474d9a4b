"""Reordering, pausing, retrying and removing import jobs."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.factories import (
    DEMO_AUDIO_PATH,
    DEMO_DRAFT_PATH,
    create_stored_recording,
    create_test_collection,
    install_bootstrap_model,
)
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.imports.services.submission import submit_recording
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job, JobStep


def post_action(client, job, action):
    return client.post(f"/c/tapes/imports/{job.pk if job else 'all'}/", {"action": action})


def create_import_job(collection, title, position, **fields):
    recording = create_stored_recording(collection, [], aligner=False, title=title)
    return collection.jobs.create(kind="import", recording=recording, position=position, **fields)


def get_queue_order():
    return "".join(job.recording.title for job in Job.objects.all())


@pytest.fixture
def failed_job(collection, tmp_path):
    install_bootstrap_model("en")
    transcript_path = tmp_path / "talk.vtt"
    transcript_path.write_text("WEBVTT\n\n59:00.000 --> 59:01.000\nHello.\n")
    submit_recording(collection, DEMO_AUDIO_PATH, transcript_path)
    run_job(Job.objects.get())
    return Job.objects.get(state="failed")


def test_reordering_preserves_the_positions_of_other_collections(collection, owner_client):
    job_a, job_b = create_import_job(collection, "a", 1), create_import_job(collection, "b", 1)
    other_job, job_c = (
        create_import_job(create_test_collection(), "X", 2),
        create_import_job(collection, "c", 3),
    )
    queue_orders = []
    for job, action in (
        (job_b, "up"),
        (job_c, "first"),
        (job_c, "up"),
        (job_c, "down"),
        (other_job, "first"),
    ):
        post_action(owner_client, job, action)
        queue_orders.append(get_queue_order())
    assert queue_orders == ["baXc", "cbXa", "cbXa", "bcXa", "bcXa"]
    post_action(owner_client, None, "pause")
    assert [job.state for job in Job.objects.all()] == ["paused", "paused", "queued", "paused"]
    post_action(owner_client, job_a, "resume")
    assert Job.objects.get(pk=job_a.pk).state == "queued"


def test_paused_import_resumes_after_its_last_completed_step(collection, owner_client):
    install_bootstrap_model("en")
    recording = submit_recording(collection, DEMO_AUDIO_PATH, draft=False).recording
    job, steps = Job.objects.get(), []

    def pause_at_segmentation(job):
        if job.step == JobStep.SEGMENT:
            post_action(owner_client, job, "pause")

    run_job(job, pause_at_segmentation)
    assert (Job.objects.get().state, recording.segments.count()) == ("paused", 0)
    post_action(owner_client, job, "resume")
    run_job(job, lambda job: steps.append(job.step))
    assert set(steps) == {JobStep.SEGMENT} and recording.segments.exists()


def test_remaining_time_is_extrapolated_from_progress(collection, owner_client):
    start_time = timezone.now() - timedelta(seconds=150)
    create_import_job(
        collection, "a", 1, state="running", step="draft", step_started=start_time, progress=0.25
    )
    page = owner_client.get("/c/tapes/imports/").text
    assert "Drafting, 25%" in page and "about 8 minutes left" in page


def test_failed_import_shows_its_error_and_can_be_retried_or_removed(owner_client, failed_job):
    assert "The transcript has text at 59:00" in owner_client.get("/c/tapes/imports/").text
    post_action(owner_client, failed_job, "retry")
    post_action(owner_client, failed_job, "remove")
    assert Job.objects.get().state == "queued"
    run_job(failed_job)
    original_path = file_storage.get_local_path(failed_job.recording.original)
    post_action(owner_client, failed_job, "remove")
    assert not Recording.objects.exists() and not original_path.parent.exists()


def test_failed_import_is_not_listed_after_a_new_upload(collection, owner_client, failed_job):
    submit_recording(collection, DEMO_AUDIO_PATH, DEMO_DRAFT_PATH)
    post_action(owner_client, failed_job, "remove")
    page = owner_client.get("/c/tapes/imports/").context["page"]
    assert [job.state for job in page] == ["queued"]


def test_recording_with_a_transcript_is_never_removed(collection, owner_client):
    post_action(owner_client, create_import_job(collection, "a", 1, state="failed"), "remove")
    assert Recording.objects.exists()
