"""Splits, joins and reassignments, alone and together with edits, undos and restrictions."""

import uuid

import pytest

from tests.factories import create_test_collection, create_user
from tests.transcribe.corrections.scripted_edits import (
    apply_edit,
    build_segment,
    create_recording,
    find_words,
    list_segments,
    save_scripted_verdict,
    submit_replacement,
    submit_test_edit,
    submit_test_operation,
)
from timedtext.records import Check, Segment
from transcribe.accounts.models import Role
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Patch
from transcribe.corpus.selectors.history import iter_word_history
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.review_queue import get_flagged_rows, get_review_queue
from transcribe.corrections.services.review import approve_edit, decline_edit
from transcribe.moderation.selectors.history import build_edit_excerpts
from transcribe.moderation.services.history import undo_single_change
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction


class TranscriptFixture:
    def __init__(self, *segments):
        self.collection = create_test_collection()
        self.recording = create_recording(self.collection, *segments)
        self.first, self.second = (
            create_user(name, self.collection, Role.VOLUNTEER) for name in ("first", "second")
        )

    def list_texts(self):
        return [str(segment) for segment in list_segments(self.recording)]

    def list_records(self):
        return [segment.to_record() for segment in list_segments(self.recording)]

    def submit_operation(self, kind, text, **fields):
        segments, words = find_words(self.recording, text)
        return submit_test_operation(self.recording, self.second, kind, segments, words, **fields)

    def replace_text(self, old_text, text, **options):
        return apply_edit(self.recording, self.first, old_text, text, **options)

    def undo_change(self, item):
        return undo_single_change(item.change, self.second)


@pytest.fixture
def transcript():
    return TranscriptFixture(
        build_segment("one two three four", 1), build_segment("five six seven", 6)
    )


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("split", "three", ["one two", "three four", "five six seven"]),
        ("join", "four five", ["one two three four five six seven"]),
        ("assign", "two three", ["one", "two three", "four", "five six seven"]),
        ("assign", "four five", ["one two three", "four", "five", "six seven"]),
    ],
)
def test_operation_is_one_change_that_undo_reverses(transcript, kind, text, expected):
    original = transcript.list_records()
    operation = transcript.submit_operation(kind, text, speaker="Guest")
    assert transcript.list_texts() == expected
    if kind == "assign":
        assigned = [item for item in list_segments(transcript.recording) if item.speaker]
        assert " ".join(map(str, assigned)) == text
    transcript.undo_change(operation)
    assert transcript.list_records() == original
    assert transcript.recording.changes.count() == 3


@pytest.mark.parametrize(("kind", "text"), [("split", "five"), ("join", "one two")])
def test_operation_that_changes_nothing_logs_nothing(transcript, kind, text):
    assert transcript.submit_operation(kind, text).state == "unchanged"
    assert transcript.recording.changes.count() == 1


def test_repeated_request_does_not_redo_an_undone_split(transcript):
    key = uuid.uuid4()
    transcript.undo_change(transcript.submit_operation("split", "three", key=key))
    transcript.submit_operation("split", "three", key=key)
    assert len(transcript.list_texts()) == 2


@pytest.mark.parametrize(
    ("old_text", "kind", "text", "expected"),
    [
        ("four", "split", "three", ["one two", "three ten nine", "five six seven"]),
        ("two three", "split", "three", ["one ten", "nine four", "five six seven"]),
        ("six", "join", "four five", ["one two three four five ten nine seven"]),
    ],
)
@pytest.mark.parametrize("is_edit_first", [True, False])
def test_concurrent_edit_and_operation_merge(
    transcript, old_text, kind, text, expected, is_edit_first
):
    segments, words = find_words(transcript.recording, text)
    edit = submit_replacement(transcript.recording, transcript.first, old_text, "ten nine")
    if is_edit_first:
        save_scripted_verdict(edit)
    submit_test_operation(
        transcript.recording, transcript.second, kind, segments, words, base_revision=1
    )
    if not is_edit_first:
        save_scripted_verdict(edit)
    assert transcript.list_texts() == expected


def test_insertion_follows_its_gap_into_the_new_segment(transcript):
    (segment,), (left, right) = find_words(transcript.recording, "three four")
    gap = {"segment": segment.pk, "left_id": left.id, "right_id": right.id}
    edit = submit_test_edit(transcript.recording, transcript.first, "and", **gap)
    transcript.submit_operation("split", "two")
    save_scripted_verdict(edit)
    assert transcript.list_texts()[:2] == ["one", "two three and four"]


def test_edit_of_moved_words_conflicts_with_a_later_edit_of_them(transcript):
    stale_edit = submit_replacement(transcript.recording, transcript.second, "four", "door")
    transcript.submit_operation("split", "three")
    transcript.replace_text("four", "more")
    stale_edit = save_scripted_verdict(stale_edit)
    assert (stale_edit.state, stale_edit.current_text) == (Edit.State.CONFLICT, "more")


