"""The accuracy and speed of the pretrained draft models, from a file to a transcript."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import click
import numpy as np
from faster_whisper import WhisperModel

from aligner.pretrained import PARAKEET_MODEL
from aligner.transducer.encoder import load_parakeet_encoder
from aligner.transducer.network import load_transducer
from audio.source import open_audio
from benchmarks.harness.drafts import (
    CONVERTED_MODEL_DIRECTORY,
    PARAKEET,
    build_wer_measurement,
    load_draft,
    measure_wer_difference,
    score_dev_transcript,
)
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import CZECH_DEV_AUDIO, disable_feature_cache
from benchmarks.harness.paths import SHARED_DATA_DIRECTORY
from benchmarks.retraining import prepare_pretrained_whisper
from recognizer.pretrained import (
    CPU_MINUTES_PER_SPEECH_HOUR,
    VOTING_MODEL,
    prepare_transcriber,
)
from recognizer.vad import segment_at_pauses
from recognizer.whisper.inference import DEFAULT_WHISPER_MODEL
from scoring.pairing import Pairing, pair
from scoring.profiles import load_builtin_profile
from scoring.reading import Reader
from scoring.report import Score, evaluate
from scoring.types import convert_transcript_to_source
from timedtext.records import Transcript
from timedtext.segmentation.fragments import TimedFragment, build_segments

CALLS_DIRECTORY = SHARED_DATA_DIRECTORY / "english" / "calls"
# The models are compared on one training call in this many.
TRAINING_CALL_STRIDE = 8
TARGET_SPEEDUP = 3
BASELINE_NAME = "plain faster-whisper"
RESAMPLE_COUNT = 2000

type FileTranscriber = Callable[[Path], Transcript]


@dataclass
class SystemRun:
    """One system's results, with one item per file."""

    transcripts: dict[Path, Transcript] = field(default_factory=dict)
    cpu_seconds: list[float] = field(default_factory=list)


def build_product_transcriber(model_name: str, language: str) -> FileTranscriber:
    """As in a job worker, Whisper is loaded for each file, and Parakeet once, before the timing."""
    transcriber = prepare_transcriber(model_name, CONVERTED_MODEL_DIRECTORY)
    if model_name == PARAKEET_MODEL:
        load_parakeet_encoder(model_name)
        load_transducer(model_name, None)

    def transcribe_file(path: Path) -> Transcript:
        with disable_feature_cache(), open_audio(path) as audio:
            return transcriber(audio, language)

    return transcribe_file


def build_baseline_transcriber(language: str) -> FileTranscriber:
    """Return faster-whisper with word times and voice detection. Its loading is not timed."""
    model_directory = prepare_pretrained_whisper(DEFAULT_WHISPER_MODEL)
    model = WhisperModel(str(model_directory), device="cpu", compute_type="int8")

    def transcribe_file(path: Path) -> Transcript:
        with open_audio(path) as audio:
            samples = audio.read(0, audio.duration)
        outputs, _ = model.transcribe(samples, language, word_timestamps=True, vad_filter=True)
        segments = []
        for output in outputs:
            fragments = [TimedFragment(word.word, word.start, word.end) for word in output.words]
            segments += build_segments(output.text, output.start, output.end, fragments)
        return Transcript(tuple(segments))

    return transcribe_file


def run_systems(
    transcribers: Mapping[str, FileTranscriber], paths: Sequence[Path]
) -> dict[str, SystemRun]:
    """Alternate between the systems, so that a change in the machine's load affects them alike."""
    runs = {name: SystemRun() for name in transcribers}
    for path in paths:
        for name, run in runs.items():
            start_time = time.process_time()
            run.transcripts[path] = transcribers[name](path)
            run.cpu_seconds.append(time.process_time() - start_time)
            click.echo(f"{path.name}, {name}: {run.cpu_seconds[-1]:.1f} CPU s", err=True)
    return runs


def score_calls(transcripts: Mapping[Path, Transcript]) -> Score:
    """Score each call as a whole. The references spell numbers out, so digits are expanded."""
    units = []
    for path, transcript in transcripts.items():
        hypothesis = convert_transcript_to_source(transcript, "draft", path.stem)
        units += pair(Reader().read(path.with_suffix(".vtt")), hypothesis, whole=True).units
    profile = load_builtin_profile("en").with_settings(numerals="expand")
    return evaluate("", Pairing(units), (load_builtin_profile("strict"), profile))[1]


