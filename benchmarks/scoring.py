"""Scoring against jiwer and sclite, in CPU seconds on generated text with about 20% errors."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import NamedTuple

import jiwer

from benchmarks.harness.measurement import Measurement
from scoring.alignment.align import Conventions
from scoring.counts import Counts, count, sum_counts
from scoring.pairing import pair
from scoring.profiles import load_builtin_profile
from scoring.reading import Reader
from scoring.scorer import score_units

CORPUS_WORD_COUNT = 1_000_000
UTTERANCE_WORD_COUNT = 20
RECORDING_WORD_COUNT = 35_000
VOCABULARY_SIZE = 30_000
# On average, one reference word in this many has alternatives.
WORDS_PER_ALTERNATIVE = 20
# The percentages of correct, substituted and deleted words, and of words followed by an insertion.
OUTCOME_WEIGHTS = [80, 12, 4, 4]
SCORE_COMMAND = (sys.executable, "-m", "transcribe", "score")
# A child inherits its parent's peak memory, so a small intermediate process runs the command.
RESOURCE_USAGE_SCRIPT = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "usage = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)"
)


class GeneratedCorpus(NamedTuple):
    references: list[str]
    references_with_alternatives: list[str]
    hypotheses: list[str]


class CommandResult(NamedTuple):
    output: str
    cpu_seconds: float
    peak_megabytes: float


def generate_corpus(word_count: int, utterance_word_count: int) -> GeneratedCorpus:
    """Generate utterances of random words whose frequencies follow Zipf's law."""
    rng = random.Random(0)
    vocabulary = [
        "".join(rng.choices(ascii_lowercase, k=rng.randint(2, 8))) for _ in range(VOCABULARY_SIZE)
    ]
    cumulative_weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY_SIZE + 1)))
    corpus = GeneratedCorpus([], [], [])
    for _ in range(word_count // utterance_word_count):
        words = rng.choices(vocabulary, cum_weights=cumulative_weights, k=utterance_word_count)
        substitutes = rng.choices(vocabulary, cum_weights=cumulative_weights, k=len(words))
        word_pairs = list(zip(words, substitutes, strict=True))
        with_alternatives = [
            word if rng.randrange(WORDS_PER_ALTERNATIVE) else f"{{ {word} / {substitute} / @ }}"
            for word, substitute in word_pairs
        ]
        hypothesis = [
            rng.choices([word, substitute, "", f"{word} {substitute}"], OUTCOME_WEIGHTS)[0]
            for word, substitute in word_pairs
        ]
        corpus.references.append(" ".join(words))
        corpus.references_with_alternatives.append(" ".join(with_alternatives))
        corpus.hypotheses.append(" ".join(filter(None, hypothesis)))
    return corpus


def time_function[T](function: Callable[[], T]) -> tuple[T, float]:
    """Return the result of `function`, and the minimum CPU time of three calls in seconds."""
    cpu_seconds = []
    for _ in range(3):
        start_time = time.process_time()
        result = function()
        cpu_seconds.append(time.process_time() - start_time)
    return result, min(cpu_seconds)


def profile_command(*command: str | Path) -> CommandResult:
    wrapped_command = [sys.executable, "-c", RESOURCE_USAGE_SCRIPT, *command]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    stdout = subprocess.check_output(wrapped_command, text=True, env=environment).rstrip()
    output, _, usage = stdout.rpartition("\n")
    return CommandResult(output, *map(float, usage.split()))


def write_trn(path: Path, utterances: Sequence[str]) -> Path:
    lines = (f"{text} (s{index % 100}_{index})\n" for index, text in enumerate(utterances))
    path.write_text("".join(lines))
    return path


def compare_with_jiwer(references: list[str], hypotheses: list[str]) -> Iterator[Measurement]:
    counts, seconds = time_function(lambda: count(references, hypotheses))
    baseline, baseline_seconds = time_function(lambda: jiwer.process_words(references, hypotheses))
    assert counts[1:] == (baseline.substitutions, baseline.deletions, baseline.insertions)
    note = f"{seconds:.2f} s against {baseline_seconds:.2f} s, with equal counts"
    name = "counting a million words: times faster than jiwer"
    yield Measurement(name, baseline_seconds / seconds, 5, note=note)


def compare_with_sclite(reference_path: Path, hypothesis_path: Path) -> Iterator[Measurement]:
    def count_errors_in_files() -> Counts:
        reference = Reader().read(reference_path)
        hypothesis = Reader(hypothesis=True).read(hypothesis_path)
        units = pair(reference, hypothesis, sclite=True).units
        conventions = Conventions(sclite=True, markup=True)
        profile = load_builtin_profile("sclite")
        results = score_units(units, [profile], conventions, characters=False)[profile]
        return sum_counts(result.words for result in results)

    name = "a million words with alternatives"
    report = profile_command(*SCORE_COMMAND, reference_path, hypothesis_path, "--sclite", "--json")
    note = f"{report.peak_megabytes:.0f} MB"
    yield Measurement(f"{name}: whole report, CPU s", report.cpu_seconds, note=note)
    if not shutil.which("sctk"):
        print("sctk is not installed, so sclite is skipped.", file=sys.stderr)
        return
    counts, seconds = time_function(count_errors_in_files)
    inputs = ("-r", str(reference_path), "-h", str(hypothesis_path))
    options = ("-i", "spu_id", "-f", "0", "-o", "rsum", "stdout")
    sclite_runs = [profile_command("sctk", "sclite", *inputs, *options) for _ in range(2)]
    baseline_seconds = min(run.cpu_seconds for run in sclite_runs)
    sum_row = next(line for line in sclite_runs[0].output.splitlines() if "Sum" in line)
    _, word_count, _, *error_counts = map(int, sum_row.replace("|", " ").split()[1:7])
    assert counts == (word_count, *error_counts)
    note = f"{seconds:.2f} s against {baseline_seconds:.2f} s, from files, with equal counts"
    yield Measurement(f"{name}: times faster than sclite", baseline_seconds / seconds, 3, note=note)


def measure_small_input(corpus: GeneratedCorpus, directory: Path) -> Measurement:
    paths = (
        write_trn(directory / "small.trn", corpus.references_with_alternatives[:20]),
        write_trn(directory / "small.hyp.trn", corpus.hypotheses[:20]),
    )
    seconds = min(profile_command(*SCORE_COMMAND, *paths).cpu_seconds for _ in range(3))
    return Measurement("doslova score on 20 utterances: CPU s", seconds, 0.5, lower_is_better=True)


def measure_long_utterance(directory: Path) -> Iterator[Measurement]:
    corpus = generate_corpus(RECORDING_WORD_COUNT, RECORDING_WORD_COUNT)
    hypothesis_path = write_trn(directory / "long.hyp.trn", corpus.hypotheses)
    for label, references in (
        ("plain", corpus.references),
        ("with alternatives", corpus.references_with_alternatives),
    ):
        reference_path = write_trn(directory / "long.trn", references)
        result = profile_command(*SCORE_COMMAND, reference_path, hypothesis_path, "--json")
        assert json.loads(result.output)[0]["utterances"] == 1
        yield Measurement(
            f"{RECORDING_WORD_COUNT:,} words as one utterance, {label}: MB",
            result.peak_megabytes,
            500,
            lower_is_better=True,
            note=f"{result.cpu_seconds:.1f} CPU s",
        )


def run_benchmark() -> Iterator[Measurement]:
    corpus = generate_corpus(CORPUS_WORD_COUNT, UTTERANCE_WORD_COUNT)
    yield from compare_with_jiwer(corpus.references, corpus.hypotheses)
    with TemporaryDirectory() as temp_name:
        directory = Path(temp_name)
        yield measure_small_input(corpus, directory)
        yield from measure_long_utterance(directory)
        yield from compare_with_sclite(
            write_trn(directory / "ref.trn", corpus.references_with_alternatives),
            write_trn(directory / "hyp.trn", corpus.hypotheses),
        )
