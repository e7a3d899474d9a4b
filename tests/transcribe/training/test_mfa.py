"""MFA integration: its jobs, its commands, and the word times of edits."""

import os
import shutil
import signal

import pytest

from aligner.mfa.client import get_shared_client
from aligner.mfa.environment import MfaEnvironment
from tests.factories import (
    DEMO_AUDIO_PATH,
    DEMO_REFERENCE_PATH,
    create_demo_recording,
    install_bootstrap_model,
    run_pending_work,
)
from tests.mfa_models import build_pretrained_model, requires_mfa
from tests.transcribe.transcripts import find_word
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change
from transcribe.model_registry.inference import mfa as inference_mfa
from transcribe.model_registry.models import MfaVersion

SENTENCE = "Nobody knew whose voices they held."


@pytest.fixture
def model_importer(collection, doslova_cli):
    """A function that imports the pretrained model with `doslova train mfa`."""

    def import_model(*extra_options, archive=None):
        model, dictionary = build_pretrained_model()
        options = "--base", archive or model, "--dictionary", dictionary, *extra_options
        return doslova_cli("train", "mfa", "--collection", collection.name, *options)

    return import_model


def disable_mfa(monkeypatch, empty_directory):
    """Make MFA appear not to be installed."""
    monkeypatch.setenv("DOSLOVA_MFA", str(empty_directory))


def list_words(recording):
    return [word for segment in recording.segments.order_by("start") for word in segment.words]


def get_phone_starts(word):
    return [phone.start for phone in word.phones]


