import shutil
from dataclasses import replace
from itertools import product

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Q
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.factories import DEMO_AUDIO_PATH, DEMO_REFERENCE_PATH, run_pending_work
from tests.transcribe.corpus.factories import build_segment, create_recording_with_segments
from tests.transcribe.transcripts import find_word, get_recording_text, get_trusted_wordforms
from timedtext.records import Annotation, Origin, Transcript
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.history import replay_change_log
from transcribe.corpus.services.speakers import set_segment_speaker
from transcribe.exchange.selectors import build_transcript
from transcribe.imports.overlay import compute_overlay
from transcribe.imports.services.text_replacement import replace_automatic_words


def list_speakers_and_texts(recording):
    return [(segment.speaker, segment.text) for segment in build_transcript(recording).segments]


def import_segments(recording, *segments):
    return str(replace_automatic_words(recording, Transcript(segments), None))


def test_automatic_words_around_a_manual_word_are_replaced_in_one_change(collection):
    recording = create_recording_with_segments(
        collection, build_segment(0, "a clog and a *dog that barked"), build_segment(5, "Bye")
    )
    manual_word, unchanged_word = find_word(recording, "dog"), find_word(recording, "barked")
    summary = import_segments(
        recording,
        build_segment(0, "a clock and a doll that barked"),
        build_segment(5, "Good night"),
    )
    assert list_speakers_and_texts(recording) == [
        ("", "a clock and a dog that barked"),
        ("", "Good night"),
    ]
    assert (find_word(recording, "dog"), find_word(recording, "barked").id) == (
        manual_word,
        unchanged_word.id,
    )
    assert summary == (
        "Automatic words replaced: 7. New words: 8. Manual words kept: 1. "
        "The file differs from the manual words at 0:02."
    )
    assert Recording.objects.get().revision == recording.revision + 1
    assert {pk: segment.rows for pk, segment in replay_change_log(recording).items()} == dict(
        recording.segments.values_list("pk", "rows")
    )


@pytest.mark.parametrize("shift", [-0.55, -0.3, 0, 0.3, 0.55])
@pytest.mark.parametrize("current_text", ["it *was *very very cold", "it was very *very *cold"])
def test_no_word_is_duplicated_at_a_boundary_when_times_differ(collection, current_text, shift):
    recording = create_recording_with_segments(collection, build_segment(1, current_text))
    import_segments(recording, build_segment(1 + shift, "it was very very cold"))
    assert get_recording_text(recording) == "it was very very cold"


def test_overlapping_speaker_is_not_matched_to_the_manual_segment(collection):
    recording = create_recording_with_segments(
        collection, build_segment(0, "we want home", "Ann"), build_segment(0.5, "*yes", "Ben")
    )
    import_segments(recording, build_segment(0, "we went home", "S1"))
    assert list_speakers_and_texts(recording) == [("S1", "we went home"), ("Ben", "yes")]
    import_segments(
        recording, build_segment(0, "we went home", "S1"), build_segment(0.5, "yes", "S2")
    )
    assert list_speakers_and_texts(recording) == [("S1", "we went home"), ("Ben", "yes")]


def test_manually_assigned_speaker_is_retained(collection, owner_client):
    recording = create_recording_with_segments(collection, build_segment(0, "hello"))
    set_segment_speaker(recording, Q(), "Ann", owner_client.user)
    import_segments(recording, build_segment(0, "hullo", "SPEAKER_00"))
    assert list_speakers_and_texts(recording) == [("Ann", "hullo")]


def test_words_outside_the_new_time_range_are_retained(collection):
    recording = create_recording_with_segments(
        collection,
        build_segment(0, "one"),
        build_segment(3, "invented"),
        build_segment(60, "later"),
    )
    summary = import_segments(recording, build_segment(0, "won"), build_segment(6, "two"))
    assert get_recording_text(recording) == "won two later"
    assert "outside the file's times: 1" in summary


