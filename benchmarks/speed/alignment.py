"""`doslova align --fast`: its time beside `mfa align`, and its accuracy on TIMIT."""

import os
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from aligner.mfa.command import run_mfa
from aligner.mfa.environment import MfaEnvironment
from aligner.mfa.training import write_corpus
from aligner.progress import ignore_progress
from audio.clips import encode_wav_clip
from benchmarks.aligner.boundaries import ENGLISH_DIRECTORY, measure_word_errors
from benchmarks.aligner.mfa import get_czech_archive, load_utterances
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import CZECH_DEV_AUDIO, CZECH_DEV_TRANSCRIPT, load_audio
from benchmarks.harness.release import MODULE_COMMAND
from benchmarks.harness.server import CommandRun, run_timed_command
from timedtext.formats.ctm import parse_ctm
from timedtext.formats.registry import read_transcript, write_transcript

TARGET_SPEEDUP, TARGET_TIMIT_ERROR_MS = 2, 19
SMALL_INPUT_SECONDS = 120


def run_align(path: Path, language_code: str, output_path: Path) -> CommandRun:
    # The bytecode cache is enabled, as in a normal installation.
    variables = {"DOSLOVA_DATA": str(output_path.with_name("site")), "PYTHONDONTWRITEBYTECODE": ""}
    arguments = ("align", path, "--fast", "--language", language_code, "-o", output_path)
    return run_timed_command([*MODULE_COMMAND, *arguments], variables)


def measure_alignment_accuracy() -> Iterator[Measurement]:
    with TemporaryDirectory() as temp_name:
        output_path = Path(temp_name, "timit.ctm")
        run_align(ENGLISH_DIRECTORY / "timit", "en", output_path)
        transcripts = parse_ctm(output_path.read_text(encoding="utf-8"))
    words = {f"{stem}.flac": list(item.iter_words()) for stem, item in transcripts.items()}
    yield from measure_word_errors("TIMIT, compact model", words, TARGET_TIMIT_ERROR_MS, None)


def measure_alignment_speed() -> Iterator[Measurement]:
    """Align czech/dev and its start. Both read WAV, and MFA also gets the pronunciations."""
    environment = MfaEnvironment.from_environ()
    if not environment.is_installed:
        print("MFA is not installed, so its figures are skipped: run `make mfa`.", file=sys.stderr)
        return
    for seconds in (SMALL_INPUT_SECONDS, load_audio(CZECH_DEV_AUDIO).duration):
        with TemporaryDirectory() as temp_name:
            mfa_run = _time_mfa(environment, seconds, Path(temp_name))
            run = _time_doslova(seconds, Path(temp_name))
        note = (
            f"{run.cpu_seconds:.1f} against {mfa_run.cpu_seconds:.1f} CPU seconds; "
            f"wall time {run.wall_seconds:.1f} against {mfa_run.wall_seconds:.1f} s"
        )
        name = f"align --fast, {seconds / 60:.0f} minutes: × the speed of `mfa align`"
        yield Measurement(name, mfa_run.cpu_seconds / run.cpu_seconds, TARGET_SPEEDUP, note=note)


def _time_doslova(seconds: float, directory: Path) -> CommandRun:
    audio_path, transcript = directory / "talk.wav", read_transcript(CZECH_DEV_TRANSCRIPT)
    audio_path.write_bytes(encode_wav_clip(load_audio(CZECH_DEV_AUDIO), 0, seconds))
    segments = tuple(segment for segment in transcript.segments if segment.end <= seconds)
    write_transcript(replace(transcript, segments=segments), audio_path.with_suffix(".vtt"))
    # The first run after an installation compiles the search.
    run_align(audio_path, "cs", directory / "first.ctm")
    return run_align(audio_path, "cs", directory / "output.ctm")


def _time_mfa(environment: MfaEnvironment, seconds: float, directory: Path) -> CommandRun:
    corpus_directory, dictionary_path = directory / "corpus", directory / "words.dict"
    utterances = [item for item in load_utterances(CZECH_DEV_AUDIO) if item[1].end <= seconds]
    write_corpus(utterances, corpus_directory, dictionary_path, ignore_progress)
    arguments = (
        corpus_directory,
        dictionary_path,
        get_czech_archive(environment),
        directory / "out",
    )
    start_times, start_time = os.times(), time.perf_counter()
    run_mfa(environment, directory, "align", *arguments)
    cpu_seconds = sum(os.times()[2:4]) - sum(start_times[2:4])
    return CommandRun("", time.perf_counter() - start_time, cpu_seconds)
