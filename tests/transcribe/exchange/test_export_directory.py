import csv

import pytest

from tests.factories import DEMO_AUDIO_PATH, create_demo_recording
from tests.transcribe.corpus.factories import build_segment, create_recording_with_segments
from transcribe.corpus.models.recording import Recording
from transcribe.restrictions.services.restrictions import create_restriction


@pytest.fixture
def run_export(doslova_cli, tmp_path):
    def invoke_export(key, *options):
        return doslova_cli(
            "export", "--collection", "Tapes", "--format", key, "-o", tmp_path, *options
        )

    return invoke_export


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file() and path.name[0] != ".")
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def test_user_file_is_replaced_only_with_overwrite(collection, run_export, tmp_path):
    for name in "ab":
        create_recording_with_segments(
            collection, build_segment(0, "hello"), filename=f"{name}.mp3"
        )
    (tmp_path / "b.txt").write_text("my notes")
    result = run_export("txt")
    assert (result.exit_code, "b.txt was not written by" in result.stderr) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["b.txt"]
    assert read_files(tmp_path) == {"b.txt": b"my notes"}
    assert "2 (1 replaced)" in run_export("txt", "--overwrite").output
    assert b"hello" in read_files(tmp_path)["b.txt"]


def test_repeated_export_replaces_its_own_files_unless_they_were_modified(
    collection, run_export, tmp_path
):
    recording = create_recording_with_segments(
        collection, build_segment(0, "hello"), filename="a.mp3"
    )
    run_export("srt")
    run_export("json")
    Recording.objects.filter(pk=recording.pk).update(title="Renamed")
    assert run_export("json").exit_code == 0
    assert read_files(tmp_path).keys() == {"a.json", "a.srt"}
    assert b"Renamed" in read_files(tmp_path)["a.json"]
    (tmp_path / "a.json").write_text("my corrections")
    assert "a.json was modified after" in run_export("json").stderr
    assert read_files(tmp_path)["a.json"] == b"my corrections"


@pytest.mark.parametrize("is_user_file", [False, True])
def test_restricted_original_is_removed_only_if_the_export_wrote_it(
    recording, run_export, tmp_path, is_user_file
):
    if is_user_file:
        (tmp_path / "talk.opus").write_bytes(DEMO_AUDIO_PATH.read_bytes())
    assert run_export("txt", "--audio").exit_code == run_export("txt").exit_code == 0
    assert (tmp_path / "talk.opus").exists()
    create_restriction(recording, (10, 12), "", None)
    assert run_export("txt", "--audio").exit_code == 0
    assert (tmp_path / "talk.opus").exists() == is_user_file


@pytest.mark.parametrize(("key", "has_record"), [("mfa", True), ("hf", True), ("kaldi", False)])
def test_repeated_training_set_export_removes_restricted_clips(
    collection, run_export, tmp_path, key, has_record
):
    recording = create_demo_recording(collection, manual=True)
    (tmp_path / "notes.wav").write_text("my file")
    run_export(key)
    create_restriction(recording, (0, 60), "", None)
    if not has_record:
        # Release 0.1.0 wrote no record, and a downloaded ZIP file has none.
        next(tmp_path.glob(".doslova-export-*")).unlink()
        earlier_files = read_files(tmp_path)
        assert "--overwrite" in run_export(key).stderr
        assert read_files(tmp_path) == earlier_files
    assert "removed" in run_export(key, *([] if has_record else ["--overwrite"])).output
    rows = list(csv.DictReader((tmp_path / "manifest.csv").read_text().splitlines()))
    assert min(float(row["start"]) for row in rows) >= 60
    clip_stems = {path[:-4] for path in read_files(tmp_path) if path.endswith((".wav", ".lab"))}
    assert clip_stems == {"notes", *(row["audio"][:-4] for row in rows)}


def test_training_set_is_removed_when_all_of_its_speech_is_restricted(
    collection, run_export, tmp_path
):
    recording = create_demo_recording(collection, manual=True)
    run_export("kaldi")
    create_restriction(recording, None, "", None)
    result = run_export("kaldi")
    assert (result.exit_code, "Earlier files removed" in result.stdout) == (1, True)
    assert read_files(tmp_path) == {}
