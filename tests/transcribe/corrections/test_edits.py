"""Edits through the API, verified by a real model against the demo audio."""

import uuid
from itertools import pairwise

import pytest

from tests.factories import DEMO_AUDIO_PATH, import_test_recording, run_pending_work
from tests.transcribe.transcripts import find_word, get_recording_text, get_trusted_wordforms
from timedtext.records import Check, Origin
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.history import replay_change_log
from transcribe.corrections.models import Edit
from transcribe.corrections.services.review import approve_edit

SENTENCE = "Nobody knew whose voices they held."


def test_correct_edit_is_applied_with_word_and_phone_times(recording, volunteer_client):
    old_word = find_word(recording, "that")
    assert volunteer_client.edit_text(recording, "doll", "dog")["state"] == "accepted"

    dog = find_word(recording, "dog")
    assert "a clock, and a dog that wants" in get_recording_text(recording)
    assert (dog.origin, dog.check) == (Origin.TYPED, Check.ACCEPTED)
    assert [phone.symbol for phone in dog.phones][::2] == ["d", "ɡ"]
    assert 28 < dog.start == dog.phones[0].start < dog.phones[-1].end == dog.end < 30
    new_word = find_word(recording, "that")
    assert (new_word.id, new_word.origin) == (old_word.id, Origin.MACHINE)
    assert dog.end <= new_word.start
    assert get_trusted_wordforms(recording) == ["dog"]


def test_applied_edit_includes_the_transcript_delta(recording, volunteer_client):
    since = volunteer_client.get_transcript(recording)["revision"]
    accepted_edit = volunteer_client.edit_text(recording, "doll", "dog")
    rejected_edit = volunteer_client.edit_text(
        recording, SENTENCE, "Nobody knew whose strawberries they held."
    )
    accepted_status, rejected_status = (
        volunteer_client.get(f"/api/edits/{edit['key']}/", {"since": since}).json()
        for edit in (accepted_edit, rejected_edit)
    )
    assert accepted_status["news"] == volunteer_client.get_transcript(recording, since=since)
    assert "dog" in [
        word[1] for segment in accepted_status["news"]["segments"] for word in segment["words"]
    ]
    assert rejected_status["news"] is None


def test_oversized_request_reports_the_character_limit(recording, volunteer_client):
    request = volunteer_client.build_edit(recording, "doll", "dog") | {"text": "dog " * 10**6}
    assert "2000 characters" in volunteer_client.post_edit(recording, request).json()["detail"]


def test_wrong_edit_is_rejected_with_an_offset_and_keeps_its_text(recording, volunteer_client):
    original_text = get_recording_text(recording)
    wrong_text = "Nobody knew whose strawberries they held."
    edit = volunteer_client.edit_text(recording, SENTENCE, wrong_text)

    assert edit["state"] == "rejected"
    assert "“strawberries” (0:1" in edit["reason"]
    assert wrong_text[slice(*edit["problem"]["offset"])] == "strawberries"
    assert get_recording_text(recording) == original_text
    assert [
        open_edit["text"] for open_edit in volunteer_client.get_transcript(recording)["edits"]
    ] == [wrong_text]


def test_unchanged_text_confirms_and_keeps_ids(recording, volunteer_client):
    old_word = find_word(recording, "voices")
    assert volunteer_client.edit_text(recording, SENTENCE, SENTENCE)["state"] == "accepted"

    new_word = find_word(recording, "voices")
    assert (new_word.id, new_word.origin) == (old_word.id, Origin.CONFIRMED)
    assert recording.changes.latest("revision").kind == "confirmation"
    assert 0.01 < Recording.objects.get(pk=recording.pk).checked_fraction < 0.03


def test_removing_spoken_words_is_rejected(recording, volunteer_client):
    edit = volunteer_client.edit_text(recording, SENTENCE, "")
    assert (edit["state"], edit["problem"]["kind"]) == ("rejected", "missing")


