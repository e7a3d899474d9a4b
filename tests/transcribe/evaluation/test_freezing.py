import pytest

from tests.transcribe.evaluation.factories import build_segment, create_recording_in_split
from timedtext.records import Check, Origin, Segment
from transcribe.corpus.models.recording import Split
from transcribe.evaluation.models import Clip
from transcribe.training.selectors.manual_spans import iter_manual_spans


def test_only_trusted_phrases_within_the_duration_limits_become_clips(
    evaluation_client, collection
):
    long_words = build_segment(31, "word " * 24).words + build_segment(43.5, "more " * 24).words
    create_recording_in_split(
        collection,
        [
            build_segment(1, "one two three four", origin=Origin.CONFIRMED),
            build_segment(5, "short"),
            build_segment(8, "a flagged line here", check=Check.FLAGGED),
            build_segment(12, "only a machine draft", origin=Origin.MACHINE, check=Check.UNCHECKED),
            Segment(31, 55.5, long_words),
        ],
    )
    version = evaluation_client.freeze_test_set()
    assert version["left_out"] == {"short": 1, "broken": 1}
    assert [clip.words for clip in Clip.objects.order_by("position")] == [4, 24, 24]
    assert evaluation_client.get_leaderboard(version["id"])["confirmed_share"] == 4 / 52


def test_frozen_version_ignores_later_changes(evaluation_client, collection):
    recording = create_recording_in_split(collection, [build_segment(1, "one two three four")])
    test_set_id = evaluation_client.freeze_test_set()["id"]
    recording.segments.update(removed=True)
    references = evaluation_client.download_file(f"{test_set_id}/export/").decode()
    assert "one two three four" in references


def test_training_split_is_not_frozen(evaluation_client, collection):
    create_recording_in_split(collection, [build_segment(1, "one two three four")], Split.TRAIN)
    assert "reserve a speaker" in evaluation_client.freeze_test_set()["detail"]


@pytest.fixture
def speaker_anna(collection):
    recording = create_recording_in_split(
        collection, [build_segment(start, "one two three four") for start in (1, 5, 9)], Split.TRAIN
    )
    speaker = collection.speakers.create(name="Anna")
    recording.segments.filter(start__lt=8).update(speaker=speaker)
    return speaker


def test_reserved_speaker_is_excluded_from_training(evaluation_client, collection, speaker_anna):
    evaluation_client.post_json(f"speakers/{speaker_anna.pk}/reserve/")
    splits = [span.split for span in iter_manual_spans(collection)]
    assert splits == [Split.TEST, Split.TEST, Split.TRAIN]
    version = evaluation_client.freeze_test_set()
    assert evaluation_client.get_leaderboard(version["id"])["speakers"] == {"Anna": False}
    response = evaluation_client.post_json(f"speakers/{speaker_anna.pk}/release/")
    assert "stays reserved" in response.json()["detail"]


def test_trained_speech_is_excluded_and_its_speaker_is_marked(
    evaluation_client, collection, speaker_anna
):
    provenance = {"train": [[collection.recordings.get().pk, 1, 3]]}
    collection.aligners.create(number=1, folder="none", seen=provenance)
    evaluation_client.post_json(f"speakers/{speaker_anna.pk}/reserve/")
    version = evaluation_client.freeze_test_set()
    assert version["left_out"] == {"trained": 1}
    assert evaluation_client.get_leaderboard(version["id"])["speakers"] == {"Anna": True}

    provenance = {"train": [[collection.recordings.get().pk, 1, 7]]}
    collection.aligners.create(number=2, folder="none", seen=provenance)
    assert "cannot be scored" in evaluation_client.get_leaderboard(version["id"])["detail"]


def test_machine_draft_is_scored_without_later_corrections(
    evaluation_client, recording, reviewer_client
):
    recording.stretches.update(split=Split.TEST)
    segment = next(
        segment for segment in recording.segments.all() if "doll" in segment.to_record().text
    )
    draft = segment.to_record().text
    edit = reviewer_client.edit_text(recording, draft, draft.replace("doll", "dog"))
    assert edit["state"] == "accepted"
    test_set_id = evaluation_client.freeze_test_set()["id"]
    submission_id = evaluation_client.post_json(f"{test_set_id}/draft/").json()["id"]
    [line] = evaluation_client.get_json(f"{test_set_id}/systems/{submission_id}/")["results"]
    assert [column for column in line["diff"] if column[0] != "C"] == [["S", "dog", "doll"]]
    leaderboard = evaluation_client.get_leaderboard(test_set_id)
    assert leaderboard["words_changed_a_minute"] == pytest.approx(60 / leaderboard["seconds"])
