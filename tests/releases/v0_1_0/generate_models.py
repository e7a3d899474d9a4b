"""Writes the model fixtures. Run it in a checkout of release 0.1.0: see docs/contributing.md."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import av
import django
import numpy as np
import torch
from click.testing import CliRunner
from safetensors.numpy import load_file, save_file
from transformers import WhisperConfig, WhisperForConditionalGeneration

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings
from django.test.utils import setup_test_environment

from audio.decode import RATE, stream
from audio.signal import frame_of
from recognizer import tuning
from tests.archive import TALK, demo_recording, install_starter, new_collection, new_person
from tests.transcribe.people import Person
from timedtext import formats
from transcribe.cli import main
from transcribe.cli.startup import open_database
from transcribe.corpus.models import Role, Split
from transcribe.storage import files

OUTPUT_DIRECTORY = Path(__file__).resolve().parent
EXCERPT = OUTPUT_DIRECTORY / "excerpt.opus"
EXCERPT_SECONDS = 31
# Weights keep their names, shapes and types, but take few values so that they compress.
QUANTIZATION_STEPS_PER_DEVIATION = 3
NONZERO_ADAPTER_RANK = 1


def run_command(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def write_excerpt(path, start, end):
    samples = np.concatenate(list(stream(TALK)))[round(start * RATE) : round(end * RATE)]
    with av.open(str(path), "w") as output:
        track = output.add_stream("libopus", RATE, {"b": "20000"}, layout="mono")
        output.mux(track.encode(frame_of(samples, RATE)) + track.encode(None))


def quantize_weights(path):
    weights = load_file(path)
    for name, array in weights.items():
        if array.ndim == 2:
            step = array.std() / QUANTIZATION_STEPS_PER_DEVIATION
            weights[name] = (array / step).round() * step + np.float32(0)
    save_file(weights, path)


def truncate_adapter(path):
    weights = load_file(path)
    for name, array in weights.items():
        (array if "lora_A" in name else array.T)[NONZERO_ADAPTER_RANK:] = 0
    save_file(weights, path)


def export_archive(client, url, name):
    """Recompresses the exported members, which 0.1.0 stores uncompressed."""
    with TemporaryDirectory() as directory:
        exported = Path(directory, name)
        exported.write_bytes(client.get(url).getvalue())
        with ZipFile(exported) as source, ZipFile(OUTPUT_DIRECTORY / name, "w") as target:
            for member in source.namelist():
                target.writestr(member, source.read(member), ZIP_DEFLATED, 9)


def write_merged_adapter():
    """An adapter for a miniature Whisper with more encoder layers than an adapter covers."""
    sizes = {"d_model": 6, "encoder_ffn_dim": 2, "decoder_ffn_dim": 2}
    config = WhisperConfig(encoder_layers=10, decoder_layers=1, **sizes)
    config.to_json_file(OUTPUT_DIRECTORY / "miniature-config.json")
    adapter = OUTPUT_DIRECTORY / "miniature-adapter.safetensors"
    with TemporaryDirectory() as directory:
        base, merged = Path(directory, "base"), Path(directory, "merged")
        model = WhisperForConditionalGeneration(config)
        model.load_state_dict({name: 0 * value for name, value in model.state_dict().items()})
        model.save_pretrained(base)
        adapted = tuning.adapted(base, torch.float32)
        for index, parameter in enumerate(p for p in adapted.parameters() if p.requires_grad):
            parameter.data.fill_(0.1 + index / 1000)
        tuning._save(adapted, adapter, 1, 1.0)
        tuning.merge(base, adapter, merged)
        weights = load_file(merged / "model.safetensors")
    return {
        name: float(array.astype(float).mean()) for name, array in weights.items() if array.any()
    }


def generate_models():
    setup_test_environment()
    open_database()
    write_excerpt(EXCERPT, 0, EXCERPT_SECONDS)
    # This keeps 1,000 of the language's words in each language model.
    settings.TRAINING_EFFORT = 0.005
    quantize_weights(files.local_path(install_starter("en")) / "heads.safetensors")
    collection = new_collection("Tapes")
    admin = Person(new_person("admin", collection, Role.ADMIN))
    demo_recording(collection, manual=True).stretches.update(split=Split.TRAIN)
    run_command("train", "recognizer", "--collection", "Tapes")

    api, hypotheses = "/api/collections/tapes", {}
    export_archive(admin, f"{api}/aligners/0/export/", "aligner.zip")
    for version in collection.recognizers.all():
        if version.kind == "whisper":
            truncate_adapter(files.local_path(version.folder) / "adapter.safetensors")
        export_archive(admin, f"{api}/recognizers/{version.number}/export/", f"{version.kind}.zip")
        draft = settings.DATA / "draft.json"
        options = "--collection", "Tapes", "--number", version.number, "-o", draft
        run_command("recognize", EXCERPT, *options)
        hypotheses[version.kind] = " ".join(word.wordform for word in formats.read(draft).words())
    outputs = {"hypotheses": hypotheses, "merged_weight_means": write_merged_adapter()}
    (OUTPUT_DIRECTORY / "model-outputs.json").write_text(json.dumps(outputs, indent=1) + "\n")


if __name__ == "__main__":
    generate_models()
