"""The choice of a collection's draft model, and what the product does with Parakeet."""

import io
import json
import wave
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from aligner.pretrained import PARAKEET_MODEL, is_parakeet_model
from audio.decode import SAMPLE_RATE
from recognizer.pretrained import CPU_MINUTES_PER_SPEECH_HOUR, VOTING_MODEL
from recognizer.whisper.inference import DEFAULT_WHISPER_MODEL
from tests.demo_recording import REFERENCE_PATH, load_demo_audio
from tests.factories import create_test_collection, install_bootstrap_model, run_pending_work
from timedtext.formats.registry import read_transcript
from timedtext.records import Segment, Transcript, Word
from transcribe.corpus.models.collection import Collection
from transcribe.jobs.models import Job
from transcribe.model_registry.inference import recognition
from transcribe.model_registry.models import Stage
from transcribe.model_registry.selectors import get_active_recognizer
from transcribe.training.archive_format import MANIFEST_FILENAME, MODEL_FILENAMES, ArchiveManifest
from transcribe.training.pipeline import recognizer_validation
from transcribe.training.selectors.overview import get_supported_stages
from transcribe.training.services.redrafting import enqueue_redrafting
from transcribe.training.services.scheduling import enqueue_retraining

WHISPER_SMALL = "openai/whisper-small"
SENTENCE = "nobody knew whose voices they held"


@pytest.fixture
def sentence_path(tmp_path):
    """A WAV file of SENTENCE."""
    start = read_transcript(REFERENCE_PATH).segments[3].start - 0.2
    path = tmp_path / "sentence.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((load_demo_audio().read(start, start + 3) * 32767).astype("<i2").tobytes())
    return path


def patch_settings(client, **values):
    return client.patch("/api/collections/tapes/settings/", values, content_type="application/json")


def import_archive(client, archive_bytes):
    upload = SimpleUploadedFile("model.zip", archive_bytes)
    client.post("/api/collections/tapes/models/", {"file": upload})
    run_pending_work()
    return Job.objects.filter(kind=Job.Kind.UNPACK).latest("pk")


@pytest.mark.parametrize(
    ("language", "site_model", "collection_model", "expected"),
    [
        ("en", WHISPER_SMALL, "", WHISPER_SMALL),
        ("en", PARAKEET_MODEL, WHISPER_SMALL, WHISPER_SMALL),
        ("cs", WHISPER_SMALL, PARAKEET_MODEL, PARAKEET_MODEL),
        ("cs", PARAKEET_MODEL, "", PARAKEET_MODEL),
        ("tr", PARAKEET_MODEL, "", DEFAULT_WHISPER_MODEL),
        ("cs", DEFAULT_WHISPER_MODEL, "", DEFAULT_WHISPER_MODEL),
        ("en-gb", "", "", PARAKEET_MODEL),
        ("cs", "", "", VOTING_MODEL),
        ("tr", "", "", DEFAULT_WHISPER_MODEL),
        ("tr", VOTING_MODEL, "", DEFAULT_WHISPER_MODEL),
    ],
)
def test_collection_setting_overrides_the_site_setting(
    settings, language, site_model, collection_model, expected
):
    settings.DRAFT_MODEL = site_model
    collection = Collection(pk=1, language=language, draft_model=collection_model)
    assert get_active_recognizer(collection).settings["base"] == expected


def test_local_checkpoint_is_identified_by_its_configuration(tmp_path):
    for model_type in ("parakeet_tdt", "whisper"):
        (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type}))
        assert is_parakeet_model(str(tmp_path)) == (model_type == "parakeet_tdt")


def test_settings_page_gives_each_model_a_time_estimate(owner_client):
    page = owner_client.get("/c/tapes/settings/").text
    for name, minutes in CPU_MINUTES_PER_SPEECH_HOUR.items():
        label = page.partition(f'name="draft_model" value="{name}"')[2].partition("</label>")[0]
        assert label.strip().endswith(f"about {minutes} min")


@pytest.mark.parametrize("model_name", [PARAKEET_MODEL, VOTING_MODEL])
def test_parakeet_is_refused_for_a_language_that_it_lacks(collection, owner_client, model_name):
    assert patch_settings(owner_client, draft_model=model_name).status_code == 200
    response = patch_settings(owner_client, language="tr")
    assert response.status_code == 400
    assert "Parakeet does not know the language “tr”" in response.json()["detail"]
    collection.refresh_from_db()
    assert (collection.language, collection.draft_model) == ("en", model_name)


def test_recognize_command_drafts_with_parakeet(doslova_cli, sentence_path, tmp_path):
    create_test_collection("Tapes", draft_model=PARAKEET_MODEL)
    create_test_collection("Turkish", "tr")
    arguments = ["recognize", sentence_path, "-o", tmp_path / "draft.json", "--collection"]
    doslova_cli(*arguments, "Tapes")
    words = read_transcript(tmp_path / "draft.json").iter_words()
    assert " ".join(word.wordform for word in words) == SENTENCE
    result = doslova_cli(*arguments, "Turkish", "--base", PARAKEET_MODEL)
    assert result.exit_code == 1 and "Parakeet does not know the language “tr”" in result.output


def test_doctor_downloads_the_models_that_collections_use(doslova_cli, monkeypatch):
    create_test_collection(draft_model=VOTING_MODEL)
    fetched_names = []
    monkeypatch.setattr("transcribe.operations.doctor.fetch_checkpoint", fetched_names.append)
    assert f"model: {PARAKEET_MODEL} is " in doslova_cli("doctor", "--download").output
    assert fetched_names == [PARAKEET_MODEL, DEFAULT_WHISPER_MODEL]