@requires_mfa
@pytest.mark.verify
def test_trained_and_activated_model_retimes_the_transcript(collection, owner_client, settings):
    recording = create_demo_recording(collection, manual=True)
    settings.TRAINING_EFFORT = 0
    page_url = f"/c/{collection.slug}/training/"
    owner_client.post(f"{page_url}mfa/")
    run_pending_work()
    assert "of manual speech" in collection.mfa.summary
    assert collection.mfa.summary in owner_client.get(f"{page_url}models/").text
    assert not collection.mfa.active

    original_words = list_words(recording)
    owner_client.post(f"{page_url}times/", {"engine": "mfa", "retime": "on"})
    run_pending_work()
    retimed_words = list_words(recording)
    assert [(word.id, word.occurrence, word.check) for word in retimed_words] == [
        (word.id, word.occurrence, word.check) for word in original_words
    ]
    start_shifts = sorted(
        abs(original.start - retimed.start)
        for original, retimed in zip(original_words, retimed_words, strict=True)
    )
    assert 0 < start_shifts[len(start_shifts) // 2] < 0.15
    assert recording.changes.order_by("revision").last().kind == Change.Kind.ALIGNMENT

    owner_client.post(f"{page_url}times/", {"engine": "doslova"})
    assert not MfaVersion.objects.get().active


@requires_mfa
def test_check_and_align_with_a_pretrained_model(collection, model_importer, doslova_cli, tmp_path):
    assert "ready, but not active" in model_importer().stdout
    assert "Loaded from english.zip" in model_importer().stdout
    stored_prefixes = {tuple(name.split("/")[:2]) for name in file_storage.iter_file_names()}
    model_names = [name for parent, name in stored_prefixes if parent == "mfa"]
    assert sum(name.startswith(f"{collection.pk}-") for name in model_names) == 1
    assert not any(parent == "uploads" for parent, _ in stored_prefixes)

    shutil.copy(DEMO_AUDIO_PATH, tmp_path)
    rows = (f"talk.opus\t13.5\t16.1\t{text}\n" for text in (SENTENCE, f"{SENTENCE} " * 6))
    (tmp_path / "cases.tsv").write_text("audio\tstart\tend\ttext\n" + "".join(rows))
    engine_options = "--collection", collection.name, "--engine", "mfa", "-o"
    result = doslova_cli("check", tmp_path / "cases.tsv", *engine_options, tmp_path / "out.tsv")
    assert result.exit_code == 0
    _, correct_row, incorrect_row = (
        row.split("\t") for row in (tmp_path / "out.tsv").read_text().splitlines()
    )
    assert (correct_row[4], incorrect_row[4]) == ("accepted", "rejected")
    assert "MFA's beam" in incorrect_row[6]

    install_bootstrap_model("en")
    (tmp_path / "talk.vtt").write_text(f"WEBVTT\n\n00:13.300 --> 00:16.400\n{SENTENCE}\n")
    result = doslova_cli("align", tmp_path / "talk.opus", *engine_options, tmp_path / "mfa.ctm")
    assert result.exit_code == 0
    doslova_cli(
        "align", tmp_path / "talk.opus", *engine_options[:2], "-o", tmp_path / "doslova.ctm"
    )
    mfa_ctm, doslova_ctm = ((tmp_path / name).read_text() for name in ("mfa.ctm", "doslova.ctm"))
    assert mfa_ctm != doslova_ctm
    assert float(mfa_ctm.split()[2]) == pytest.approx(13.58, abs=0.15)


@requires_mfa
def test_edit_gets_mfa_times_and_the_aligners_verdict(
    recording, volunteer_client, model_importer, monkeypatch
):
    monkeypatch.setattr(inference_mfa, "MFA_TIMEOUT_SECONDS", 120)
    volunteer_client.edit_text(recording, "whose voices they", "whose voices they")
    aligner_word = find_word(recording, "voices")
    assert "now active" in model_importer("--activate").stdout
    edit = volunteer_client.edit_text(recording, "whose voices they", "whose bananas they")
    assert edit["state"] == "rejected"
    edit = volunteer_client.edit_text(recording, "whose voices they", "whose voices, they")
    assert edit["state"] == "accepted"
    mfa_word = find_word(recording, "voices")
    assert get_phone_starts(mfa_word) != get_phone_starts(aligner_word)
    assert mfa_word.start == pytest.approx(aligner_word.start, abs=0.15)
    assert [phone.symbol for phone in mfa_word.phones] == [
        phone.symbol for phone in aligner_word.phones
    ]


@requires_mfa
def test_edit_gets_a_verdict_while_mfa_hangs(
    recording, volunteer_client, model_importer, monkeypatch
):
    model_importer("--activate")
    with monkeypatch.context() as patch:
        patch.setattr(inference_mfa, "MFA_TIMEOUT_SECONDS", 120)
        volunteer_client.edit_text(recording, "whose voices they", "whose voices they")
    server_process = get_shared_client(MfaEnvironment.from_environ()).process
    os.kill(server_process.pid, signal.SIGSTOP)
    try:
        assert volunteer_client.edit_text(recording, "a {doll} that", "dog")["state"] == "accepted"
        assert server_process.poll() is None
    finally:
        server_process.kill()
    assert find_word(recording, "dog").phones


@requires_mfa
def test_missing_mfa_falls_back_to_the_aligner_and_is_reported(
    collection, recording, volunteer_client, owner_client, model_importer, monkeypatch, tmp_path
):
    model_importer("--activate")
    disable_mfa(monkeypatch, tmp_path)
    assert volunteer_client.edit_text(recording, "a {doll} that", "dog")["state"] == "accepted"
    assert find_word(recording, "dog").phones
    assert "MFA is not installed" in owner_client.get(f"/c/{collection.slug}/training/models/").text


@requires_mfa
def test_invalid_archive_keeps_the_previous_model(model_importer):
    model_importer()
    storage_prefix = MfaVersion.objects.get().folder
    result = model_importer(archive=DEMO_REFERENCE_PATH)
    assert (result.exit_code, MfaVersion.objects.get().folder) == (1, storage_prefix)
    assert "not a readable zip archive" in result.stderr


@requires_mfa
@pytest.mark.usefixtures("recording")
def test_training_fails_without_manual_speech(doslova_cli):
    result = doslova_cli("train", "mfa", "--collection", "Tapes")
    assert result.exit_code == 1
    assert "MFA needs 30 s of manual speech, and there is 0 s." in result.stderr


@pytest.mark.usefixtures("collection")
def test_commands_explain_how_to_install_mfa(doslova_cli, monkeypatch, tmp_path):
    disable_mfa(monkeypatch, tmp_path)
    for command in (
        ("train", "mfa"),
        ("align", DEMO_AUDIO_PATH, "--engine", "mfa", "-o", tmp_path / "a.ctm"),
    ):
        result = doslova_cli(*command, "--collection", "Tapes")
        assert result.exit_code == 1
        assert "Run `make mfa`" in result.stderr


def test_pretrained_model_requires_its_dictionary(doslova_cli):
    result = doslova_cli("train", "mfa", "--collection", "Tapes", "--base", DEMO_REFERENCE_PATH)
    assert result.exit_code == 2
    assert "--base and --dictionary together" in result.stderr
