import shutil

import pytest

from audio.clips import encode_wav_clip
from audio.source import open_audio
from tests.factories import (
    DEMO_AUDIO_PATH,
    DEMO_DRAFT_PATH,
    DEMO_REFERENCE_PATH,
    install_bootstrap_model,
)
from tests.transcribe.transcripts import find_word, get_recording_text, get_trusted_wordforms
from timedtext.records import Check, Origin
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording

NEW_COLLECTION_OPTIONS = ("--collection", "Tapes", "--language", "en")
SHORT_AUDIO_TEXT = "Nobody knew whose voices they held.\nThere are 312 reels in all.\n"


@pytest.fixture(autouse=True)
def bootstrap_model():
    install_bootstrap_model("en")


@pytest.fixture
def short_audio_path(tmp_path):
    """Two sentences of the demo recording."""
    with open_audio(DEMO_AUDIO_PATH) as audio:
        (tmp_path / "short.wav").write_bytes(encode_wav_clip(audio, 13.3, 20))
    return tmp_path / "short.wav"


def test_directory_with_manual_transcript_is_aligned_and_verified(doslova_cli, tmp_path):
    shutil.copy(DEMO_AUDIO_PATH, tmp_path / "Talk.opus")
    transcript_text = DEMO_REFERENCE_PATH.read_text().replace(
        "Old tape is a fragile thing.", "Bring me seven bananas."
    )
    (tmp_path / "talk.VTT").write_text(transcript_text)
    (tmp_path / "notes.md").write_text("not a recording")

    result = doslova_cli("import", tmp_path, *NEW_COLLECTION_OPTIONS, "--manual")
    assert result.exit_code == 0, result.output
    recording = Recording.objects.get()
    assert (
        file_storage.get_local_path(recording.original).read_bytes() == DEMO_AUDIO_PATH.read_bytes()
    )
    word = find_word(recording, "voices")
    assert (word.origin, word.check) == (Origin.IMPORTED, Check.ACCEPTED)
    assert 14.2 < word.start < word.phones[-1].end < 15.6
    assert find_word(recording, "bananas").check is Check.FAILED
    assert "voices" in get_trusted_wordforms(recording)
    assert "bring" not in get_trusted_wordforms(recording)


def test_machine_transcript_stays_automatic(doslova_cli):
    result = doslova_cli("import", DEMO_AUDIO_PATH, DEMO_DRAFT_PATH, *NEW_COLLECTION_OPTIONS)
    assert result.exit_code == 0
    recording = Recording.objects.get()
    assert (find_word(recording, "doll").origin, get_trusted_wordforms(recording)) == (
        Origin.MACHINE,
        [],
    )
    assert find_word(recording, "doll").phones


def test_recording_without_a_transcript_is_drafted(doslova_cli, short_audio_path):
    assert doslova_cli("import", short_audio_path, *NEW_COLLECTION_OPTIONS).exit_code == 0
    assert "voices" in get_recording_text(Recording.objects.get())


def test_untimed_text_is_aligned(doslova_cli, short_audio_path):
    short_audio_path.with_suffix(".txt").write_text(SHORT_AUDIO_TEXT)
    result = doslova_cli("import", short_audio_path, *NEW_COLLECTION_OPTIONS, "--manual")
    assert result.exit_code == 0
    assert 3.8 < find_word(Recording.objects.get(), "there").start < 4.3


def test_no_draft_creates_empty_segments(doslova_cli, short_audio_path):
    result = doslova_cli("import", short_audio_path, *NEW_COLLECTION_OPTIONS, "--no-draft")
    assert result.exit_code == 0
    segments = list(Recording.objects.get().segments.order_by("start"))
    assert not any(segment.rows for segment in segments)
    assert segments[0].start < 0.5 and segments[-1].end > 6


def test_duplicate_file_creates_no_second_recording(doslova_cli, short_audio_path):
    doslova_cli("import", short_audio_path, *NEW_COLLECTION_OPTIONS, "--no-draft")
    copy_path = shutil.copy(short_audio_path, short_audio_path.with_name("renamed.wav"))
    result = doslova_cli("import", copy_path, "--collection", "Tapes")
    assert (result.exit_code, Recording.objects.count()) == (0, 1)
    assert "already in the collection, as “short”" in result.stdout


def test_invalid_files_are_reported_and_the_others_are_imported(
    doslova_cli, short_audio_path, tmp_path
):
    (tmp_path / "a-broken.mp3").write_bytes(b"not audio" * 100)
    shutil.copy(DEMO_AUDIO_PATH, tmp_path / "b.opus")
    (tmp_path / "b.vtt").write_text("no cues here")

    result = doslova_cli(
        "import", tmp_path, tmp_path / "missing.wav", *NEW_COLLECTION_OPTIONS, "--no-draft"
    )
    assert result.exit_code == 1
    for expected_message in (
        "a-broken.mp3: ",
        "b.opus: b.vtt: ",
        "missing.wav: There is no such file.",
    ):
        assert expected_message in result.stderr
    assert [recording.title for recording in Recording.objects.all()] == ["short"]


def test_transcript_of_another_recording_fails_and_can_be_replaced(doslova_cli, short_audio_path):
    short_audio_path.with_suffix(".vtt").write_text(
        "WEBVTT\n\n01:00.000 --> 01:02.000\nBring me seven bananas.\n"
    )
    result = doslova_cli("import", short_audio_path, *NEW_COLLECTION_OPTIONS)
    assert result.exit_code == 1
    assert "but the audio ends at 0:06" in result.stderr

    short_audio_path.with_suffix(".vtt").write_text(
        "WEBVTT\n\n00:00.200 --> 00:02.800\nNobody knew.\n"
    )
    assert doslova_cli("import", short_audio_path, *NEW_COLLECTION_OPTIONS).exit_code == 0
    assert get_recording_text(Recording.objects.get()) == "Nobody knew."


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--collection", "New"], "Give its --language"),
        (["--collection", "New", "--language", "qqq"], "qqq"),
        (["--collection", "Tapes", "--language", "cs"], "language of “Tapes” is en"),
    ],
)
def test_usage_error_exits_with_status_2(doslova_cli, collection, options, expected_message):
    result = doslova_cli("import", DEMO_AUDIO_PATH, *options)
    assert (result.exit_code, Collection.objects.count()) == (2, 1)
    assert expected_message in result.stderr
