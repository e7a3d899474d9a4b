"""The encoders on a CPU without bf16: 8-bit matrix products beside float32."""

import json
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from aligner.acoustic.blocks import Block
from aligner.acoustic.precision import FLOAT32_BACKEND, QUANTIZED_BACKEND, select_backend
from aligner.checkpoint import SETTINGS_FILENAME
from aligner.pretrained import PARAKEET_MODEL
from aligner.transducer.encoder import ParakeetEncoder
from audio.clips import encode_wav_clip
from audio.source import InMemoryAudio
from benchmarks.aligner.speed import LJSPEECH_DIRECTORY, use_single_thread
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import load_audio
from benchmarks.harness.release import MODULE_COMMAND, build_release_variables
from benchmarks.harness.server import run_timed_command

TARGET_SPEEDUP = 2
# Of LJ Speech. The first run only creates the site.
SENTENCE_COUNTS = (1, 8, 32)
PARAKEET_BLOCK_COUNT = 4


def measure_encoders() -> Iterator[Measurement]:
    if select_backend() != QUANTIZED_BACKEND:
        print("This machine has bf16 or a GPU, so `align` is skipped.", file=sys.stderr)
    else:
        yield from _compare_full_alignment()
    yield _compare_parakeet()


def _join_sentences(count: int) -> tuple[InMemoryAudio, str]:
    paths = sorted(LJSPEECH_DIRECTORY.glob("*.flac"))[:count]
    samples = np.concatenate([audio.read(0, audio.duration) for audio in map(load_audio, paths)])
    texts = (path.with_suffix(".txt").read_text(encoding="utf-8").strip() for path in paths)
    return InMemoryAudio(samples), "\n".join(texts)


def _compare_full_alignment() -> Iterator[Measurement]:
    """Run the command of this code and of the release, with the same heads, on one thread."""
    with TemporaryDirectory() as temp_name:
        directory = Path(temp_name)
        audio_path, site, release_site = (directory / n for n in ("talk.wav", "new", "old"))
        command = [*MODULE_COMMAND, "align", str(audio_path), "--language=en"]
        command += ["-o", str(directory / "output.ctm")]
        common_variables = {"OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
        for count in SENTENCE_COUNTS:
            audio, text = _join_sentences(count)
            audio_path.write_bytes(encode_wav_clip(audio, 0, audio.duration))
            audio_path.with_suffix(".txt").write_text(text, encoding="utf-8")
            variables = {
                **common_variables,
                "DOSLOVA_DATA": str(site),
                "DOSLOVA_FEATURE_CACHE_GB": "0",
            }
            run = run_timed_command(command, variables)
            _copy_bootstrap_model(site, release_site)
            variables = build_release_variables(
                {**common_variables, "DOSLOVA_DATA": str(release_site)}
            )
            baseline = run_timed_command(command, variables)
            if count != SENTENCE_COUNTS[0]:
                name = f"align, {audio.duration:.0f} s: × the speed of 0.1.0"
                note = f"{run.cpu_seconds:.1f} against {baseline.cpu_seconds:.1f} CPU seconds"
                target = TARGET_SPEEDUP if count == SENTENCE_COUNTS[-1] else None
                yield Measurement(name, baseline.cpu_seconds / run.cpu_seconds, target, note=note)


def _copy_bootstrap_model(site: Path, release_site: Path) -> None:
    [source_path] = site.rglob(SETTINGS_FILENAME)
    path = release_site / source_path.relative_to(site)
    shutil.copytree(source_path.parent, path.parent, dirs_exist_ok=True)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format": 1}), encoding="utf-8")


def _compare_parakeet() -> Measurement:
    """Alternate the two, so that both run under the same load."""
    audio, _text = _join_sentences(SENTENCE_COUNTS[-1])
    backends, seconds = (QUANTIZED_BACKEND, FLOAT32_BACKEND), np.zeros(2)
    encoders = [ParakeetEncoder(PARAKEET_MODEL, backend) for backend in backends]
    with use_single_thread():
        for block_index in range(PARAKEET_BLOCK_COUNT):
            samples = Block(audio, block_index).read_window()
            for index, encoder in enumerate(encoders):
                start_time = time.process_time()
                encoder.encode_windows([samples])
                seconds[index] += time.process_time() - start_time
    note = "{:.1f} against {:.1f} CPU seconds a block".format(*seconds / PARAKEET_BLOCK_COUNT)
    name = "Parakeet's encoder: × the speed of Transformers in float32"
    return Measurement(name, seconds[1] / seconds[0], TARGET_SPEEDUP, note=note)
