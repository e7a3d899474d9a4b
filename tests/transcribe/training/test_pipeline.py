"""Recognizers trained on the demo recording: validation, archives, and interrupted runs."""

import io
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from recognizer.whisper import finetuning
from tests.factories import (
    DEMO_AUDIO_PATH,
    DEMO_REFERENCE_PATH,
    create_test_collection,
    create_user,
    run_pending_work,
)
from tests.transcribe.clients import EditorClient
from timedtext.formats.registry import read_transcript
from transcribe.accounts.models import Role
from transcribe.corpus.models.recording import Split
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job
from transcribe.model_registry.models import Run, Stage
from transcribe.model_registry.selectors import get_active_recognizer
from transcribe.training.pipeline import recognizer_validation
from transcribe.training.pipeline.context import get_work_directory
from transcribe.training.selectors.books import iter_book_sentences
from transcribe.training.services.scheduling import (
    cancel_training,
    enqueue_due_retrainings,
    enqueue_retraining,
)


def build_api_url(collection, path):
    return f"/api/collections/{collection.slug}/{path}"


def upload_model(client, collection, content, filename="model.zip"):
    upload = SimpleUploadedFile(filename, content)
    return client.post(build_api_url(collection, "models/"), {"file": upload})


@pytest.mark.usefixtures("manual_recording")
def test_diverged_whisper_is_not_activated_and_the_page_reports_it(
    collection, owner_client, monkeypatch, settings
):
    monkeypatch.setattr(finetuning, "LEARNING_RATE", 0.5)
    # Degenerate output is slow to decode, and would be retried at every temperature.
    monkeypatch.setattr("recognizer.whisper.inference.TEMPERATURES", (0.0,))
    monkeypatch.setattr(recognizer_validation, "MAX_VALIDATION_SECONDS", 25)
    settings.TUNING_MINUTES = 0.05
    enqueue_retraining(collection, stages=[Stage.WHISPER])
    run_pending_work()
    version = collection.recognizers.get()
    assert version.scores["wer"] > 0.8 > version.scores["rival_wer"]
    assert not get_active_recognizer(collection).folder
    page = owner_client.get(f"/c/{collection.slug}/training/").text
    assert "Recogniser 1 did not beat openai/whisper-tiny, which stays active" in page


@pytest.mark.usefixtures("manual_recording")
@pytest.mark.parametrize(
    "first_stage", [Stage.DICTIONARY, pytest.param(Stage.ALIGNER, marks=pytest.mark.verify)]
)
def test_interrupted_run_resumes_after_its_last_finished_stage(collection, first_stage):
    job = enqueue_retraining(collection, stages=[first_stage, Stage.RESCORED])

    def list_trained_stages():
        kinds = collection.recognizers.order_by("number").values_list("kind", flat=True)
        return [*[Stage.ALIGNER] * collection.aligners.exclude(number=0).count(), *kinds]

    def has_log_line(prefix):
        return any(line.startswith(prefix) for _time, line in Run.objects.get().log)

    def interrupt_rescoring(reported_job):
        if has_log_line("Rescoring") and reported_job.state == Job.State.RUNNING:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_job(job, interrupt_rescoring)
    assert list_trained_stages() == [first_stage]
    run_pending_work()
    assert list_trained_stages() == [first_stage, Stage.RESCORED]
    assert has_log_line("Resumed")
    assert not get_work_directory(job).exists()


@pytest.mark.usefixtures("manual_recording")
def test_canceled_run_does_not_change_the_active_models(collection):
    job = enqueue_retraining(collection)
    run_job(job, lambda reported_job: reported_job.step == "train" and cancel_training(collection))
    assert Job.objects.get(pk=job.pk).state == Job.State.CANCELLED
    assert (collection.aligners.get().active, collection.recognizers.count()) == (True, 0)
    assert not get_work_directory(job).exists()


def test_insufficient_speech_error_states_the_minimum(manual_recording, doslova_cli):
    manual_recording.stretches.filter(start__gt=0).update(split=Split.TEST)
    result = doslova_cli("train", "recognizer", "--collection", "Tapes")
    assert result.exit_code == 1
    assert "A recogniser needs 1:00 of checked manual speech" in result.stderr


@pytest.mark.usefixtures("manual_recording")
def test_automatic_retraining_is_enqueued_once_per_threshold(collection, owner_client):
    url = build_api_url(collection, "training/")
    for retrain_minutes, expected_run_count in ((5, 0), (1, 1), (1, 1)):
        owner_client.patch(url, {"retrain_minutes": retrain_minutes}, "application/json")
        enqueue_due_retrainings()
        cancel_training(collection)
        assert Run.objects.count() == expected_run_count