@pytest.fixture
def hallucinated_recording(collection, tmp_path):
    """A recording whose draft has a hallucinated sentence in a silence, and omits another."""
    vtt_path = tmp_path / "talk.vtt"
    vtt_path.write_text(
        f"WEBVTT\n\n00:13.600 --> 00:16.000\n{SENTENCE}\n\n"
        "00:20.300 --> 00:25.200\nThe oldest was recorded in 1958, at a table in Lerwick.\n\n"
        "01:56.600 --> 02:00.600\nWhen it meets a word that it does not know, it calmly writes "
        "another.\n\n02:01.000 --> 02:01.800\nSubscribe now!\n\n"
        "02:02.200 --> 02:03.700\nThat is where you come in.\n"
    )
    return import_test_recording(collection, DEMO_AUDIO_PATH, vtt_path)


def test_empty_text_removes_hallucinated_words(hallucinated_recording, volunteer_client):
    revision = hallucinated_recording.revision
    request = volunteer_client.build_edit(hallucinated_recording, "Subscribe now!", "")
    assert volunteer_client.submit_edit(hallucinated_recording, request)["state"] == "accepted"

    assert "Subscribe" not in get_recording_text(hallucinated_recording)
    assert volunteer_client.get_transcript(hallucinated_recording, since=revision)["removed"] == [
        request["segment"]
    ]


def test_missing_word_is_inserted_into_its_gap(hallucinated_recording, volunteer_client):
    assert (
        volunteer_client.edit_text(hallucinated_recording, "at a {} table", "kitchen")["state"]
        == "accepted"
    )
    assert "at a kitchen table" in get_recording_text(hallucinated_recording)
    words = hallucinated_recording.segments.order_by("start")[1].words
    assert all(left.end <= right.start for left, right in pairwise(words))


def test_missing_sentence_becomes_a_segment_only_once(
    hallucinated_recording, volunteer_client, teammate_client
):
    def build_request():
        gap = {"base_revision": hallucinated_recording.revision, "start": 17.1, "end": 20.2}
        return {"key": str(uuid.uuid4()), "text": "There are 312 reels in all.", **gap}

    assert (
        volunteer_client.submit_edit(hallucinated_recording, build_request())["state"] == "accepted"
    )
    assert find_word(hallucinated_recording, "312").spoken.endswith(" twelve")
    assert (
        teammate_client.submit_edit(hallucinated_recording, build_request())["state"] == "conflict"
    )
    assert get_recording_text(hallucinated_recording).count("reels") == 1


def test_edit_fills_an_empty_segment(collection, volunteer_client, tmp_path):
    vtt_path = tmp_path / "talk.vtt"
    vtt_path.write_text("WEBVTT\n\n00:13.400 --> 00:16.200\n\n")
    recording = import_test_recording(collection, DEMO_AUDIO_PATH, vtt_path)
    request = {
        "key": str(uuid.uuid4()),
        "base_revision": recording.revision,
        "segment": recording.segments.get().pk,
        "text": SENTENCE,
    }
    assert volunteer_client.submit_edit(recording, request)["state"] == "accepted"
    assert get_recording_text(recording) == SENTENCE


def test_second_edit_of_the_same_words_conflicts(recording, volunteer_client, teammate_client):
    first = volunteer_client.build_edit(recording, "a doll that", "a dog that")
    second = teammate_client.build_edit(recording, "doll", "dog,")
    volunteer_client.post_edit(recording, first)
    teammate_client.post_edit(recording, second)

    assert volunteer_client.fetch_verdict(first)["state"] == "accepted"
    conflicting_edit = teammate_client.fetch_verdict(second)
    assert (
        conflicting_edit["state"],
        conflicting_edit["text"],
        conflicting_edit["current_text"],
    ) == ("conflict", "dog,", "dog")
    assert "a dog that" in get_recording_text(recording)


