"""Freezing and ranking as jobs."""

import pytest
from django.core.cache import cache
from django.utils import timezone

from tests.transcribe.corrections.scripted_edits import store_playback_copy
from tests.transcribe.evaluation.factories import build_segment, create_recording_in_split
from transcribe.corpus.models.change import Patch
from transcribe.corpus.models.recording import Split
from transcribe.corpus.word_rows import WordRow
from transcribe.evaluation.leaderboard import board
from transcribe.evaluation.models import Clip, Ranking, Submission, Version
from transcribe.evaluation.services import freezing, jobs
from transcribe.evaluation.services.jobs import RETRY_DELAY
from transcribe.evaluation.services.reservations import reserve_speaker
from transcribe.job_handlers import run_next_queued_job
from transcribe.jobs.models import Job
from transcribe.jobs.services import queue
from transcribe.restrictions.services.restrictions import create_restriction

ASYNC_HEADERS = {"Prefer": "wait=1, respond-async"}


@pytest.fixture
def recording(collection):
    segments = [build_segment(1, "one two three four"), build_segment(8, "a secret name here")]
    return create_recording_in_split(collection, segments)


@pytest.fixture
def large_set_id(evaluation_client, monkeypatch):
    monkeypatch.setattr(board, "MAX_INLINE_LINE_COUNT", 3)
    test_set_id = evaluation_client.import_test_set("id\ttext\n1\ta b\n2\tc d\n3\te f\n")
    evaluation_client.submit_system(test_set_id, "Better", "id\ttext\n1\ta b\n2\tc d\n3\te x\n")
    evaluation_client.submit_system(test_set_id, "Worse", "id\ttext\n1\ta\n2\tc\n")
    return test_set_id


def post_freeze_form(evaluation_client, name="Frozen"):
    url = evaluation_client.page_url + "freeze/"
    return evaluation_client.client.post(url, {"name": name}, follow=True).text


def run_short_job():
    run_next_queued_job(is_short=True)
    # On one machine, each process has its own cache.
    cache.clear()


def test_page_shows_a_freezing_job_and_then_its_set(evaluation_client, recording):
    html = post_freeze_form(evaluation_client)
    assert "Waiting its turn" in html
    assert "data-refresh" in html
    assert not Version.objects.exists()

    run_short_job()
    html = evaluation_client.get_page_html("")
    assert "Version 1 of “Frozen” is frozen." in html
    assert "data-refresh" not in html
    assert Version.objects.get().clips.count() == 2


def test_page_shows_the_error_of_a_freezing_job(evaluation_client):
    post_freeze_form(evaluation_client)
    run_short_job()
    assert "Nobody has checked a whole phrase" in evaluation_client.get_page_html("")
    assert evaluation_client.get_json("")["results"] == []


def test_name_of_an_imported_set_is_rejected_before_a_job_is_queued(evaluation_client):
    evaluation_client.import_test_set("id\ttext\n1\ta\n")
    assert "of another kind" in post_freeze_form(evaluation_client, "Imported")
    assert not Job.objects.exists()


def test_api_freezes_in_a_job_only_on_request(evaluation_client, recording):
    assert evaluation_client.freeze_test_set()["number"] == 1
    responses = [
        evaluation_client.client.post(
            evaluation_client.api_url, {"name": "Frozen"}, "application/json", headers=ASYNC_HEADERS
        )
        for _ in range(2)
    ]
    job = Job.objects.get(kind=Job.Kind.FREEZE)
    assert [(item.status_code, item.json()["id"]) for item in responses] == [(202, job.pk)] * 2
    run_short_job()
    assert Version.objects.count() == 2


def test_job_that_is_requeued_after_saving_adds_no_version(evaluation_client, recording):
    post_freeze_form(evaluation_client)
    run_short_job()
    Job.objects.update(state=Job.State.QUEUED)
    run_short_job()
    assert (Version.objects.count(), Job.objects.get().state) == (1, Job.State.DONE)


def test_short_job_does_not_wait_for_the_job_worker(evaluation_client, recording, monkeypatch):
    collection, task_names = recording.collection, []
    Job.objects.create(kind="import", collection=collection, position=0, state=Job.State.RUNNING)
    waiting_job = queue.enqueue_job(Job.Kind.TRAIN, collection)
    post_freeze_form(evaluation_client)
    monkeypatch.setattr(queue, "queue_task", task_names.append)
    queue.wake_idle_job_workers()
    assert task_names == ["short.run_next_job"]

    run_short_job()
    waiting_job.refresh_from_db()
    assert (Version.objects.count(), waiting_job.state) == (1, Job.State.QUEUED)


def test_passage_restricted_during_freezing_is_in_no_clip(recording):
    recording.playback = store_playback_copy()
    recording.save(update_fields=["playback"])

    def restrict_once(clips):
        if not recording.restrictions.exists():
            create_restriction(recording, (8.5, 9.5), "", None)
        return estimate_effort(clips)

    estimate_effort = freezing.estimate_correction_effort
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(freezing, "estimate_correction_effort", restrict_once)
        freezing.freeze_test_set(recording.collection, "Frozen", None)
    assert list(Clip.objects.values_list("text", flat=True)) == ["one two three four"]


@pytest.fixture
def speaker(collection):
    speaker = collection.speakers.create(name="Eva")
    recording = create_recording_in_split(collection, [build_segment(1, "a b c d")], Split.TRAIN)
    recording.segments.update(speaker=speaker)
    return speaker


