"""The Montreal Forced Aligner (MFA) as a baseline. Its model is cached in .cache/mfa-czech."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.mfa.client import get_shared_client
from aligner.mfa.engine import MfaEngine
from aligner.mfa.environment import MfaEnvironment
from aligner.mfa.model import MfaModel
from aligner.mfa.training import MfaUtterance, train_mfa_model
from aligner.progress import ignore_progress
from aligner.tokenization import build_tokens
from aligner.types import Passage
from aligner.verification.verifier import verify_passage
from benchmarks.aligner.verdicts import load_cases, measure_verdict_rates
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    CZECH_DEV_AUDIO,
    CZECH_TRAIN_DIRECTORY,
    EMISSION_CACHE_BYTES,
    load_alignment_model,
    load_audio,
    load_lexicon,
    read_manual_transcript,
)
from benchmarks.harness.paths import REPOSITORY_ROOT

MODEL_ARCHIVE = REPOSITORY_ROOT / ".cache" / "mfa-czech" / "czech.zip"
# In the order of the values that `_time_task` returns.
CLOCK_NAMES = ("CPU", "wall")


def measure_mfa() -> Iterator[Measurement]:
    environment = MfaEnvironment.from_environ()
    if not environment.is_installed:
        print("MFA is not installed, so its figures are skipped: run `make mfa`.", file=sys.stderr)
        return
    with TemporaryDirectory() as temp_name:
        temp_directory, audio = Path(temp_name), load_audio(CZECH_DEV_AUDIO)
        language = load_lexicon("cs").language
        model = MfaModel.from_archive(
            get_czech_archive(environment), temp_directory / "model", language
        )
        engine = MfaEngine(model, get_shared_client(environment))
        cases = load_cases()
        results = [(case, engine.verify_passage(audio, case.build_passage())) for case in cases]
        # MFA never flags, so its "not accepted" rates equal its rejection rates.
        for measurement in measure_verdict_rates("MFA", results, {}):
            if "rejected" in measurement.name:
                yield measurement
        # The bootstrap model is as fast as a trained one.
        cache = BlockCache(temp_directory / "emissions", EMISSION_CACHE_BYTES)
        emissions = CachedEmissions(load_alignment_model("cs"), audio, "dev", cache)
        passages = [case.build_passage() for case in cases if case.kind == "correct"]
        yield from compare_verdict_time(engine, emissions, passages)


def get_czech_archive(environment: MfaEnvironment) -> Path:
    """Return MFA's model of czech/train, and train it unless it is cached."""
    if not MODEL_ARCHIVE.exists():
        MODEL_ARCHIVE.parent.mkdir(parents=True, exist_ok=True)
        paths = sorted(CZECH_TRAIN_DIRECTORY.glob("*.opus"))
        utterances = [utterance for path in paths for utterance in load_utterances(path)]
        train_mfa_model(environment, utterances, MODEL_ARCHIVE, ignore_progress)
    return MODEL_ARCHIVE


def compare_verdict_time(
    engine: MfaEngine, emissions: CachedEmissions, passages: list[Passage]
) -> Iterator[Measurement]:
    """Interleave both aligners, so that they run under the same load."""
    emissions.prefetch_emissions(0, emissions.audio.duration)
    seconds = [
        (
            _time_task(partial(verify_passage, emissions, passage), time.process_time),
            # MFA's CPU time is that of its server process.
            _time_task(
                partial(engine.verify_passage, emissions.audio, passage),
                lambda: engine.client.cpu_seconds,
            ),
        )
        for passage in passages
    ]
    doslova_times, mfa_times = 1000 * np.median(seconds, axis=0)
    for clock, doslova_ms, mfa_ms in zip(CLOCK_NAMES, doslova_times, mfa_times, strict=True):
        note = f"median of {len(passages)}: {doslova_ms:.2f} ms against {mfa_ms:.2f} ms"
        name = f"verdict: times faster than MFA with its model loaded, {clock}"
        yield Measurement(name, mfa_ms / doslova_ms, 3, note=note)


def load_utterances(audio_path: Path) -> list[MfaUtterance]:
    audio, lexicon = load_audio(audio_path), load_lexicon("cs")
    return [
        (audio, Passage(segment.start, segment.end, build_tokens(segment.words, lexicon)))
        for segment in read_manual_transcript(audio_path.with_suffix(".vtt")).segments
    ]


def _time_task(task: Callable[[], object], cpu_clock: Callable[[], float]) -> tuple[float, float]:
    """Run `task`, and return its CPU time and its wall time in seconds."""
    cpu_start, wall_start = cpu_clock(), time.perf_counter()
    task()
    return cpu_clock() - cpu_start, time.perf_counter() - wall_start
