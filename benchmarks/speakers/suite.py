"""Speaker diarization: accuracy, CPU time and memory."""

import csv
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from aligner.acoustic.block_cache import BlockCache, set_feature_cache
from aligner.acoustic.cache import CachedEmissions
from aligner.acoustic.encoder import load_encoder
from aligner.frames import BLOCK_SECONDS, FRAMES_PER_SECOND
from aligner.pretrained import PARAKEET_MODEL, WHISPER_SMALL_MODEL
from aligner.transducer.encoder import load_parakeet_encoder
from audio.decode import SAMPLE_RATE
from audio.playback import create_playback_copy
from audio.source import InMemoryAudio, PlaybackAudio
from audio.types import Waveform
from benchmarks.harness.corpora import CALLS
from benchmarks.harness.drafts import CONVERTED_MODEL_DIRECTORY, PARAKEET, load_draft
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    CZECH_DEV_AUDIO,
    CZECH_DEV_TRANSCRIPT,
    EMISSION_CACHE_BYTES,
    FEATURE_CACHE,
    align_words,
    load_audio,
    load_bootstrap_model,
)
from benchmarks.harness.paths import SHARED_DATA_DIRECTORY
from benchmarks.harness.proportions import measure_proportion
from benchmarks.speakers.scoring import DiarizationScores, measure_percentage
from recognizer.diarization.assignment import SpeakerTimeline
from recognizer.diarization.channels import list_channels
from recognizer.diarization.matching import match_voices
from recognizer.diarization.pipeline import diarize_audio
from recognizer.pretrained import prepare_transcriber
from timedtext.formats.registry import read_transcript
from timedtext.records import Segment

ENGLISH_DIRECTORY = SHARED_DATA_DIRECTORY / "english"
STEREO_TARGET, MONO_TARGET = 99, 95
MAX_CPU_PERCENTAGE, MAX_MEMORY_GIGABYTES = 25, 3
LONG_RECORDING_HOURS = 4
TIMED_CALL_STRIDE = 5


def measure_calls(is_stereo: bool) -> Iterator[Measurement]:
    """Label Parakeet's drafts of the mono mixes. No speaker count is given."""
    set_feature_cache(FEATURE_CACHE)
    scores = DiarizationScores()
    for path in CALLS.list_recordings("dev"):
        audio = load_audio(path)
        turns = diarize_audio(audio, list_channels(path) if is_stereo else []).turns
        reference = read_transcript(path.with_suffix(".vtt")).segments
        draft = load_draft(PARAKEET, path, CALLS.language_code).segments
        scores.add_recording(reference, turns, audio.duration, draft)
    name, target = ("stereo", STEREO_TARGET) if is_stereo else ("mono", MONO_TARGET)
    yield from scores.iter_measurements(f"calls/dev, {name}", target)


def measure_czech() -> Iterator[Measurement]:
    set_feature_cache(FEATURE_CACHE)
    audio, scores = load_audio(CZECH_DEV_AUDIO), DiarizationScores()
    reference = read_transcript(CZECH_DEV_TRANSCRIPT).segments
    draft = load_draft(PARAKEET, CZECH_DEV_AUDIO).segments
    turns = diarize_audio(audio).turns
    scores.add_recording(reference, turns, audio.duration, draft)
    yield from scores.iter_measurements("czech/dev")
    note = f"of {len({segment.speaker for segment in reference})}"
    yield Measurement("czech/dev: speakers", len({turn.speaker for turn in turns}), note=note)


def measure_meetings() -> Iterator[Measurement]:
    """The reference turns are the spans of the aligned words."""
    scores = DiarizationScores()
    for path in sorted((ENGLISH_DIRECTORY / "ami").glob("*.flac")):
        with path.with_suffix(".words.tsv").open(encoding="utf-8") as file:
            reference = [
                Segment(float(row["start"]), float(row["end"]), speaker=row["speaker"])
                for row in csv.DictReader(file, delimiter="\t")
            ]
        audio = load_audio(path)
        scores.add_recording(reference, diarize_audio(audio).turns, audio.duration)
    yield from scores.iter_measurements("ami")


def measure_single_speakers() -> Iterator[Measurement]:
    """Join the clips of each of LibriSpeech's readers, and those of LJ Speech."""
    paths = sorted((ENGLISH_DIRECTORY / "librispeech").glob("*.flac"))
    groups = [list(group) for _, group in groupby(paths, lambda path: path.name.split("-")[0])]
    groups.append(sorted((ENGLISH_DIRECTORY / "ljspeech").glob("*.flac")))
    outcomes = []
    for group in groups:
        clips = [audio.read(0, audio.duration) for audio in map(load_audio, group)]
        turns = diarize_audio(InMemoryAudio(np.concatenate(clips))).turns
        outcomes.append(len({turn.speaker for turn in turns}) == 1)
    yield measure_proportion("one-speaker recordings with one speaker", outcomes, 100)


