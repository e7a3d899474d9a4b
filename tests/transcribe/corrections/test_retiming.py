"""Moving a segment in time, through the API and with the real aligner."""

import uuid

import pytest

from tests.transcribe.corrections.scripted_edits import assert_times_ordered, find_words
from tests.transcribe.transcripts import find_word
from transcribe.corrections.models import Operation
from transcribe.corrections.services.realignment import apply_timing_operation
from transcribe.restrictions.services.restrictions import create_restriction

SENTENCE = "Nobody knew whose voices they held."


@pytest.fixture
def move_sentence(recording, volunteer_client):
    """A function that moves SENTENCE, and returns the operation's final status."""

    def submit_and_apply(kind, **fields):
        url, key = f"/api/recordings/{recording.pk}/operations/", uuid.uuid4()
        (segment,), _words = find_words(recording, SENTENCE)
        request = {"key": key, "kind": kind, "base_revision": 1, "segment": segment.pk, **fields}
        response = volunteer_client.post(url, request, "application/json")
        if response.status_code != 201:
            return response.json()
        apply_timing_operation(Operation.objects.get(key=key).pk)
        return volunteer_client.get(f"{url}{key}/").json()

    return submit_and_apply


def test_moved_sentence_pushes_a_draft_aside_and_is_found_again(
    recording, volunteer_client, move_sentence
):
    nobody, numeral = find_word(recording, "nobody"), find_word(recording, "312")
    status = move_sentence("retime", start=16.5, end=18.5)
    assert find_word(recording, "nobody").start >= 16.5
    assert find_word(recording, "312").start >= 18.5
    assert_times_ordered(recording)

    volunteer_client.post(f"/api/recordings/{recording.pk}/history/{status['revision']}/undo/")
    assert (find_word(recording, "nobody"), find_word(recording, "312")) == (nobody, numeral)

    move_sentence("retime", start=16.5, end=18.5)
    assert move_sentence("realign")["state"] == "applied"
    assert find_word(recording, "nobody").start == pytest.approx(nobody.start, abs=0.1)


def test_checked_and_restricted_speech_is_not_displaced(recording, volunteer_client, move_sentence):
    neighbor = "There are 312 reels in all."
    assert volunteer_client.edit_text(recording, "reels in all.", "reels in all.")["revision"]
    assert "has been checked" in move_sentence("retime", start=16.5, end=19.4)["reason"]
    assert find_words(recording, neighbor)[1][0].start < 17.5

    assert volunteer_client.edit_text(recording, SENTENCE, SENTENCE)["state"] == "accepted"
    assert "not heard" in move_sentence("retime", start=9, end=12)["reason"]
    create_restriction(recording, (16.4, 16.9), "", None)
    assert "restricted" in move_sentence("retime", start=13.4, end=16.7)["reason"]
    assert "within the recording" in move_sentence("retime", start=15, end=14)["detail"]
    assert "start" in move_sentence("retime", end=14)["detail"]