@pytest.mark.usefixtures("manual_recording")
def test_dictionary_recognizer_transcribes_after_import_into_another_collection(
    collection, owner_client, doslova_cli, tmp_path
):
    doslova_cli(
        "train", "recognizer", "--collection", "Tapes", "--base", "dictionary", "--activate"
    )
    archive_bytes = owner_client.get(build_api_url(collection, "recognizers/1/export/")).getvalue()
    member_names = ZipFile(io.BytesIO(archive_bytes)).namelist()
    assert {name.rpartition(".")[2] for name in member_names} == {"json", "safetensors"}

    other_collection = create_test_collection("Other")
    admin_client = EditorClient(create_user("admin", other_collection, Role.ADMIN))
    upload_model(admin_client, other_collection, archive_bytes)
    run_pending_work()
    admin_client.post(build_api_url(other_collection, "recognizers/1/use/"))
    output_path = tmp_path / "talk.ctm"
    doslova_cli("recognize", DEMO_AUDIO_PATH, "--collection", "Other", "-o", output_path)
    hypothesis = [line.split()[4].lower() for line in output_path.read_text().splitlines()]
    vocabulary = {word.wordform for word in read_transcript(DEMO_REFERENCE_PATH).iter_words()}
    assert len(hypothesis) > 250
    # The bound is low because the emissions come from the tiny bootstrap model.
    assert sum(word in vocabulary for word in hypothesis) > 0.4 * len(hypothesis)

    admin_client.post(build_api_url(other_collection, "recognizers/0/use/"))
    assert not get_active_recognizer(other_collection).folder


@pytest.mark.verify
@pytest.mark.usefixtures("manual_recording")
def test_rescored_whisper_has_no_adapter_and_can_be_reimported(
    collection, owner_client, doslova_cli, tmp_path
):
    def recognize_words():
        output_path = tmp_path / "talk.json"
        doslova_cli("recognize", DEMO_AUDIO_PATH, "--collection", "Tapes", "-o", output_path)
        return [word.occurrence for word in read_transcript(output_path).iter_words()]

    baseline_words = recognize_words()
    enqueue_retraining(collection, stages=[Stage.RESCORED])
    run_pending_work()
    assert collection.recognizers.get().scores["rival"] == "openai/whisper-tiny"
    archive_bytes = owner_client.get(build_api_url(collection, "recognizers/1/export/")).getvalue()
    assert "adapter.safetensors" not in ZipFile(io.BytesIO(archive_bytes)).namelist()
    upload_model(owner_client, collection, archive_bytes)
    run_pending_work()
    owner_client.post(build_api_url(collection, "recognizers/2/use/"))
    assert get_active_recognizer(collection).kind == Stage.RESCORED
    rescored_words = recognize_words()
    assert rescored_words != baseline_words
    assert len(set(rescored_words) & set(baseline_words)) > 0.9 * len(set(baseline_words))


@pytest.mark.usefixtures("recording")
def test_corrupt_model_archive_creates_no_version(collection, owner_client):
    archive_bytes = owner_client.get(build_api_url(collection, "aligners/0/export/")).getvalue()
    corrupt_buffer = io.BytesIO()
    with ZipFile(io.BytesIO(archive_bytes)) as source, ZipFile(corrupt_buffer, "w") as target:
        for name in source.namelist():
            target.writestr(name, b"junk" if name.endswith("safetensors") else source.read(name))
    for content in (corrupt_buffer.getvalue(), archive_bytes):
        upload_model(owner_client, collection, content)
    run_pending_work()
    corrupt_job, valid_job = Job.objects.filter(kind=Job.Kind.UNPACK).order_by("pk")
    assert "is damaged" in corrupt_job.message
    assert (valid_job.state, collection.aligners.count()) == (Job.State.DONE, 2)
    response = upload_model(owner_client, collection, b"x", "m.pt")
    assert "not a model that Doslova exported" in response.json()["detail"]


def test_book_lines_that_quote_excluded_speech_are_skipped(
    collection, owner_client, manual_recording
):
    words = manual_recording.segments.order_by("start")[3].words
    quotation = " ".join(word.occurrence for word in words)
    book = SimpleUploadedFile("book.txt", f"A line of its own.\n\n{quotation}\n".encode())
    response = owner_client.post(build_api_url(collection, "books/"), {"file": book})
    assert response.status_code == 201
    assert list(iter_book_sentences(collection, excluded_texts=[words])) == ["A line of its own."]
