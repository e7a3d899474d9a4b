"""The exported training sets, loaded by the libraries that they are meant for."""

import csv
import json

import numpy as np
import pytest

from aligner.mfa.command import run_mfa
from aligner.mfa.environment import MfaEnvironment
from tests.demo_recording import load_demo_audio
from tests.factories import create_demo_recording
from tests.mfa_models import get_trained_archive, requires_mfa
from transcribe.corpus.models.recording import Split

pytestmark = pytest.mark.verify


@pytest.fixture
def export_training_set(collection, doslova_cli, tmp_path):
    """A function that exports the demo's manual text, and returns the directory and manifest."""
    recording = create_demo_recording(collection, manual=True)
    *_, held_out_stretch, test_stretch = recording.stretches.all()
    recording.stretches.update(split=Split.TRAIN)
    recording.stretches.filter(pk=held_out_stretch.pk).update(split=Split.HELD_OUT)
    recording.stretches.filter(pk=test_stretch.pk).update(split=Split.TEST)

    def export_layout(layout):
        directory = tmp_path / "training set"
        result = doslova_cli("export", "--collection", "Tapes", "--format", layout, "-o", directory)
        assert result.exit_code == 0, result.output
        with (directory / "manifest.csv").open(encoding="utf-8") as file:
            rows = {row["utterance_id"]: row for row in csv.DictReader(file)}
        assert {row["split"] for row in rows.values()} == set(Split)
        return directory, rows

    return export_layout


def assert_clip_matches_recording(samples, row):
    """The clip comes from the lossy playback copy, so it only correlates with the original."""
    expected = load_demo_audio().read(float(row["start"]), float(row["end"]))
    assert len(samples) == pytest.approx(len(expected), abs=16)
    sample_count = min(len(samples), len(expected))
    assert np.corrcoef(samples[:sample_count], expected[:sample_count])[0, 1] > 0.95


def test_hugging_face_loads_every_split(export_training_set, tmp_path, monkeypatch):
    import datasets
    import soundfile

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    directory, rows = export_training_set("huggingface")
    # `datasets` needs torchcodec to decode or cache audio, so it streams and soundfile decodes.
    splits = datasets.load_dataset(
        str(directory), cache_dir=str(tmp_path / "cache"), streaming=True
    )
    assert set(splits) == {"train", "validation", "test"}
    assert isinstance(splits["train"].features["audio"], datasets.Audio)
    for name, split in splits.items():
        for table in split.with_format("arrow"):
            [example] = table.to_pylist()
            row = rows.pop(example["utterance_id"])
            assert (example["text"], name) == (row["text"], row["audio"].split("/")[1])
            samples, sample_rate = soundfile.read(example["audio"]["path"])
            assert sample_rate == 16000
            assert_clip_matches_recording(samples, row)
    assert not rows


def test_lhotse_loads_the_kaldi_layout(export_training_set, monkeypatch):
    from lhotse import CutSet, validate_recordings_and_supervisions
    from lhotse.kaldi import load_kaldi_data_dir

    directory, rows = export_training_set("kaldi")
    monkeypatch.chdir(directory)
    for split in Split:
        recordings, supervisions, _ = load_kaldi_data_dir(split.value, sampling_rate=16000)
        validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
        for cut in CutSet.from_manifests(recordings=recordings, supervisions=supervisions):
            [supervision] = cut.supervisions
            row = rows.pop(supervision.id)
            assert (supervision.text, supervision.speaker) == (row["text"], row["speaker_id"])
            assert_clip_matches_recording(cut.load_audio()[0], row)
    assert not rows


@requires_mfa
def test_mfa_aligns_the_corpus_with_its_dictionary(export_training_set, tmp_path):
    directory, rows = export_training_set("mfa")
    output_directory = tmp_path / "aligned"
    inputs = (directory / "train", directory / "train.dict", get_trained_archive())
    options = ("--output_format", "json", "--beam", "100")
    run_mfa(MfaEnvironment.from_environ(), tmp_path, "align", *inputs, output_directory, *options)
    train_rows = [row for row in rows.values() if row["split"] == Split.TRAIN]
    # Some of them are written in digits.
    assert any(len(row["text"].split()) > len(row["written"].split()) for row in train_rows)
    for row in train_rows:
        path = output_directory / row["speaker_id"] / f"{row['utterance_id']}.json"
        tiers = json.loads(path.read_bytes())["tiers"]
        assert " ".join(word for *_, word in tiers["words"]["entries"]) == row["text"]
        # MFA gives this phone to a word that the dictionary lacks.
        assert "spn" not in {phone for *_, phone in tiers["phones"]["entries"]}, row["text"]