def measure_suggestions() -> Iterator[Measurement]:
    """Match the voices of each call against those of the other calls, by their reference turns."""
    set_feature_cache(FEATURE_CACHE)
    voices = {}
    for path in CALLS.list_recordings("dev"):
        chunks = diarize_audio(load_audio(path), speaker_count=1).chunks
        timeline = SpeakerTimeline(read_transcript(path.with_suffix(".vtt")).segments)
        seconds = timeline.compute_spoken_seconds(chunks.ranges / FRAMES_PER_SECOND)
        for name, weights in zip(timeline.speakers, seconds.T, strict=True):
            voices[name, path] = np.average(chunks.embeddings, 0, weights)
    known_outcomes, wrong_outcomes = [], []
    for path in CALLS.list_recordings("dev"):
        queries = {key: voice for key, voice in voices.items() if key[1] == path}
        candidates = {key: voice for key, voice in voices.items() if key[1] != path}
        names = {query[0]: match[0] for query, match in match_voices(queries, candidates).items()}
        for name, _ in queries:
            wrong_outcomes.append(names.get(name, name) != name)
            if any(name == other_name for other_name, _ in candidates):
                known_outcomes.append(names.get(name) == name)
    yield measure_proportion("recurring voices that get their name suggested", known_outcomes)
    yield measure_proportion("all voices that get a wrong name suggested", wrong_outcomes)


def measure_cpu_time() -> Iterator[Measurement]:
    """Compare with the playback copy, Parakeet's draft and its alignment. Loading is not timed."""
    model = load_bootstrap_model(CALLS.language_code)
    transcribe = prepare_transcriber(PARAKEET_MODEL, CONVERTED_MODEL_DIRECTORY)
    load_parakeet_encoder(PARAKEET_MODEL)
    load_encoder(model.encoder)
    # The first call compiles and loads what the others reuse, and is left out.
    paths = CALLS.list_recordings("dev")[::TIMED_CALL_STRIDE]
    rows = []
    for path in [min(paths, key=lambda path: path.stat().st_size), *paths]:
        with TemporaryDirectory() as directory:
            cache = BlockCache(Path(directory, "cache"), EMISSION_CACHE_BYTES)
            set_feature_cache(cache)
            times = [time.process_time()]
            create_playback_copy(path, playback_path := Path(directory, "playback.m4a"))
            audio = PlaybackAudio(playback_path)
            draft = transcribe(audio, CALLS.language_code)
            align_words(CachedEmissions(model, audio, "", cache), draft, CALLS.language_code)
            times.append(time.process_time())
            for feature_cache, channels in ((cache, []), (cache, list_channels(path)), (None, [])):
                set_feature_cache(feature_cache)
                diarize_audio(audio, channels)
                times.append(time.process_time())
        rows.append(np.diff(times))
    for column, name in enumerate(("mono", "stereo", "mono, uncached"), 1):
        pairs = [(row[column], row[0]) for row in rows[1:]]
        yield measure_percentage(
            f"CPU time added to an import, {name}", pairs, MAX_CPU_PERCENTAGE, True
        )


class LoopedAudio:
    """Repeats whole blocks of `samples`, so that the encoder's cached output repeats too."""

    def __init__(self, samples: Waveform, duration: float) -> None:
        block_samples = BLOCK_SECONDS * SAMPLE_RATE
        self._samples = samples[: len(samples) // block_samples * block_samples]
        self.duration = duration

    def read(self, start: float, end: float) -> Waveform:
        indices = np.arange(round(start * SAMPLE_RATE), round(end * SAMPLE_RATE))
        return self._samples[indices % len(self._samples)]


def diarize_long_recording() -> tuple[float, float]:
    """Return this process's peak memory in gigabytes, and its CPU seconds."""
    set_feature_cache(FEATURE_CACHE)
    load_encoder(WHISPER_SMALL_MODEL)
    source = load_audio(CZECH_DEV_AUDIO)
    diarize_audio(LoopedAudio(source.read(0, source.duration), LONG_RECORDING_HOURS * 3600))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, time.process_time()


def measure_memory() -> Iterator[Measurement]:
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        gigabytes, cpu_seconds = executor.submit(diarize_long_recording).result()
    yield Measurement("four hours: peak memory (GB)", gigabytes, MAX_MEMORY_GIGABYTES, True)
    yield Measurement("four hours: CPU minutes", cpu_seconds / 60)


ROWS: dict[str, Callable[[], Iterator[Measurement]]] = {
    "stereo": partial(measure_calls, is_stereo=True),
    "mono": partial(measure_calls, is_stereo=False),
    "czech": measure_czech,
    "ami": measure_meetings,
    "one-speaker": measure_single_speakers,
    "suggestions": measure_suggestions,
    "cpu": measure_cpu_time,
    "memory": measure_memory,
}


def run_benchmark() -> Iterator[Measurement]:
    for measure_row in ROWS.values():
        yield from measure_row()
