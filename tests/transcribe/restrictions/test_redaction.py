"""Restrictions together with alignment, the dictionary and spelling changes."""

from dataclasses import replace

import pytest

from audio.clips import encode_wav_clip
from audio.playback import PLAYBACK_SUFFIX, create_playback_copy
from audio.source import PlaybackAudio
from lexicon.dictionary import Entry
from tests.factories import DEMO_REFERENCE_PATH, create_stored_recording, run_pending_work
from tests.transcribe.corrections.scripted_edits import (
    apply_edit,
    assert_times_ordered,
    build_segment,
    create_recording,
    list_segments,
    store_playback_copy,
)
from tests.transcribe.transcripts import get_recording_text
from timedtext.formats.registry import read_transcript
from transcribe.core.storage import file_storage
from transcribe.dictionary.services import add_entry
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import enqueue_job
from transcribe.moderation.selectors.spelling import plan_spelling_change
from transcribe.moderation.services.spelling import apply_spelling_change
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction


def create_unaligned_recording(collection, tmp_path, has_word_times):
    """Store the demo audio's first 17 s with evenly spread word times, and queue its alignment."""
    clip_path, playback_name = tmp_path / "clip.wav", f"tests/{tmp_path.name}{PLAYBACK_SUFFIX}"
    clip_path.write_bytes(
        encode_wav_clip(PlaybackAudio(file_storage.get_local_path(store_playback_copy())), 0, 17)
    )
    file_storage.write_entry(
        playback_name, lambda path: create_playback_copy(clip_path, path, lambda _: None)
    )
    segments = [
        replace(segment, words=tuple(replace(word, timed=has_word_times) for word in segment.words))
        for segment in read_transcript(DEMO_REFERENCE_PATH).segments
        if segment.end < 17
    ]
    recording = create_stored_recording(collection, segments, playback=playback_name, duration=17)
    enqueue_job(Job.Kind.ALIGN, collection, recording=recording)
    return recording


@pytest.mark.parametrize("has_word_times", [False, True])
def test_restricting_before_alignment_keeps_the_word_order(collection, tmp_path, has_word_times):
    recording = create_unaligned_recording(collection, tmp_path, has_word_times)
    original_text = get_recording_text(recording)
    restriction = create_restriction(recording, (14.2, 15), "", None)
    # With no word times, any word of the sentence may lie in the span.
    assert ("Nobody" in get_recording_text(recording)) == has_word_times
    run_pending_work()
    lift_restriction(restriction, None)
    assert get_recording_text(recording) == original_text

    run_pending_work()
    assert get_recording_text(recording) == original_text
    segment = next(
        segment for segment in list_segments(recording) if str(segment).startswith("Nobody")
    )
    assert all(word.phones for word in segment.words)
    assert_times_ordered(recording)


def test_repeated_request_creates_one_restriction(collection, owner_client):
    recording = create_recording(collection, build_segment("my name is secret", 1))
    for path, body in (("restrictions", {"start": 4.1, "end": 4.2}), ("withdraw", {})):
        url = f"/api/recordings/{recording.pk}/{path}/"
        first, second = (owner_client.post(url, body, "application/json").json() for _ in range(2))
        assert first == second
    assert recording.restrictions.count() == recording.changes.count() - 1 == 2


def test_spelling_change_is_redacted_while_all_its_words_are_restricted(
    collection, reviewer_client
):
    recordings = [create_recording(collection, build_segment("a grey cat", 1)) for _ in range(2)]
    apply_spelling_change(plan_spelling_change(collection, "grey", "gray"), reviewer_client.user)

    def list_spellings():
        results = reviewer_client.get("/api/collections/tapes/spelling/").json()["results"]
        return [(item["old"], item["new"]) for item in results]

    first = create_restriction(recordings[0], (2, 2.8), "", None)
    assert list_spellings() == [("grey", "gray")]
    create_restriction(recordings[1], (2, 2.8), "", None)
    assert list_spellings() == [("[restricted]", "[restricted]")]
    lift_restriction(first, None)
    assert list_spellings() == [("grey", "gray")]


def test_entries_used_only_in_a_restricted_passage_are_redacted(
    collection, volunteer_client, reviewer_client
):
    segments = build_segment("Novak owns a dock", 1), build_segment("Smith owns a dock", 11)
    recording = create_recording(collection, *segments)
    for wordform in ("novak", "owns"):
        add_entry(collection, Entry(0, wordform, ("n", "oʊ"), ""), reviewer_client.user)
    for _ in segments:
        apply_edit(recording, volunteer_client.user, "dock", "dog")

    restriction = create_restriction(recording, (1, 5), "", None)
    assert {entry.wordform for entry in collection.entries.all()} == {"owns", "dog"}
    page = reviewer_client.get("/c/tapes/dictionary/").text
    assert "talk, 0:14" in page and "talk, 0:04" not in page
    lift_restriction(restriction, None)
    assert {entry.wordform for entry in collection.entries.all()} == {"novak", "owns", "dog"}
    assert collection.entries.get(wordform="dog").choices.count() == 2


def test_edit_that_extends_into_a_restriction_is_rejected(collection, volunteer_client):
    recording = create_recording(collection, build_segment("he is Novak", 1))
    create_restriction(recording, (3, 3.8), "", None)
    apply_edit(recording, volunteer_client.user, "is", "was Novak")
    (edit,) = volunteer_client.get_transcript(recording)["edits"]
    assert (edit["state"], edit["text"], get_recording_text(recording)) == (
        "rejected",
        "was Novak",
        "he is",
    )
    assert "“Novak” (0:02) lies in a restricted passage" in edit["reason"]