def test_edits_to_neighboring_words_both_succeed(recording, volunteer_client, teammate_client):
    first = volunteer_client.build_edit(recording, "{went} to cup", "when")
    second = teammate_client.build_edit(recording, "went to {cup}", "cut")
    edits = [
        volunteer_client.submit_edit(recording, first),
        teammate_client.submit_edit(recording, second),
    ]
    assert [edit["revision"] for edit in edits] == [recording.revision + 1, recording.revision + 2]
    assert "when to cut peat" in get_recording_text(recording)


@pytest.mark.parametrize("first_text", ["when", "caterpillars"])
def test_edit_builds_on_a_pending_edit_of_the_same_author(recording, volunteer_client, first_text):
    first = volunteer_client.build_edit(recording, "{went} to cup", first_text)
    second = volunteer_client.build_edit(
        recording, "went to cup", "when to cut", builds_on=first["key"]
    )
    volunteer_client.post_edit(recording, first)
    assert volunteer_client.submit_edit(recording, second)["revision"]
    assert "a roof, when to cut peat" in get_recording_text(recording)


def test_stale_second_tab_does_not_overwrite(recording, volunteer_client):
    stale_request = volunteer_client.build_edit(recording, "doll", "doll")
    volunteer_client.edit_text(recording, "doll", "dog")
    assert volunteer_client.submit_edit(recording, stale_request)["state"] == "conflict"


def test_retried_request_is_idempotent(recording, volunteer_client, teammate_client):
    request = volunteer_client.build_edit(recording, "doll", "dog")
    volunteer_client.submit_edit(recording, request)
    retry_response = volunteer_client.post_edit(recording, request)
    assert (retry_response.status_code, retry_response.json()["state"]) == (200, "accepted")
    assert teammate_client.post_edit(recording, request).status_code == 400
    assert Edit.objects.count() == 1


def test_guest_edit_stays_flagged_until_a_registered_user_confirms_it(
    collection, recording, guest_client, teammate_client
):
    collection.visibility = Visibility.ANYONE
    collection.save()
    assert guest_client.edit_text(recording, "doll", "dog")["state"] == "flagged"
    assert guest_client.edit_text(recording, "dog", "dog")["state"] == "flagged"
    assert (find_word(recording, "dog").check, get_trusted_wordforms(recording)) == (
        Check.FLAGGED,
        [],
    )

    assert teammate_client.edit_text(recording, "dog", "dog")["state"] == "accepted"
    assert get_trusted_wordforms(recording) == ["dog"]
    assert not Edit.objects.filter(in_review=True).exists()


def test_author_cannot_confirm_own_flagged_edit(recording, reviewer_client, volunteer_client):
    edit = reviewer_client.edit_text(recording, SENTENCE, "[unclear] [unclear] held.")
    assert (edit["state"], edit["problem"]["kind"]) == ("flagged", "mostly_wildcard")
    assert reviewer_client.edit_text(recording, "{held}", "held.")["state"] == "flagged"
    with pytest.raises(ServiceError, match="Someone else"):
        approve_edit(Edit.objects.get(pk=edit["id"]), reviewer_client.user)
    assert get_trusted_wordforms(recording) == []

    approve_edit(Edit.objects.get(pk=edit["id"]), volunteer_client.user)
    assert get_trusted_wordforms(recording) == ["held"]


def test_reviewer_overturns_a_disputed_rejection(recording, volunteer_client, reviewer_client):
    edit = volunteer_client.edit_text(recording, "voices", "strawberries")
    assert volunteer_client.post(f"/api/edits/{edit['key']}/dispute/").json()["state"] == "disputed"

    approve_edit(Edit.objects.get(pk=edit["id"]), reviewer_client.user)
    assert volunteer_client.fetch_verdict(edit)["state"] == "accepted"
    assert "whose strawberries they" in get_recording_text(recording)