def test_manually_deleted_words_are_not_restored():
    result = compute_overlay(
        [build_segment(0, "one")], [build_segment(0, "one thanks")], [Annotation(0.5, 1, "")]
    )
    assert [segment.text for segment in result.added_segments] == ["one"]


TOKEN_LISTS = st.lists(
    st.lists(st.sampled_from(["a", "b", "*a", "*c"]), min_size=1, max_size=4), max_size=4
)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(TOKEN_LISTS, TOKEN_LISTS.filter(bool), st.floats(0, 2), st.sampled_from([0.2, 0.5]))
def test_manual_words_are_retained_and_no_new_word_overlaps_them(
    old_token_lists, new_token_lists, shift, word_seconds
):
    current_segments = [
        build_segment(2 * index, " ".join(words)) for index, words in enumerate(old_token_lists)
    ]
    current_segments = [
        replace(segment, words=tuple(replace(word, id=1) for word in segment.words))
        for segment in current_segments
    ]
    new_segments = [
        build_segment(2 * index + shift, " ".join(words), word_seconds=word_seconds)
        for index, words in enumerate(new_token_lists)
    ]
    result = compute_overlay(current_segments, new_segments, [])
    merged_words = [word for words in result.retained_words for word in words or ()]
    manual_words = [word for segment in current_segments for word in segment.words if word.manual]
    assert [word for word in merged_words if word.manual and word.id] == manual_words
    new_words = [word for word in merged_words if not word.id]
    new_words += [word for segment in result.added_segments for word in segment.words]
    for word, manual_word in product(new_words, manual_words):
        assert min(word.end, manual_word.end) - max(word.start, manual_word.start) < 0.002


def test_reimport_with_a_new_transcript_retains_an_edit(
    doslova_cli, recording, volunteer_client, tmp_path
):
    volunteer_client.edit_text(recording, "the {real} room", "reel")
    edited_word = find_word(recording, "reel")
    shutil.copy(DEMO_AUDIO_PATH, tmp_path / "again.opus")
    (tmp_path / "again.vtt").write_text(
        DEMO_REFERENCE_PATH.read_text().replace("reel room", "real room")
    )

    result = doslova_cli("import", tmp_path, "--collection", "Tapes", "--manual")
    assert (result.exit_code, Recording.objects.count()) == (0, 1)
    assert "Manual words kept: 1. The file differs from the manual words at 0:02." in result.stdout
    assert get_recording_text(recording).startswith("Good evening, and welcome to the reel room. ")
    assert find_word(recording, "reel") == edited_word
    assert find_word(recording, "dog").origin == Origin.IMPORTED
    assert "voices" in get_trusted_wordforms(recording)
    assert recording.changes.latest("revision").kind == Change.Kind.IMPORT

    revision = Recording.objects.get().revision
    repeated_result = doslova_cli("import", tmp_path, "--collection", "Tapes", "--manual")
    assert "This transcript was imported already." in repeated_result.stdout
    assert Recording.objects.get().revision == revision


def test_transcript_upload_form_accepts_an_encoding(recording, owner_client):
    def upload_transcript(content, **fields):
        data = {"file": SimpleUploadedFile("part.srt", content.encode("cp437")), **fields}
        return owner_client.post(f"/r/{recording.pk}/import/", data, follow=True).text

    upload_transcript("00:10:00,000 --> 00:10:01,000\nLate.")
    run_pending_work()
    assert "but the audio ends at 2:30" in owner_client.get(f"/r/{recording.pk}/export/").text
    cue = "1\n00:00:13,400 --> 00:00:16,200\nNobody knew whose voicés they held.\n"
    page = upload_transcript(cue, encoding="cp437")
    assert "part.srt: Format: SRT. Segments: 1." in page and "Read as cp437." in page
    assert "First lines: Nobody knew whose voicés they held." in page
    run_pending_work()
    assert "Nobody knew whose voicés they held. There" in get_recording_text(recording)
    assert "New words: 6." in owner_client.get(f"/r/{recording.pk}/export/").text
