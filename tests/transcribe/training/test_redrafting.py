"""Redrafting with a stubbed recognizer, whose output is known exactly."""

from dataclasses import replace
from itertools import pairwise
from unittest.mock import Mock

import pytest

from tests.factories import DEMO_REFERENCE_PATH, run_pending_work
from tests.transcribe.transcripts import find_word, get_recording_text
from timedtext.formats.registry import read_transcript
from transcribe.imports.services import redrafting
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job
from transcribe.training.services.alignment import align_with_active_model


@pytest.fixture
def redraft_runner(collection, owner_client, monkeypatch):
    """A function that enqueues and runs one redraft job, or with "undo/" one undo job."""
    reference = read_transcript(DEMO_REFERENCE_PATH)
    monkeypatch.setattr(redrafting, "recognize_audio", lambda *args: replace(reference))

    def run_redraft(url_suffix=""):
        url = f"/api/collections/{collection.slug}/redraft/{url_suffix}"
        assert owner_client.post(url, {}, "application/json").json() == {"queued": 1}
        run_job(Job.objects.get(state=Job.State.QUEUED))

    return run_redraft


def test_redraft_replaces_only_automatic_words_and_updates_the_index(
    recording, volunteer_client, redraft_runner
):
    edit = volunteer_client.edit_text(recording, "{good evening}", "GOOD evening,")
    assert edit["state"] == "accepted"
    manual_word = find_word(recording, "good")
    redraft_runner()
    assert find_word(recording, "good") == manual_word
    expected = [word.wordform for word in read_transcript(DEMO_REFERENCE_PATH).iter_words()]
    segments = recording.segments.filter(removed=False).order_by("start")
    words = [word for segment in segments for word in segment.words]
    assert [word.wordform for word in words] == expected
    assert all(previous.end <= word.start for previous, word in pairwise(words))
    aligned = align_with_active_model(recording, read_transcript(DEMO_REFERENCE_PATH), Mock())
    [expected_word] = [word for word in aligned.iter_words() if word.wordform == "dog"]
    assert find_word(recording, "dog").confidence == round(expected_word.confidence, 3)
    hit_counts = [
        len(volunteer_client.get("/api/search/", {"q": query}).json()["hits"])
        for query in ("doll", "dog")
    ]
    assert hit_counts == [0, 1]


def test_edit_built_before_a_redraft_is_reanchored(recording, volunteer_client, redraft_runner):
    request = volunteer_client.build_edit(recording, "a {doll} that", "DOG")
    redraft_runner()
    assert volunteer_client.submit_edit(recording, request)["state"] == "accepted"
    assert "a DOG that" in get_recording_text(recording)


def test_undo_restores_the_previous_draft_and_keeps_later_edits(
    recording, volunteer_client, redraft_runner
):
    original_text = get_recording_text(recording)
    redraft_runner()
    assert volunteer_client.edit_text(recording, "a {dog} that", "DOG")["state"] == "accepted"
    redraft_runner("undo/")
    run_pending_work()
    assert get_recording_text(recording) == original_text.replace("doll", "DOG")


@pytest.mark.parametrize("oldest_first", [False, True])
def test_two_redrafts_can_both_be_undone(
    recording, owner_client, redraft_runner, monkeypatch, oldest_first
):
    original_text = get_recording_text(recording)
    redraft_runner()
    first_draft_text = get_recording_text(recording)
    first_revision = recording.changes.latest("revision").revision
    reference = read_transcript(DEMO_REFERENCE_PATH)
    capitalized_segments = [
        replace(
            segment,
            words=tuple(
                replace(word, occurrence=word.occurrence.title()) for word in segment.words
            ),
        )
        for segment in reference.segments
    ]
    second_draft = replace(reference, segments=capitalized_segments)
    monkeypatch.setattr(redrafting, "recognize_audio", lambda *args: second_draft)
    redraft_runner()
    assert get_recording_text(recording) not in (original_text, first_draft_text)

    if oldest_first:
        owner_client.post(f"/api/recordings/{recording.pk}/history/{first_revision}/undo/")
    else:
        redraft_runner("undo/")
        assert get_recording_text(recording) == first_draft_text
        assert "Undo the new drafts" in owner_client.get("/c/tapes/training/").text
    redraft_runner("undo/")
    assert get_recording_text(recording) == original_text
    assert "Undo the new drafts" not in owner_client.get("/c/tapes/training/").text