def test_speaker_cannot_be_released_while_a_set_is_being_frozen(evaluation_client, speaker):
    reserve_speaker(speaker)
    post_freeze_form(evaluation_client)
    response = evaluation_client.post_json(f"speakers/{speaker.pk}/release/")
    assert "is being frozen" in response.json()["detail"]


def test_freezing_refuses_speech_that_a_running_training_may_use(evaluation_client, speaker):
    fields = {"kind": Job.Kind.TRAIN, "position": 0, "state": Job.State.RUNNING, "runs": 1}
    earlier_training = speaker.collection.jobs.create(**fields)
    reserve_speaker(speaker)
    assert "Eva was reserved while" in evaluation_client.freeze_test_set()["detail"]

    earlier_training.delete()
    speaker.collection.jobs.create(**fields)
    assert evaluation_client.freeze_test_set()["number"] == 1


def test_large_leaderboard_is_ranked_by_one_job(evaluation_client, large_set_id, monkeypatch):
    for _ in range(2):
        html = evaluation_client.get_page_html(f"{large_set_id}/")
        assert "data-refresh" in html
        assert "Better" not in html
    assert Job.objects.count() == 1
    run_short_job()

    with monkeypatch.context() as patch:
        patch.delattr(board.SubmissionScorer, "rank_submissions")
        html = evaluation_client.get_page_html(f"{large_set_id}/")
        stored_leaderboard = evaluation_client.get_leaderboard(large_set_id)
    assert html.index("Better") < html.index("Worse")
    assert "data-refresh" not in html
    Ranking.objects.all().delete()
    cache.clear()
    assert stored_leaderboard == evaluation_client.get_leaderboard(large_set_id)


def test_new_system_outdates_the_stored_ranking(evaluation_client, large_set_id):
    def get_leaderboard():
        url = f"{evaluation_client.api_url}{large_set_id}/leaderboard/"
        return evaluation_client.client.get(url, headers=ASYNC_HEADERS)

    assert len(evaluation_client.get_leaderboard(large_set_id)["standings"]) == 2
    assert get_leaderboard().status_code == 200
    evaluation_client.submit_system(large_set_id, "Third", "id\ttext\n1\ta\n")
    assert get_leaderboard().status_code == 202
    run_short_job()
    assert (len(get_leaderboard().json()["standings"]), Ranking.objects.count()) == (3, 1)


def test_failed_ranking_is_shown_and_later_retried(evaluation_client, large_set_id):
    evaluation_client.get_page_html(f"{large_set_id}/")
    Job.objects.update(state=Job.State.FAILED, message="No memory.", finished=timezone.now())
    assert "No memory." in evaluation_client.get_page_html(f"{large_set_id}/")
    Job.objects.update(finished=timezone.now() - RETRY_DELAY)
    assert "Waiting its turn" in evaluation_client.get_page_html(f"{large_set_id}/")


def test_draft_of_a_large_set_is_submitted_by_one_job(evaluation_client, recording, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_INLINE_DRAFT_CLIP_COUNT", 1)
    Patch.objects.update(new=[WordRow(90, "won", 1, 1.2, "machine", "unchecked", 1, "", 0, 1, "")])
    test_set_id = evaluation_client.freeze_test_set()["id"]
    path = f"{test_set_id}/draft/"
    html = evaluation_client.client.post(evaluation_client.page_url + path, follow=True).text
    assert "Waiting its turn" in html
    assert "data-refresh" in html
    response = evaluation_client.client.post(
        evaluation_client.api_url + path, headers=ASYNC_HEADERS
    )
    assert (response.status_code, response.json()["id"]) == (202, Job.objects.get().pk)

    run_short_job()
    assert "won" in Submission.objects.get(own=True).hypotheses.values()
    assert "data-refresh" not in evaluation_client.get_page_html(f"{test_set_id}/")


def test_draft_job_omits_a_passage_that_is_restricted_while_it_waits(
    evaluation_client, recording, monkeypatch
):
    monkeypatch.setattr(jobs, "MAX_INLINE_DRAFT_CLIP_COUNT", 1)
    recording.playback = store_playback_copy()
    recording.save(update_fields=["playback"])
    draft_rows = [
        WordRow(90, "won", 1, 1.2, "machine", "unchecked", 1, "", 0, 1, ""),
        WordRow(91, "secret", 8.1, 8.3, "machine", "unchecked", 1, "", 0, 1, ""),
    ]
    Patch.objects.update(new=draft_rows)
    test_set_id = evaluation_client.freeze_test_set()["id"]
    evaluation_client.client.post(f"{evaluation_client.page_url}{test_set_id}/draft/")
    create_restriction(recording, (8.5, 9.5), "", None)
    run_short_job()
    assert list(Submission.objects.get(own=True).hypotheses.values()) == ["won"]


def test_page_shows_the_error_of_a_draft_job(evaluation_client, recording, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_INLINE_DRAFT_CLIP_COUNT", 1)
    test_set_id = evaluation_client.freeze_test_set()["id"]
    evaluation_client.client.post(f"{evaluation_client.page_url}{test_set_id}/draft/")
    run_short_job()
    assert "had a machine draft" in evaluation_client.get_page_html(f"{test_set_id}/")
