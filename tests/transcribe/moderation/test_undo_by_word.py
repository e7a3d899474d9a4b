"""Undo and review where later changes have modified the same words."""

import pytest

from tests.transcribe.corrections.scripted_edits import (
    apply_edit,
    assert_times_ordered,
    build_segment,
    create_recording,
    list_segments,
    save_scripted_verdict,
    submit_test_edit,
)
from tests.transcribe.transcripts import find_word, get_recording_text, get_trusted_wordforms
from timedtext.records import Check, Origin, Segment
from transcribe.corrections.models import Edit
from transcribe.corrections.services.review import dispute_edit
from transcribe.moderation.selectors.spelling import plan_spelling_change
from transcribe.moderation.services.spelling import apply_spelling_change
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction

QUEUE_URL = "/c/tapes/review/"
ORIGINAL_TEXT = "on the farm today follow the text"


@pytest.fixture
def recording(collection):
    segments = build_segment("on the farm today", 1), build_segment("follow the text", 5)
    return create_recording(collection, *segments)


def list_queue(client):
    return client.get("/api/collections/tapes/review/").json()["results"]


def post_decision(client, edit_id, action):
    return client.post(f"{QUEUE_URL}{edit_id}/{action}/", follow=True).text


def post_undo(client, edit):
    url = f"/api/recordings/{edit.recording_id}/history/{edit.change.revision}/undo/"
    return client.post(url).json()


def count_hits(client, query):
    return client.get("/api/search/", {"q": query}).json()["total"]


@pytest.mark.parametrize("later_change", ["confirm", "retype", "spelling"])
def test_declining_removes_a_word_that_no_other_user_confirmed(
    collection, recording, volunteer_client, reviewer_client, later_change
):
    edit = apply_edit(recording, volunteer_client.user, "farm", "grey", flagged=["grey"])
    if later_change == "confirm":
        apply_edit(recording, volunteer_client.user, "on the grey today", "on the grey today")
    elif later_change == "retype":
        apply_edit(recording, volunteer_client.user, "grey", "Grey,")
    else:
        assert apply_spelling_change(
            plan_spelling_change(collection, "grey", "gray"), reviewer_client.user
        ).words
    assert [item["id"] for item in list_queue(reviewer_client)] == [edit.pk]

    assert "The edit is undone." in post_decision(reviewer_client, edit.pk, "decline")
    assert get_recording_text(recording) == ORIGINAL_TEXT
    assert (count_hits(reviewer_client, "grey OR gray"), count_hits(reviewer_client, "farm")) == (
        0,
        1,
    )
    assert list_queue(reviewer_client) == []


def test_api_reports_a_partial_decline(
    recording, volunteer_client, teammate_client, reviewer_client
):
    words = ["hippo", "toady"]
    edit = apply_edit(
        recording, volunteer_client.user, "farm today", " ".join(words), flagged=words
    )
    apply_edit(recording, teammate_client.user, "toady", "Tuesday")
    response = reviewer_client.post(f"/api/collections/tapes/review/{edit.pk}/decline/")
    assert [passage["text"] for passage in response.json()["skipped_passages"]] == ["Tuesday"]


def test_declining_skips_and_reports_a_word_that_another_user_edited(
    recording, volunteer_client, teammate_client, reviewer_client
):
    words = ["hippo", "toady"]
    edit = apply_edit(
        recording, volunteer_client.user, "farm today", " ".join(words), flagged=words
    )
    later_edit = apply_edit(recording, teammate_client.user, "toady", "Tuesday")
    assert [item["flagged_words"] for item in list_queue(reviewer_client)] == [["hippo"]]

    page = post_decision(reviewer_client, edit.pk, "decline")
    assert "partly undone" in page and "“Tuesday” (talk, 0:03)" in page
    assert get_recording_text(recording) == ORIGINAL_TEXT.replace("today", "Tuesday")

    # Undoing the later edit does not restore the declined word.
    post_undo(teammate_client, later_edit)
    assert get_recording_text(recording) == ORIGINAL_TEXT


def test_own_confirmation_does_not_block_own_undo(recording, volunteer_client):
    edit = apply_edit(recording, volunteer_client.user, "farm", "barn")
    apply_edit(recording, volunteer_client.user, "on the barn today", "on the barn today")
    assert post_undo(volunteer_client, edit)["skipped"] == 0
    assert (get_recording_text(recording), get_trusted_wordforms(recording)) == (
        ORIGINAL_TEXT,
        ["on", "the", "today"],
    )
    assert not recording.collection.entries.filter(wordform="barn")


def test_undoing_a_second_confirmation_requeues_the_word(
    recording, volunteer_client, teammate_client, reviewer_client
):
    edit = apply_edit(recording, volunteer_client.user, "farm", "barn", flagged=["barn"])
    confirmation = apply_edit(recording, teammate_client.user, "barn", "barn")
    apply_edit(recording, volunteer_client.user, "barn", "barn")
    post_undo(teammate_client, confirmation)
    assert [item["id"] for item in list_queue(reviewer_client)] == [edit.pk]


