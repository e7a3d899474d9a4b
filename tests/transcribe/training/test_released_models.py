"""Model archives and JSON transcripts of release 0.1.0 load, and reproduce its results."""

import json

import jiwer
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from safetensors.numpy import load_file
from transformers import WhisperConfig, WhisperForConditionalGeneration

from recognizer.whisper.lora import merge_adapter
from tests.factories import (
    DEMO_REFERENCE_PATH,
    import_test_recording,
    install_bootstrap_model,
    run_pending_work,
)
from tests.releases.archives import FIXTURES, get_member_checksums, load_json, select_keys
from timedtext.formats.registry import read_transcript

API_URL = "/api/collections/tapes/"
EXCERPT_PATH = FIXTURES / "excerpt.opus"
RELEASED_OUTPUTS = load_json("model-outputs.json")


def import_archive(client, kind):
    content = (FIXTURES / f"{kind}.zip").read_bytes()
    response = client.post(API_URL + "models/", {"file": SimpleUploadedFile("model.zip", content)})
    run_pending_work()
    assert client.get(f"{API_URL}jobs/{response.json()['id']}/").json()["state"] == "done"
    return content


@pytest.fixture
def released_aligner(collection, owner_client):
    install_bootstrap_model("en")
    content = import_archive(owner_client, "aligner")
    assert owner_client.post(API_URL + "aligners/1/use/").status_code < 300
    return content


def test_aligner_archive_verifies_edits(collection, owner_client, released_aligner):
    exported = owner_client.get(API_URL + "aligners/1/export/").getvalue()
    weights = [
        get_member_checksums(archive)["heads.safetensors"]
        for archive in (exported, released_aligner)
    ]
    assert weights[0] == weights[1]
    recording = import_test_recording(collection, EXCERPT_PATH, FIXTURES / "transcript.json")
    assert owner_client.edit_text(recording, "kettle", "hippopotamuses")["state"] == "rejected"
    assert owner_client.edit_text(recording, "real", "reel")["state"] == "accepted"


@pytest.mark.usefixtures("released_aligner")
@pytest.mark.parametrize("kind", ["dictionary", "rescored", "whisper"])
def test_recognizer_archive_reproduces_the_released_wer(kind, owner_client, doslova_cli, tmp_path):
    content = import_archive(owner_client, kind)
    exported = owner_client.get(API_URL + "recognizers/1/export/").getvalue()
    assert get_member_checksums(content).items() <= get_member_checksums(exported).items()

    output_path = tmp_path / "draft.json"
    doslova_cli(
        "recognize", EXCERPT_PATH, "--collection", "Tapes", "--number", 1, "-o", output_path
    )
    hypothesis = " ".join(word.wordform for word in read_transcript(output_path).iter_words())
    reference = " ".join(
        word.wordform for word in read_transcript(DEMO_REFERENCE_PATH).iter_words() if word.end < 31
    )
    released_wer = jiwer.wer(reference, RELEASED_OUTPUTS["hypotheses"][kind])
    # Quantized inference differs between processors by a few of the 78 words.
    assert jiwer.wer(reference, hypothesis) <= released_wer + 0.05


def test_adapter_merges_into_the_same_layers_at_the_same_scale(tmp_path):
    config = WhisperConfig.from_json_file(FIXTURES / "miniature-config.json")
    model = WhisperForConditionalGeneration(config)
    model.load_state_dict({name: 0 * value for name, value in model.state_dict().items()})
    model.save_pretrained(tmp_path / "base")
    merge_adapter(
        tmp_path / "base", FIXTURES / "miniature-adapter.safetensors", tmp_path / "merged"
    )
    weights = load_file(tmp_path / "merged" / "model.safetensors")
    means = {name: array.astype(float).mean() for name, array in weights.items() if array.any()}
    assert means == pytest.approx(RELEASED_OUTPUTS["merged_weight_means"], rel=0.002)


def test_json_transcript_round_trips_without_loss(doslova_cli, tmp_path):
    result = doslova_cli("convert", FIXTURES / "transcript.json", tmp_path / "copy.json")
    assert result.exit_code == 0
    expected = load_json("transcript.json")
    assert select_keys(json.loads((tmp_path / "copy.json").read_bytes()), expected) == expected
