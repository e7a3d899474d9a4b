import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Q

from tests.factories import create_stored_recording
from tests.speakers import apply_detected_turns, build_turns, list_labeled_texts
from timedtext.formats.rttm import render_rttm
from timedtext.records import Segment
from transcribe.corpus.models.change import Change
from transcribe.corpus.selectors.history import is_consistent_with_log
from transcribe.corpus.selectors.overlaps import get_overlaps
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker, set_segment_speaker
from transcribe.corrections.services.structure import join_segments
from transcribe.corrections.services.undo import undo_changes

TURNS = (0, 1.5, "x"), (1.5, 3, "y"), (4, 5.5, "x"), (6, 7.5, "y")
ONE_TURN = (0, 8, "x")


def list_names(recording):
    return [name for name, _ in list_labeled_texts(recording)]


def name_label(client, recording, label, name):
    url = f"/api/recordings/{recording.pk}/speakers/{recording.labels.get(name=label).pk}/"
    return client.post(url, {"name": name}, "application/json")


def post_rttm(client, recording, text):
    upload = SimpleUploadedFile("talk.rttm", text.encode())
    return client.post(f"/api/recordings/{recording.pk}/rttm/", {"file": upload})


def test_detection_splits_at_speaker_changes_and_keeps_the_words(dialogue):
    words = [word for segment in dialogue.segments.order_by("start") for word in segment.words]
    apply_detected_turns(dialogue, *TURNS)
    assert list_labeled_texts(dialogue) == [
        ("Speaker 1", "how are you"),
        ("Speaker 2", "fine thank you"),
        ("Speaker 1", "that is good"),
        ("Speaker 2", "yes it is"),
    ]
    assert [word for each in dialogue.segments.order_by("start") for word in each.words] == words
    dialogue.refresh_from_db()
    assert is_consistent_with_log(dialogue)

    apply_detected_turns(dialogue, *TURNS)
    assert dialogue.changes.count() == 2
    apply_detected_turns(dialogue, ONE_TURN)
    assert len(set(list_names(dialogue))) == 1


def test_detection_keeps_a_transcripts_label_and_does_not_reuse_it(collection):
    recording = create_stored_recording(collection, [Segment(3, 9)], aligner=False)
    with open_change_writer(recording.pk) as writer:
        writer.add_segment(0, 2, (), get_or_create_speaker(recording, "Speaker 1").pk)
        writer.commit(Change.Kind.IMPORT)
    apply_detected_turns(recording, (0, 1, "x"), (1, 9, "y"))
    assert list_names(recording) == ["Speaker 1", "Speaker 2"]


@pytest.mark.parametrize("name", ["Anna", "Speaker 2", ""])
def test_detection_keeps_the_speaker_that_a_person_chose(dialogue, volunteer_client, name):
    apply_detected_turns(dialogue, *TURNS)
    set_segment_speaker(dialogue, Q(start=4), name, volunteer_client.user)
    apply_detected_turns(dialogue, *TURNS)
    assert list_names(dialogue) == ["Speaker 1", "Speaker 2", name, "Speaker 2"]


def test_naming_covers_all_turns_and_its_undo_frees_the_label(dialogue, volunteer_client):
    apply_detected_turns(dialogue, *TURNS)
    assert name_label(volunteer_client, dialogue, "Speaker 2", "Anna").status_code == 200
    apply_detected_turns(dialogue, *TURNS[:3], (6, 7.5, "x"))
    assert list_names(dialogue) == ["Speaker 1", "Anna", "Speaker 1", "Anna"]
    assert name_label(volunteer_client, dialogue, "Speaker 2", "Eva").status_code == 400

    undo_changes(dialogue.changes.filter(kind=Change.Kind.SPEAKER), volunteer_client.user)
    apply_detected_turns(dialogue, *TURNS[:3], (6, 7.5, "x"))
    assert list_names(dialogue) == ["Speaker 1", "Speaker 2", "Speaker 1", "Speaker 1"]


def test_name_of_another_label_merges_the_two(dialogue, volunteer_client):
    apply_detected_turns(dialogue, *TURNS)
    name_label(volunteer_client, dialogue, "Speaker 2", "Speaker 1")
    [speaker] = volunteer_client.get(f"/api/recordings/{dialogue.pk}/speakers/").json()["results"]
    assert (speaker["name"], speaker["segment_count"], speaker["seconds"]) == ("Speaker 1", 4, 6)


def test_detection_does_not_split_what_a_person_joined(dialogue, volunteer_client):
    with open_change_writer(dialogue.pk) as writer:
        kind = join_segments(writer, list(dialogue.segments.order_by("start")[1:]))
        writer.commit(kind, volunteer_client.user)
    apply_detected_turns(dialogue, *TURNS)
    name, text = list_labeled_texts(dialogue)[-1]
    assert name.startswith("Speaker")
    assert text == "that is good yes it is"


def test_detection_does_not_split_an_empty_segment_that_is_being_typed(
    collection, volunteer_client
):
    recording = create_stored_recording(collection, [Segment(0, 6), Segment(10, 16)], aligner=False)
    draft_fields = {"key": uuid.uuid4(), "version": 1, "editor_state": "{}"}
    recording.drafts.create(author=volunteer_client.user, time_ranges=[[0, 6]], **draft_fields)
    apply_detected_turns(recording, (0, 4, "x"), (4, 6, "y"), (10, 13, "x"), (13, 16, "y"))
    assert list_names(recording) == ["Speaker 1", "Speaker 1", "Speaker 2"]


def test_overlaps_are_replaced_by_each_detection(dialogue):
    apply_detected_turns(dialogue, (0, 2, "x"), (1, 3, "y"))
    assert get_overlaps(dialogue.pk, 0, 10) == [(1, 2)]
    apply_detected_turns(dialogue, ONE_TURN)
    assert get_overlaps(dialogue.pk, 0, 10) == []


def test_rttm_replaces_detected_labels_and_yields_to_a_person(dialogue, reviewer_client):
    apply_detected_turns(dialogue, ONE_TURN)
    set_segment_speaker(dialogue, Q(start=6), "Eva", reviewer_client.user)
    turns = build_turns((0, 1.5, "Anna"), (1.5, 8, "SPEAKER_07"))
    text = render_rttm(build_turns(ONE_TURN), "other") + render_rttm(turns, "talk")
    assert post_rttm(reviewer_client, dialogue, text).status_code == 200
    apply_detected_turns(dialogue, ONE_TURN)
    assert list_names(dialogue) == ["Anna", "SPEAKER_07", "SPEAKER_07", "Eva"]

    post_rttm(reviewer_client, dialogue, render_rttm(build_turns((0, 8, "Petr")), "any"))
    assert list_names(dialogue) == ["Petr", "Petr", "Petr", "Eva"]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("SPEAKER a 1 0 1 <NA> <NA> x\nSPEAKER b 1 0 1 <NA> <NA> x", "several recordings"),
        ("SPEAKER talk 1 900 1 <NA> <NA> x", "after this recording ends"),
        ("SPEAKER talk 1 zero 1 <NA> <NA> x", "Line 1"),
    ],
)
def test_unsuitable_rttm_changes_nothing(dialogue, reviewer_client, text, expected_message):
    response = post_rttm(reviewer_client, dialogue, text)
    assert response.status_code == 400
    assert expected_message in response.text
    assert dialogue.changes.count() == 1
