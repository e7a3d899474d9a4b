"""A video's copy is made after all other work, and is served only where it is not restricted."""

import json

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from audio.video import parts
from tests.audio.video.media import encode_video, read_chunk_times
from tests.factories import create_stored_recording, import_test_recording, run_pending_work
from transcribe.core.storage import file_storage
from transcribe.corpus.storage import get_storage_prefix
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job
from transcribe.jobs.recording_status import get_recording_status
from transcribe.jobs.services.queue import enqueue_job
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction
from transcribe.serving.scheduler import run_periodic_tasks
from transcribe.video import services, views
from transcribe.video.models import VideoCopy


@pytest.fixture(autouse=True)
def use_small_parts(monkeypatch):
    for module in (parts, services, views):
        monkeypatch.setattr(module, "PART_CHUNK_COUNT", 1)


@pytest.fixture
def video_path(tmp_path):
    return encode_video(tmp_path / "talk.mkv", 12)


@pytest.fixture
def recording(collection, video_path):
    return import_test_recording(collection, video_path, draft=False)


def prepare_videos():
    services.enqueue_due_video_job()
    run_pending_work()
    services.enqueue_due_video_job()


def get_status(client, recording):
    status = json.loads(client.get(f"/r/{recording.pk}/video").content)
    return status["state"], status["chunk_count"]


def get_picture_times(client, recording, index):
    response = client.get(f"/r/{recording.pk}/video/{index}")
    assert response.status_code == 200
    assert "no-store" in response["Cache-Control"]
    return [time for _, time in read_chunk_times(response.content, index)]


def test_scheduler_prepares_the_video_after_the_import(
    recording, volunteer_client, outsider_client
):
    assert get_status(volunteer_client, recording) == ("preparing", 0)
    assert volunteer_client.get(f"/r/{recording.pk}/video/0").status_code == 404
    run_periodic_tasks()
    assert get_recording_status(recording, None).state == "ready"
    run_pending_work()
    assert get_status(volunteer_client, recording) == ("ready", 3)
    assert get_picture_times(volunteer_client, recording, 1)[0] == pytest.approx(5, abs=0.05)
    assert volunteer_client.get(f"/r/{recording.pk}/video/3").status_code == 404
    assert outsider_client.get(f"/r/{recording.pk}/video/1").status_code == 404
    # A backup copies the files of this listing, and a deletion removes this prefix.
    prefix = f"{get_storage_prefix(recording)}/video/"
    assert sum(name.startswith(prefix) for name in file_storage.iter_file_names()) == 3


def test_restriction_applies_to_the_next_request(recording, volunteer_client, owner_client):
    prepare_videos()
    original_times = get_picture_times(volunteer_client, recording, 1)
    restriction = create_restriction(recording, (6, 8), "private", None)
    times = get_picture_times(volunteer_client, recording, 1)
    assert set(times[15:46]) == {None}
    assert times[:9] + times[52:] == original_times[:9] + original_times[52:]
    lift_restriction(restriction, None)
    assert get_picture_times(volunteer_client, recording, 1) == original_times

    create_restriction(recording, None, "withdrawn", None)
    for client in (volunteer_client, owner_client):
        assert client.get(f"/r/{recording.pk}/video/0").status_code == 404


def test_job_yields_to_another_job_and_resumes(recording, volunteer_client, monkeypatch):
    def write_part_and_enqueue(chunks, target):
        parts.write_part(chunks, target)
        written_names.append(target.name)
        if len(written_names) == 1:
            enqueue_job(Job.Kind.ALIGN, recording.collection, recording=recording)

    written_names = []
    monkeypatch.setattr(services, "REPORT_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(services, "write_part", write_part_and_enqueue)
    services.enqueue_due_video_job()
    run_job(Job.objects.get(kind=Job.Kind.VIDEO))
    queued_kinds = Job.objects.filter(state=Job.State.QUEUED).values_list("kind", flat=True)
    assert list(queued_kinds) == [Job.Kind.ALIGN, Job.Kind.VIDEO]
    assert get_status(volunteer_client, recording) == ("preparing", 1)
    run_pending_work()
    assert written_names == ["0000.zip", "0001.zip", "0002.zip"]
    assert get_picture_times(volunteer_client, recording, 2)[0] == pytest.approx(10, abs=0.05)


def test_lost_part_is_made_again(recording, volunteer_client):
    prepare_videos()
    file_storage.remove_entry(recording.video_copy.get_part_name(1))
    assert volunteer_client.get(f"/r/{recording.pk}/video/1").status_code == 404
    assert get_status(volunteer_client, recording) == ("preparing", 1)
    prepare_videos()
    assert get_picture_times(volunteer_client, recording, 1)[0] == pytest.approx(5, abs=0.05)


def test_undecodable_video_does_not_fail_the_import(collection, video_path, volunteer_client):
    video_path.write_bytes(video_path.read_bytes().replace(b"V_MPEG4/ISO/AVC", b"V_MPEG4/ISO/XYZ"))
    recording = import_test_recording(collection, video_path, draft=False)
    prepare_videos()
    prepare_videos()
    assert get_status(volunteer_client, recording) == ("failed", 0)
    assert get_recording_status(recording, None).state == "ready"
    assert Job.objects.get(kind=Job.Kind.VIDEO).message.startswith("The video track is damaged")
    services.retry_failed_videos()
    services.enqueue_due_video_job()
    assert Job.objects.filter(kind=Job.Kind.VIDEO, state=Job.State.QUEUED).count() == 1


def test_migration_finds_the_videos_of_earlier_imports(
    collection, recording, tmp_path, volunteer_client
):
    still_path = encode_video(tmp_path / "sound.mp4", 2, frame_times=[0])
    sound_only = import_test_recording(collection, still_path, draft=False)
    create_stored_recording(collection, [], original="tape-original.WAV")
    MigrationExecutor(connection).migrate([("video", "0001_initial")])
    VideoCopy.objects.all().delete()
    MigrationExecutor(connection).migrate([("video", "0002_register_existing_recordings")])
    assert set(VideoCopy.objects.values_list("pk", flat=True)) == {recording.pk, sound_only.pk}
    prepare_videos()
    prepare_videos()
    assert get_status(volunteer_client, recording) == ("ready", 3)
    assert get_status(volunteer_client, sound_only) == ("none", 0)