@pytest.mark.parametrize(
    ("language", "site_model", "collection_model", "expected"),
    [
        ("en", "", "", ["rescored", "parakeet", "vote"]),
        ("en", "", PARAKEET_MODEL, ["rescored", "parakeet"]),
        ("cs", "", "", ["rescored", "whisper", "parakeet", "vote"]),
        ("cs", WHISPER_SMALL, "", ["rescored", "whisper"]),
        ("tr", "", "", ["rescored", "whisper"]),
    ],
)
def test_retraining_tries_the_vote_unless_another_model_is_selected(
    settings, language, site_model, collection_model, expected
):
    settings.DRAFT_MODEL = site_model
    collection = Collection(language=language, draft_model=collection_model)
    assert get_supported_stages(collection) == ["aligner", "dictionary", *expected]


def test_voted_draft_shades_the_word_on_which_the_systems_disagree(
    collection, doslova_cli, sentence_path, monkeypatch
):
    segment = read_transcript(REFERENCE_PATH).segments[3]
    offset = segment.start - 0.2

    def prepare_transcriber(model_name, _conversion_directory):
        text = SENTENCE if model_name == PARAKEET_MODEL else SENTENCE.replace("knew", "new")
        # The audio cannot decide, and neither system alone is below the editor's threshold of 0.5.
        confidences = [0.99, 0.7, 0.99, 0.99, 0.99, 0.99]
        words = tuple(
            Word(occurrence, word.start - offset, word.end - offset, confidence=confidence)
            for occurrence, word, confidence in zip(
                text.split(), segment.words, confidences, strict=False
            )
        )
        draft = Transcript((Segment(words[0].start, words[-1].end, words),), "en")
        return lambda *_args, **_kwargs: draft

    monkeypatch.setattr(recognition, "prepare_transcriber", prepare_transcriber)
    install_bootstrap_model("en")
    collection.draft_model = VOTING_MODEL
    collection.save()
    doslova_cli("import", sentence_path, "--collection", "Tapes")
    words = collection.recordings.get().segments.get().words
    assert " ".join(word.wordform for word in words) == SENTENCE
    assert [word.wordform for word in words if word.confidence < 0.5] == ["knew"]


@pytest.mark.usefixtures("manual_recording")
@pytest.mark.parametrize(
    ("stage", "model_name", "expected"),
    [
        (Stage.WHISPER, PARAKEET_MODEL, "is not a Whisper model"),
        (Stage.PARAKEET, WHISPER_SMALL, "is not a Parakeet model"),
    ],
)
def test_tuning_stage_fails_for_the_other_architecture(collection, stage, model_name, expected):
    job = enqueue_retraining(collection, stages=[stage], base_model=model_name)
    run_pending_work()
    job.refresh_from_db()
    assert job.state == Job.State.FAILED and expected in job.status


@pytest.mark.usefixtures("recording")
@pytest.mark.parametrize(
    ("kind", "base_model", "expected"),
    [
        (Stage.WHISPER, PARAKEET_MODEL, "cannot build on"),
        (Stage.WHISPER, VOTING_MODEL, "cannot build on"),
        (Stage.PARAKEET, WHISPER_SMALL, "cannot build on"),
        (Stage.RESCORED, "", "which this site does not use"),
    ],
)
def test_archive_with_an_unsuitable_base_is_refused(
    owner_client, settings, kind, base_model, expected
):
    settings.DRAFT_MODEL = ""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        manifest = ArchiveManifest(kind, "en", 60, {"base": base_model})
        archive.writestr(MANIFEST_FILENAME, manifest.to_bytes())
        for filename in MODEL_FILENAMES[kind]:
            archive.writestr(filename, b"")
    job = import_archive(owner_client, buffer.getvalue())
    assert job.state == Job.State.FAILED and expected in job.status


@pytest.mark.verify
@pytest.mark.usefixtures("manual_recording")
def test_parakeet_and_the_vote_are_trained_reimported_and_used_for_redrafting(
    collection, owner_client, doslova_cli, sentence_path, monkeypatch
):
    monkeypatch.setattr(recognizer_validation, "MAX_VALIDATION_SECONDS", 15)
    monkeypatch.setattr("recognizer.pretrained.DEFAULT_WHISPER_MODEL", "openai/whisper-tiny")
    patch_settings(owner_client, draft_model=PARAKEET_MODEL)
    enqueue_retraining(collection, stages=[Stage.RESCORED, Stage.PARAKEET, Stage.VOTE])
    run_pending_work()
    versions = list(collection.recognizers.order_by("number"))
    assert [version.kind for version in versions] == ["rescored", "parakeet", "vote"]
    assert versions[0].scores["rival"] == PARAKEET_MODEL
    assert all(version.scores["wer"] < 0.2 for version in versions)
    winners = [item for item in versions if item.scores["wer"] < item.scores["rival_wer"]]
    assert [version for version in versions if version.active] == winners[-1:]

    doslova_cli("import", sentence_path, "--collection", "Tapes")
    for number in (3, 2):
        response = owner_client.get(f"/api/collections/tapes/recognizers/{number}/export/")
        assert import_archive(owner_client, response.getvalue()).state == Job.State.DONE
    owner_client.post("/api/collections/tapes/recognizers/5/use/")
    assert (get_active_recognizer(collection).number, collection.recognizers.first().kind) == (
        5,
        "parakeet",
    )
    recording = collection.recordings.latest("pk")
    enqueue_redrafting(collection, None, collection.recordings.filter(pk=recording.pk))
    run_pending_work()
    assert recording.jobs.get(kind=Job.Kind.REDRAFT).state == Job.State.DONE
    assert " ".join(word.wordform for word in recording.segments.get().words) == SENTENCE