def test_bulk_undo_removes_the_users_words_and_speakers(
    recording, volunteer_client, teammate_client, reviewer_client
):
    apply_edit(recording, volunteer_client.user, "follow the text", "phollow thuh tekst")
    apply_edit(recording, teammate_client.user, "tekst", "text.")
    speaker_url = f"/api/segments/{list_segments(recording)[0].pk}/speaker/"
    volunteer_client.post(speaker_url, {"name": "Rude Name"}, "application/json")
    assert [
        speaker["name"] for speaker in teammate_client.get_transcript(recording)["speakers"]
    ] == ["Rude Name"]

    url = f"/api/collections/tapes/people/{volunteer_client.user.pk}/undo/"
    result = reviewer_client.post(url, {}, "application/json").json()
    assert get_recording_text(recording) == ORIGINAL_TEXT + "."
    assert [(passage["recording"], passage["text"]) for passage in result["skipped_passages"]] == [
        (recording.pk, "text.")
    ]
    assert teammate_client.get_transcript(recording)["speakers"] == []
    for url in ("/api/collections/tapes/speakers/", "/search/", "/c/tapes/tests/speakers/"):
        assert "Rude Name" not in reviewer_client.get(url).text


@pytest.mark.parametrize("span", [(3, 3.8), None])
def test_undo_during_a_restriction_persists_after_it_is_lifted(
    recording, volunteer_client, reviewer_client, span
):
    apply_edit(recording, volunteer_client.user, "farm", "hippo", flagged=["hippo"])
    dispute = apply_edit(recording, volunteer_client.user, "hippo", "rhino", rejected=True)
    dispute_edit(dispute)
    restriction = create_restriction(recording, span, "", None)
    restricted_text = get_recording_text(recording)
    page = reviewer_client.post(
        f"/c/tapes/people/{volunteer_client.user.pk}/undo/", follow=True
    ).text
    assert "1 change was undone. Restricted words are undone too" in page
    assert get_recording_text(recording) == restricted_text

    lift_restriction(restriction, None)
    assert (get_recording_text(recording), list_queue(reviewer_client)) == (ORIGINAL_TEXT, [])


def test_undoing_a_deletion_fits_the_word_between_moved_neighbors(
    recording, volunteer_client, teammate_client
):
    deletion = apply_edit(recording, volunteer_client.user, "farm", "", shift_seconds=0.3)
    apply_edit(recording, teammate_client.user, "today", "today", shift_seconds=0.3)
    assert find_word(recording, "the").end > 3.5
    post_undo(volunteer_client, deletion)
    assert get_recording_text(recording) == ORIGINAL_TEXT
    assert find_word(recording, "farm").end - find_word(recording, "farm").start > 0.4
    assert_times_ordered(recording)


def test_undoing_a_deletion_does_not_enclose_speech_added_since(
    recording, volunteer_client, teammate_client
):
    deletion = apply_edit(recording, volunteer_client.user, "farm today", "")
    addition = save_scripted_verdict(
        submit_test_edit(recording, teammate_client.user, "barn", start=3, end=3.8)
    )
    assert post_undo(volunteer_client, deletion)["skipped"] == 1
    assert get_recording_text(recording) == "on the barn follow the text"
    assert_times_ordered(recording)

    post_undo(teammate_client, addition)
    assert get_recording_text(recording) == ORIGINAL_TEXT


def test_speech_added_inside_an_empty_segment_splits_it(collection, volunteer_client):
    recording = create_recording(collection, Segment(2, 12))
    edit = save_scripted_verdict(
        submit_test_edit(recording, volunteer_client.user, "hello", start=5, end=6)
    )
    hello = find_word(recording, "hello")
    assert [(segment.start, segment.end, str(segment)) for segment in list_segments(recording)] == [
        (2, hello.start, ""),
        (hello.start, hello.end, "hello"),
        (hello.end, 12, ""),
    ]
    post_undo(volunteer_client, edit)
    assert [segment.to_record() for segment in list_segments(recording)] == [Segment(2, 12)]


def test_short_insertion_inside_a_segment_conflicts(recording, volunteer_client):
    edit = save_scripted_verdict(
        submit_test_edit(recording, volunteer_client.user, "so", start=1.0, end=1.2)
    )
    assert (edit.state, len(list_segments(recording))) == ("conflict", 2)


def test_approving_an_outdated_dispute_reports_the_conflict(
    recording, volunteer_client, teammate_client, reviewer_client
):
    dispute = apply_edit(recording, volunteer_client.user, "farm", "form", rejected=True)
    dispute_edit(dispute)
    apply_edit(recording, teammate_client.user, "farm", "barn")
    page = post_decision(reviewer_client, dispute.pk, "approve")
    assert "was not applied" in page and "being applied" not in page
    (open_edit,) = volunteer_client.get_transcript(recording)["edits"]
    assert (open_edit["state"], open_edit["current_text"]) == ("conflict", "barn")
    assert list_queue(reviewer_client) == []


@pytest.mark.parametrize(
    ("action", "origin", "check"),
    [("approve", Origin.IMPORTED, Check.ACCEPTED), ("decline", Origin.MACHINE, Check.UNCHECKED)],
)
def test_flagged_imported_text_is_reviewed(collection, reviewer_client, action, origin, check):
    recording = create_recording(
        collection,
        build_segment("good text", 1, origin=Origin.IMPORTED, check=Check.ACCEPTED),
        build_segment("bad text", 5, origin=Origin.IMPORTED, check=Check.FAILED),
    )
    (item,) = list_queue(reviewer_client)
    assert (item["is_imported"], item["flagged_words"]) == (True, ["bad", "text"])
    assert "This text was imported" in reviewer_client.get(QUEUE_URL).text
    assert not Edit.objects.exists()
    for url in ("/", "/c/tapes/"):
        assert "50% checked" in reviewer_client.get(url).text

    post_decision(reviewer_client, item["id"], action)
    assert (find_word(recording, "bad").origin, find_word(recording, "bad").check) == (
        origin,
        check,
    )
    assert list_queue(reviewer_client) == []

    reviewer_client.post(f"/r/{recording.pk}/history/2/undo/")
    assert list_queue(reviewer_client) == [item]
