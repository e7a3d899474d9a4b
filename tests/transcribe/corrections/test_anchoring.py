"""Anchoring and undo, tested on the change log."""

from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.factories import create_stored_recording
from tests.transcribe.transcripts import get_recording_text
from timedtext.records import Origin, Segment, Word
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.selectors.history import replay_change_log
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.anchoring import Conflict, find_anchor
from transcribe.corrections.services.revert import revert_change

LETTERS = "abcdef"
hypothesis_settings = settings(
    max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
boundaries = st.integers(0, len(LETTERS))
word_ranges = st.tuples(boundaries, boundaries).map(sorted)


def create_letter_recording(collection):
    words = tuple(Word(letter, index, index + 1) for index, letter in enumerate(LETTERS))
    return create_stored_recording(collection, [Segment(0, len(words), words)], aligner=False)


def replace_words(recording, start, stop, occurrences):
    with open_change_writer(recording.pk) as writer:
        segment = recording.segments.get()
        words = list(segment.words)
        words[start:stop] = [
            Word(occurrence, start, stop, origin=Origin.TYPED) for occurrence in occurrences
        ]
        writer.update_segment(segment, words, removed=not words)
        return writer.commit(Change.Kind.EDIT)


@hypothesis_settings
@given(changed_range=word_ranges, edit_range=word_ranges, word_count=st.integers(0, 3))
def test_edit_conflicts_exactly_when_its_words_or_gap_changed(
    collection, changed_range, edit_range, word_count
):
    recording = create_letter_recording(collection)
    word_ids = [None, *range(1, len(LETTERS) + 1), None]
    (change_start, change_stop), (edit_start, edit_stop) = changed_range, edit_range
    edit = Edit(
        recording=recording,
        segment=recording.segments.get(),
        base_revision=1,
        start=edit_start,
        end=edit_stop,
        word_ids=word_ids[edit_start + 1 : edit_stop + 1],
        left_id=word_ids[edit_start],
        right_id=word_ids[edit_stop + 1],
    )
    replace_words(recording, change_start, change_stop, "X" * word_count)

    # Words have odd positions, and gaps even ones.
    def get_positions(start, stop):
        return set(range(2 * start + 1, 2 * stop)) or {2 * start}

    has_change = change_start < change_stop or word_count > 0
    anchor = find_anchor(edit)
    assert isinstance(anchor, Conflict) == (
        has_change
        and bool(get_positions(change_start, change_stop) & get_positions(edit_start, edit_stop))
    )
    if not isinstance(anchor, Conflict):
        ((anchor_segment, word_range),) = anchor.parts
        occurrences = [word.occurrence for word in anchor_segment.words]
        assert (
            "".join(occurrences[word_range.start : word_range.stop])
            == LETTERS[edit_start:edit_stop]
        )
        assert set(occurrences[: word_range.start]) <= set(LETTERS[:edit_start] + "X")
        assert set(occurrences[word_range.stop :]) <= set(LETTERS[edit_stop:] + "X")


@hypothesis_settings
@given(steps=st.lists(st.tuples(word_ranges, st.integers(0, 2)), min_size=1, max_size=4))
def test_undoing_all_changes_restores_the_import_and_log_replays(collection, owner_client, steps):
    recording = create_letter_recording(collection)
    imported_record = recording.segments.get().to_record()
    changes = [
        replace_words(recording, change_start, change_stop, "X" * word_count)
        for (change_start, change_stop), word_count in steps
    ]
    assert (
        replay_change_log(recording)[recording.segments.get().pk].rows
        == recording.segments.get().rows
    )

    for change in reversed(changes):
        assert revert_change(change, owner_client.user).skipped_count == 0
    segment = recording.segments.get()
    assert (segment.to_record(), segment.removed) == (imported_record, False)
    assert replay_change_log(recording)[segment.pk].to_record() == imported_record


def test_undo_skips_words_changed_later(collection, owner_client):
    recording = create_letter_recording(collection)
    with open_change_writer(recording.pk) as writer:
        segment = recording.segments.get()
        words = [
            replace(word, id=0, occurrence="X") if word.id in (2, 5) else word
            for word in segment.words
        ]
        writer.update_segment(segment, words)
        change = writer.commit(Change.Kind.EDIT)
    replace_words(recording, 4, 5, ["later"])

    assert revert_change(change, owner_client.user).skipped_count == 1
    assert get_recording_text(recording) == "a b c d later f"
    with pytest.raises(ServiceError, match="already been undone"):
        revert_change(change, owner_client.user)


def test_undo_skips_words_confirmed_by_another_user(
    recording, volunteer_client, teammate_client, owner_client
):
    edit = volunteer_client.edit_text(recording, "doll", "dog")
    teammate_client.edit_text(recording, "a dog that", "a dog that")
    assert (
        revert_change(Edit.objects.get(pk=edit["id"]).change, owner_client.user).skipped_count == 1
    )
    assert "a dog that" in get_recording_text(recording)
