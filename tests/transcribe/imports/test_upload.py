from django.core.files.uploadedfile import SimpleUploadedFile

from tests.factories import (
    DEMO_AUDIO_PATH,
    DEMO_DRAFT_PATH,
    install_bootstrap_model,
    run_pending_work,
)
from tests.transcribe.transcripts import get_recording_text
from transcribe.corpus.models.recording import Recording


def upload_files(client, contents_by_name, **headers):
    files = [SimpleUploadedFile(name, content) for name, content in contents_by_name.items()]
    return client.post("/api/collections/tapes/recordings/", {"files": files}, headers=headers)


def test_upload_pairs_files_and_continues_after_an_invalid_one(owner_client):
    install_bootstrap_model("en")
    files = {
        "bad.mp3": b"junk",
        "Přednáška.opus": DEMO_AUDIO_PATH.read_bytes(),
        "Přednáška.json": DEMO_DRAFT_PATH.read_bytes(),
        "unpaired.vtt": b"WEBVTT\n",
    }
    results = upload_files(owner_client, files).json()["results"]
    assert [(result["name"], result["outcome"]) for result in results] == [
        ("bad.mp3", "failed"),
        ("Přednáška.opus", "queued"),
        ("unpaired.vtt", "failed"),
    ]
    recording = Recording.objects.get()
    report = results[1]["report"]
    assert (results[1]["job"], results[0]["job"]) == (recording.jobs.get().pk, None)
    assert (report["file"], report["format"], results[0]["report"]) == (
        "Přednáška.json",
        "Whisper JSON",
        None,
    )
    assert report["first_lines"][0].startswith("Good evening")
    assert owner_client.get_transcript(recording)["state"] == "queued"

    run_pending_work()
    assert owner_client.get_transcript(recording)["state"] == "ready"
    assert get_recording_text(recording).startswith("Good evening")
    response = upload_files(owner_client, {"other.opus": DEMO_AUDIO_PATH.read_bytes()})
    [result] = response.json()["results"]
    assert (result["outcome"], result["recording"]) == ("duplicate", recording.pk)


def test_volunteer_cannot_upload(volunteer_client):
    response = upload_files(volunteer_client, {"talk.opus": DEMO_AUDIO_PATH.read_bytes()})
    assert response.status_code == 403


def test_nested_result_messages_are_translated(owner_client):
    response = upload_files(owner_client, {"a.csv": b"file,title\ngone,x\n"}, accept_language="cs")
    [result] = response.json()["results"]
    assert result["detail"].startswith("Popsaných nahrávek: 0.")
    assert "Řádek 2: " in result["detail"] and "No recording" not in result["detail"]