def test_undo_of_an_edit_finds_its_words_after_a_split_and_a_join(transcript):
    edit = transcript.replace_text("four", "door")
    transcript.submit_operation("split", "three")
    transcript.submit_operation("join", "door five")
    (segment,), (word,) = find_words(transcript.recording, "door")
    assert [item.old_text for item in iter_word_history(segment, word.id)] == ["four", ""]
    assert transcript.undo_change(edit).skipped_count == 0
    assert transcript.list_texts() == ["one two", "three four five six seven"]


def test_undo_of_a_join_keeps_later_edits(transcript):
    operation = transcript.submit_operation("join", "four five")
    transcript.replace_text("four five", "door hive")
    transcript.undo_change(operation)
    assert transcript.list_texts() == ["one two three door", "hive six seven"]


def test_undo_does_not_discard_a_later_speaker(transcript):
    split = transcript.submit_operation("split", "three")
    assignment = transcript.submit_operation("assign", "three four", speaker="Guest")
    with pytest.raises(ServiceError, match="Undo that first"):
        transcript.undo_change(split)
    transcript.undo_change(assignment)
    transcript.undo_change(split)
    assert len(transcript.list_texts()) == 2


def test_join_refuses_to_skip_a_sentence_or_a_restricted_passage(transcript):
    transcript.submit_operation("split", "four")
    first, _middle, last = list_segments(transcript.recording)
    with pytest.raises(ServiceError, match="Another sentence lies between"):
        submit_test_operation(transcript.recording, transcript.second, "join", [first, last])
    create_restriction(transcript.recording, (4.1, 4.5), "", None)
    with pytest.raises(ServiceError, match="restricted passage lies between"):
        transcript.submit_operation("join", "three five")


def test_join_does_not_give_one_speakers_words_to_another(transcript):
    transcript.submit_operation("assign", "one two three four", speaker="Host")
    transcript.submit_operation("assign", "five six seven", speaker="Guest")
    with pytest.raises(ServiceError, match="different speakers"):
        transcript.submit_operation("join", "four five")


def test_restricted_words_return_to_the_right_part_of_a_split(transcript):
    restriction = create_restriction(transcript.recording, (4.1, 4.5), "", None)
    transcript.submit_operation("split", "two")
    assert "four" not in str(list(Patch.objects.values_list("old", "new")))
    lift_restriction(restriction, None)
    assert transcript.list_texts() == ["one", "two three four", "five six seven"]


def test_flagged_words_stay_one_review_item_after_a_split(transcript):
    edit = transcript.replace_text("two three", "ten nine", flagged=["ten", "nine"])
    transcript.submit_operation("split", "nine")
    (item,) = get_review_queue(transcript.collection)
    assert [row.occurrence for row in get_flagged_rows(item)] == ["ten", "nine"]
    approve_edit(edit, transcript.second)
    assert {word.check for word in find_words(transcript.recording, "ten nine")[1]} == {
        Check.ACCEPTED
    }
    assert not get_review_queue(transcript.collection)


def test_edit_across_sentences_is_one_change_and_one_review_item(transcript):
    original = transcript.list_records()
    edit = transcript.replace_text("four five", "door, hive", flagged=["door,", "hive"])
    assert transcript.list_texts() == ["one two three door,", "hive six seven"]
    (excerpt,) = build_edit_excerpts(get_review_queue(transcript.collection))
    assert excerpt.new_text == "one two three door, hive six seven"
    decline_edit(edit, transcript.second)
    assert transcript.list_records() == original


def test_edit_across_sentences_conflicts_with_words_added_between_them(transcript):
    edit = submit_replacement(transcript.recording, transcript.second, "four five", "door hive")
    (segment,), (word,) = find_words(transcript.recording, "four")
    fields = {"segment": segment.pk, "left_id": word.id}
    save_scripted_verdict(
        submit_test_edit(transcript.recording, transcript.first, "and", **fields), shift_seconds=0.1
    )
    assert save_scripted_verdict(edit).state == Edit.State.CONFLICT


def test_edit_across_sentences_must_name_consecutive_words(transcript):
    first, second = list_segments(transcript.recording)
    word_ids = [first.words[-2].id, second.words[0].id]
    fields = {"segment": first.pk, "next_segments": [second.pk], "word_ids": word_ids}
    with pytest.raises(ServiceError, match="side by side"):
        submit_test_edit(transcript.recording, transcript.first, "ten", **fields)


def test_text_for_a_long_empty_segment_is_split_into_sentences():
    transcript = TranscriptFixture(Segment(1, 15, ()))
    original, (segment,) = transcript.list_records(), list_segments(transcript.recording)
    edit = submit_test_edit(
        transcript.recording, transcript.first, "One two. Three four.", segment=segment.pk
    )
    # Typed before the first edit had its verdict.
    follower = submit_test_edit(
        transcript.recording,
        transcript.first,
        "One two. Three more.",
        segment=segment.pk,
        builds_on=edit.key,
    )
    edit = save_scripted_verdict(edit)
    assert transcript.list_texts() == ["One two.", "Three four."]
    follower = save_scripted_verdict(follower)
    assert transcript.list_texts() == ["One two.", "Three more."]
    transcript.undo_change(follower)
    transcript.undo_change(edit)
    assert transcript.list_records() == original
