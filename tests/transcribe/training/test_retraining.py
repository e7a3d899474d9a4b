import pytest

from tests.factories import create_demo_recording, run_pending_work
from transcribe.corpus.models.recording import Split
from transcribe.corrections.models import Edit
from transcribe.jobs.models import Job
from transcribe.model_registry.models import Stage
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.training.services.scheduling import enqueue_retraining


@pytest.mark.verify
def test_aligner_trains_on_manual_spans_and_verifies_later_edits(
    collection, owner_client, volunteer_client
):
    recording = create_demo_recording(collection, manual=True)
    for _ in range(2):
        enqueue_retraining(collection, owner_client.user, [Stage.ALIGNER])
    assert "Waiting its turn" in owner_client.get(f"/c/{collection.slug}/training/").text
    run_pending_work()

    assert "Aligner 1 is now active" in owner_client.get(f"/c/{collection.slug}/training/").text
    version = get_active_aligner(collection)
    assert (version.number, collection.aligners.count()) == (1, 2)
    assert version.manual_seconds > 40
    for _, start, end in version.seen["train"]:
        midpoint = (start + end) / 2
        assert recording.stretches.get(start__lte=midpoint, end__gt=midpoint).split == Split.TRAIN

    correct_edit = volunteer_client.edit_text(recording, "a dog that", "a dog that")
    incorrect_edit = volunteer_client.edit_text(recording, "a dog that", "a strawberry that")
    assert (correct_edit["state"], incorrect_edit["state"]) == ("accepted", "rejected")
    assert {edit.aligner for edit in Edit.objects.all()} == {version}

    owner_client.post(f"/c/{collection.slug}/training/aligners/0/use/")
    assert get_active_aligner(collection).number == 0


@pytest.mark.usefixtures("recording")
def test_training_fails_without_manual_speech(collection, doslova_cli):
    result = doslova_cli("train", "aligner", "--collection", "Tapes")
    assert result.exit_code == 1
    assert "no checked manual speech" in result.stderr
    assert Job.objects.get(kind="train").state == "failed"
    assert get_active_aligner(collection).number == 0


@pytest.mark.parametrize("sentence_count", [4, pytest.param(12, marks=pytest.mark.verify)])
def test_aligner_becomes_active_only_after_a_held_out_comparison(
    collection, doslova_cli, settings, sentence_count
):
    settings.TRAINING_EFFORT = 0.02
    recording = create_demo_recording(collection, manual=True)
    recording.stretches.update(split=Split.TRAIN)
    segment_ids = list(recording.segments.order_by("start").values_list("pk", flat=True))
    recording.segments.filter(pk__in=segment_ids[sentence_count:]).update(removed=True)
    result = doslova_cli(
        "train", "aligner", "--collection", "Tapes", "--base", "openai/whisper-tiny"
    )
    if sentence_count == 4:
        assert "could not be compared with aligner 0, which stays active" in result.stdout
        assert get_active_aligner(collection).number == 0
    else:
        assert "held-out phones, the active one" in result.stdout