def test_replacement_dismisses_the_rejected_edit(recording, volunteer_client):
    rejected_edit = volunteer_client.edit_text(recording, "doll", "strawberries")
    volunteer_client.edit_text(recording, "doll", "dog", replaces=rejected_edit["key"])
    assert volunteer_client.get_transcript(recording)["edits"] == []


def test_edit_fails_at_the_attempt_limit_and_keeps_its_text(recording, volunteer_client):
    request = volunteer_client.build_edit(recording, "doll", "dog")
    volunteer_client.post_edit(recording, request)
    Edit.objects.update(attempts=5)
    edit = volunteer_client.fetch_verdict(request)
    assert (edit["state"], edit["text"]) == ("failed", "dog")


def test_edit_stays_pending_until_an_aligner_exists(collection, recording, volunteer_client):
    collection.aligners.all().delete()
    request = volunteer_client.build_edit(recording, "doll", "dog")
    volunteer_client.post_edit(recording, request)
    pending_edit = volunteer_client.fetch_verdict(request)
    assert (pending_edit["state"], pending_edit["waiting"]) == ("pending", "Waiting its turn")
    assert volunteer_client.fetch_verdict(request)["state"] == "accepted"


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"text": "a" * 2001}, "text: Ensure this field has no more than 2000"),
        ({"word_ids": [1, 3]}, "side by side"),
        ({"segment": 10**9}, "no such segment"),
        ({"base_revision": 99}, "no such revision"),
        ({"key": "x"}, "key: "),
        ({"segment": None, "word_ids": [], "start": 0, "end": 140}, "120 seconds"),
        ({"segment": None, "word_ids": [], "start": "nan", "end": 3}, "start: "),
        ({"segment": None, "word_ids": []}, "a start and an end"),
    ],
)
def test_invalid_request_reports_its_cause(
    recording, volunteer_client, overrides, expected_message
):
    response = volunteer_client.post_edit(
        recording, volunteer_client.build_edit(recording, "doll", "dog") | overrides
    )
    assert response.status_code == 400
    assert expected_message in response.json()["detail"]
    assert not Edit.objects.exists()


def test_editing_requires_a_volunteer_and_an_unlocked_recording(
    recording, volunteer_client, outsider_client, guest_client
):
    request = volunteer_client.build_edit(recording, "doll", "dog")
    assert guest_client.post_edit(recording, request).status_code == 401
    assert outsider_client.post_edit(recording, request).status_code == 404
    Recording.objects.update(locked=True)
    assert volunteer_client.post_edit(recording, request).status_code == 403


def test_word_details_include_the_change_history(recording, volunteer_client, teammate_client):
    edit = volunteer_client.edit_text(recording, "doll", "dog")
    teammate_client.edit_text(recording, "dog", "Dog")
    url = f"/api/segments/{edit['segment']}/words/{find_word(recording, 'dog').id}/"
    details = volunteer_client.get(url).json()
    assert [
        (change["who"], change["before"], change["after"]) for change in details["history"]
    ] == [
        ("teammate", "dog", "Dog"),
        ("volunteer", "doll", "dog"),
        ("", "", "doll"),
    ]
    assert details["respelling"].startswith("d")


def test_log_replays_to_the_stored_transcript(hallucinated_recording, volunteer_client):
    volunteer_client.edit_text(hallucinated_recording, "Subscribe now!", "")
    volunteer_client.edit_text(hallucinated_recording, "at a {} table", "kitchen")
    volunteer_client.edit_text(hallucinated_recording, SENTENCE, SENTENCE)
    run_pending_work()
    replayed_segments = {
        pk: (segment.to_record(), segment.removed)
        for pk, segment in replay_change_log(hallucinated_recording).items()
    }
    assert replayed_segments == {
        segment.pk: (segment.to_record(), segment.removed)
        for segment in hallucinated_recording.segments.all()
    }
    assert hallucinated_recording.changes.count() == 5
