import numpy as np
import pytest

from recognizer.diarization import pipeline
from recognizer.exceptions import RecognizerError
from tests.demo_recording import load_demo_audio
from tests.factories import import_test_recording, install_bootstrap_model, run_pending_work
from tests.speakers import build_turns, list_labeled_texts, split_in_time, write_wav
from timedtext.formats.rttm import parse_rttm, render_rttm
from transcribe.imports.services.submission import submit_recording
from transcribe.jobs.models import Job
from transcribe.jobs.recording_status import get_recording_status
from transcribe.speakers.models import Voiceprint
from transcribe.speakers.services.rttm import import_rttm

SECONDS, CHANGE_SECONDS = 10, 5


@pytest.fixture
def stereo_path(tmp_path, settings):
    settings.DETECT_SPEAKERS = True
    channels = split_in_time(load_demo_audio().read(0, SECONDS), CHANGE_SECONDS)
    return write_wav(tmp_path / "talk.wav", *channels)


@pytest.fixture
def constant_embeddings(monkeypatch):
    """Avoid downloading the embedding encoder, which channels do not need to tell voices apart."""
    monkeypatch.setattr(pipeline, "fetch_diarization_models", lambda: None)
    monkeypatch.setattr(
        pipeline, "compute_embeddings", lambda _, chunks, __: np.ones((len(chunks), 4), np.float32)
    )


def submit_without_text(collection, path):
    install_bootstrap_model(collection.language)
    return submit_recording(collection, path, draft=False).recording


def test_import_labels_the_channels_and_a_hint_overrides_them(
    collection, stereo_path, constant_embeddings, reviewer_client
):
    recording = import_test_recording(collection, stereo_path, draft=False)
    for segment in recording.segments.all():
        is_first = segment.start + segment.end < 2 * CHANGE_SECONDS
        assert segment.speaker.name == ("Speaker 1" if is_first else "Speaker 2")
        assert not segment.start + 0.3 < CHANGE_SECONDS < segment.end - 0.3
    assert Voiceprint.objects.values("segment__speaker").distinct().count() == 2

    url = f"/api/recordings/{recording.pk}/diarization/"
    assert reviewer_client.get(url).json()["status"] == "Voices found on separate channels: 2."
    assert reviewer_client.post(url, {"speaker_count": 1}, "application/json").status_code == 202
    run_pending_work()
    assert len({name for name, _ in list_labeled_texts(recording)}) == 1


def test_failed_detection_leaves_the_recording_ready(
    collection, stereo_path, monkeypatch, reviewer_client
):
    def fail_download():
        raise RecognizerError("No connection.")

    monkeypatch.setattr(pipeline, "fetch_diarization_models", fail_download)
    recording = submit_without_text(collection, stereo_path)
    run_pending_work()
    assert recording.jobs.get(kind=Job.Kind.DIARIZE).state == Job.State.FAILED
    assert get_recording_status(recording, None).state == "ready"
    assert "No connection." in reviewer_client.get(f"/r/{recording.pk}/speakers/").text


def test_rttm_that_arrives_with_the_audio_replaces_detection(collection, stereo_path):
    recording = submit_without_text(collection, stereo_path)
    import_rttm(recording, render_rttm(build_turns((0, SECONDS, "Anna")), "talk").encode(), None)
    run_pending_work()
    assert {name for name, _ in list_labeled_texts(recording)} == {"Anna"}


def test_command_writes_rttm(doslova_cli, stereo_path, constant_embeddings):
    result = doslova_cli("diarize", stereo_path, "-o", output := stereo_path.with_suffix(".rttm"))
    assert "Speakers: 2 (from separate channels)" in result.output
    turns = parse_rttm(output.read_text())["talk"]
    assert {(turn.speaker, turn.end > CHANGE_SECONDS + 0.3) for turn in turns} == {
        ("SPEAKER_01", False),
        ("SPEAKER_02", True),
    }


def test_command_does_not_overwrite_the_audio(doslova_cli, stereo_path):
    result = doslova_cli("diarize", stereo_path, "-o", stereo_path)
    assert result.exit_code == 2
    assert "must end in .rttm" in result.output