def measure_ratio(
    name: str,
    numerators: Sequence[float],
    denominators: Sequence[float],
    target: float | None = None,
) -> Measurement:
    """Return the ratio of two sums over files, with its 95% bootstrap interval in the note."""
    values = np.array([numerators, denominators])
    indexes = np.random.default_rng(0).choice(len(numerators), (RESAMPLE_COUNT, len(numerators)))
    low, high = np.percentile(np.divide(*values[:, indexes].sum(axis=-1)), [2.5, 97.5])
    ratio = round(sum(numerators) / sum(denominators), 1)
    return Measurement(name, ratio, target, note=f"[{low:.1f}, {high:.1f}]")


def compute_speech_hours(path: Path) -> float:
    with open_audio(path) as audio:
        segments = segment_at_pauses(audio).segments
    return sum(segment.end - segment.start for segment in segments) / 3600


def measure_drafting_cost(name: str, run: SystemRun, speech_hours: Sequence[float]) -> Measurement:
    cpu_minutes = [seconds / 60 for seconds in run.cpu_seconds]
    return measure_ratio(f"{name}: CPU min per speech hour", cpu_minutes, speech_hours)


def measure_calls(stride: int = 1) -> Iterator[Measurement]:
    """Compare Parakeet with plain large-v3-turbo on one call in `stride` of english/calls/dev."""
    transcribers = {
        "Parakeet": build_product_transcriber(PARAKEET_MODEL, "en"),
        BASELINE_NAME: build_baseline_transcriber("en"),
    }
    paths = sorted((CALLS_DIRECTORY / "dev").glob("*.opus"))[::stride]
    runs = run_systems(transcribers, paths)
    speech_hours = [compute_speech_hours(path) for path in paths]
    scores = {name: score_calls(run.transcripts) for name, run in runs.items()}
    for name, run in runs.items():
        yield build_wer_measurement(f"calls/dev, {name}", scores[name])
        yield Measurement(f"calls/dev, {name}: CPU s", round(sum(run.cpu_seconds)))
        yield measure_drafting_cost(f"calls/dev, {name}", run, speech_hours)
    yield measure_wer_difference(
        f"calls/dev: WER minus that of {BASELINE_NAME} (points)",
        scores["Parakeet"],
        scores[BASELINE_NAME],
        target=0,
    )
    yield measure_ratio(
        f"calls/dev: times as fast as {BASELINE_NAME}",
        runs[BASELINE_NAME].cpu_seconds,
        runs["Parakeet"].cpu_seconds,
        TARGET_SPEEDUP,
    )


def measure_models() -> Iterator[Measurement]:
    """Measure the choices of a collection, for the time estimates beside them."""
    paths = sorted((CALLS_DIRECTORY / "train").glob("*.opus"))[::TRAINING_CALL_STRIDE]
    speech_hours = [compute_speech_hours(path) for path in paths]
    transcribers = {
        name: build_product_transcriber(name, "en")
        for name in CPU_MINUTES_PER_SPEECH_HOUR
        if name != VOTING_MODEL
    }
    scores = {}
    for model_name, run in run_systems(transcribers, paths).items():
        name = f"calls/train, {Path(model_name).name}"
        scores[model_name] = score_calls(run.transcripts)
        yield build_wer_measurement(name, scores[model_name])
        yield measure_drafting_cost(name, run, speech_hours)
    yield measure_wer_difference(
        "calls/train: Parakeet's WER minus turbo's (points)",
        scores[PARAKEET_MODEL],
        scores[DEFAULT_WHISPER_MODEL],
    )


def measure_czech() -> Iterator[Measurement]:
    draft = load_draft(PARAKEET, CZECH_DEV_AUDIO)
    yield build_wer_measurement("czech/dev, Parakeet", score_dev_transcript(draft))


ROWS: dict[str, Callable[[], Iterator[Measurement]]] = {
    "calls": measure_calls,
    "calls-sample": partial(measure_calls, stride=3),
    "models": measure_models,
    "czech": measure_czech,
}


def run_benchmark() -> Iterator[Measurement]:
    yield from measure_calls()
    yield from measure_models()
    yield from measure_czech()
