from dataclasses import replace

import pytest

from tests.factories import create_demo_recording
from tests.transcribe.evaluation.factories import build_segment, create_recording_in_split
from timedtext.records import Check
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Split
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.evaluation.clips.reference_fixes import merge_words
from transcribe.evaluation.models import Version
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction


@pytest.fixture
def frozen_recording(evaluation_client, collection):
    segments = [build_segment(1, "one two three four"), build_segment(5, "five six seven eight")]
    recording = create_recording_in_split(collection, segments)
    evaluation_client.freeze_test_set()
    return recording


def get_latest_version():
    return Version.objects.latest("number")


def get_texts_by_key():
    return dict(get_latest_version().clips.values_list("key", "text"))


def update_words(recording, transform_word):
    with open_change_writer(recording.pk) as writer:
        for segment in recording.segments.all():
            writer.update_segment(segment, list(map(transform_word, segment.words)))
        writer.commit(Change.Kind.ALIGNMENT)


def update_word(recording, old_occurrence, **fields):
    update_words(
        recording,
        lambda word: replace(word, **fields) if word.occurrence == old_occurrence else word,
    )


def shift_words(recording, seconds):
    update_words(
        recording, lambda word: replace(word, start=word.start + seconds, end=word.end + seconds)
    )


def fix_first_clip(evaluation_client, text):
    clip = get_latest_version().clips.first()
    response = evaluation_client.post_json(f"{clip.test_set_id}/clips/{clip.pk}/fix/", text=text)
    assert response.status_code == 201


def test_stored_system_keeps_its_score_after_word_times_change(evaluation_client, frozen_recording):
    test_set_id = get_latest_version().test_set_id
    first_key, second_key = get_texts_by_key()
    table = f"id\ttext\n{first_key}\tone two three four\n{second_key}\tfive sticks seven eight\n"
    evaluation_client.submit_system(test_set_id, "Stored", table)
    original_spans = list(get_latest_version().clips.values_list("key", "start", "end"))
    shift_words(frozen_recording, 0.04)
    assert evaluation_client.freeze_test_set()["number"] == 2
    assert list(get_latest_version().clips.values_list("key", "start", "end")) == original_spans
    for number in (1, 2):
        [row] = evaluation_client.get_leaderboard(test_set_id, version=number)["standings"]
        assert (row["strict"]["words"]["rate"], row["missing"]) == (1 / 8, 0)


def test_newly_checked_speech_becomes_a_separate_clip(evaluation_client, collection):
    words = (
        build_segment(1, "one two three four").words + build_segment(3.5, "five six seven").words
    )
    recording = create_recording_in_split(
        collection, [replace(build_segment(1, "one"), end=5, words=words)]
    )
    update_word(recording, "six", phones=())
    evaluation_client.freeze_test_set()
    [first_key] = get_texts_by_key()
    update_word(recording, "six", phones=words[5].phones)
    evaluation_client.freeze_test_set()
    assert list(get_texts_by_key().values()) == ["one two three four", "five six seven"]
    assert get_texts_by_key()[first_key] == "one two three four"


def test_reference_fixes_merge_with_later_transcript_edits(evaluation_client, frozen_recording):
    fix_first_clip(evaluation_client, "one too three four")
    fix_first_clip(evaluation_client, "oh one too three four")
    shift_words(frozen_recording, 0.04)
    for old_occurrence, new_occurrence in (("four", "for"), ("for", "fore")):
        update_word(frozen_recording, old_occurrence, occurrence=new_occurrence)
        evaluation_client.freeze_test_set()
        clip = get_latest_version().clips.first()
        assert (clip.text, clip.words) == (f"oh one too three {new_occurrence}", 5)


def test_flagged_word_removes_a_clip_unless_its_reference_was_fixed(
    evaluation_client, frozen_recording
):
    fix_first_clip(evaluation_client, "one too three four")
    original_texts = get_texts_by_key()
    update_words(frozen_recording, lambda word: replace(word, check=Check.FLAGGED))
    assert evaluation_client.freeze_test_set()["left_out"] == {"broken": 1}
    assert list(get_texts_by_key().values()) == ["one too three four"]
    update_words(frozen_recording, lambda word: replace(word, check=Check.ACCEPTED))
    shift_words(frozen_recording, 0.04)
    evaluation_client.freeze_test_set()
    assert get_texts_by_key() == original_texts


def test_clip_restricted_during_a_freeze_returns_with_its_fix(evaluation_client, collection):
    recording = create_demo_recording(collection, manual=True)
    recording.stretches.update(split=Split.TEST)
    evaluation_client.freeze_test_set()
    fix_first_clip(evaluation_client, "a fixed reference")
    original_texts, clip = get_texts_by_key(), get_latest_version().clips.first()
    restriction = create_restriction(recording, (clip.start + 1, clip.start + 1.1), "", None)
    evaluation_client.freeze_test_set()
    assert get_texts_by_key().items() < original_texts.items()
    assert clip.key not in get_texts_by_key()
    lift_restriction(restriction, None)
    evaluation_client.freeze_test_set()
    assert get_texts_by_key() == original_texts


@pytest.mark.parametrize(
    ("fixed", "current", "expected"),
    [
        ("a X c d", "a b Y d", "a X Y d"),
        ("a X c d", "a Y c d", "a X c d"),
        ("a c d", "a b c d e", "a c d e"),
        ("a b X c d", "a b X c d", "a b X c d"),
        ("", "a b c d", ""),
    ],
)
def test_merge_words(fixed, current, expected):
    assert merge_words(list("abcd"), fixed.split(), current.split()) == expected.split()
