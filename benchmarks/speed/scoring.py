"""`doslova score` on one long piece with 20% errors, beside release 0.1.0, in CPU seconds."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.paths import REPOSITORY_ROOT
from benchmarks.harness.release import MODULE_COMMAND, build_release_variables
from benchmarks.harness.server import run_timed_command
from benchmarks.scoring import generate_corpus, write_trn

SMALL_WORD_COUNT, LARGE_WORD_COUNT = 10_000, 100_000
# Release 0.1.0 refuses a longer piece with alternatives.
MAX_RELEASE_LATTICE_WORD_COUNT = 80_000
COUNT_KEYS = ("words", "substitutions", "deletions", "insertions", "characters")


class ScoringRun(NamedTuple):
    counts: list[object]
    cpu_seconds: float


def run_score_command(variables: Mapping[str, str], paths: tuple[Path, Path]) -> ScoringRun:
    # Enable the bytecode cache, as in a normal installation.
    variables = {**variables, "PYTHONDONTWRITEBYTECODE": "", "OMP_NUM_THREADS": "1"}
    run = run_timed_command([*MODULE_COMMAND, "score", *paths, "--json"], variables)
    counts = [report[key] for report in json.loads(run.output) for key in COUNT_KEYS]
    return ScoringRun(counts, run.cpu_seconds)


def write_piece(directory: Path, word_count: int, has_alternatives: bool) -> tuple[Path, Path]:
    corpus = generate_corpus(word_count, word_count)
    references = corpus.references_with_alternatives if has_alternatives else corpus.references
    return (
        write_trn(directory / "ref.trn", references),
        write_trn(directory / "hyp.trn", corpus.hypotheses),
    )


def measure_piece_sizes(directory: Path, has_alternatives: bool) -> Iterator[Measurement]:
    current_variables = {"PYTHONPATH": str(REPOSITORY_ROOT)}
    release_variables = build_release_variables({})
    label = "with alternatives" if has_alternatives else "plain"
    cpu_seconds = []
    for word_count in (SMALL_WORD_COUNT, LARGE_WORD_COUNT):
        paths = write_piece(directory, word_count, has_alternatives)
        if word_count == SMALL_WORD_COUNT:
            # The first run of each version may compile its search.
            for variables in (current_variables, release_variables):
                run_score_command(variables, paths)
        run = run_score_command(current_variables, paths)
        note = "over the size limit of 0.1.0"
        if not has_alternatives or word_count <= MAX_RELEASE_LATTICE_WORD_COUNT:
            baseline = run_score_command(release_variables, paths)
            assert run.counts == baseline.counts, (run.counts, baseline.counts)
            note = f"0.1.0: {baseline.cpu_seconds:.1f} s, with equal counts"
        cpu_seconds.append(run.cpu_seconds)
        name = f"scoring {word_count:,} words as one piece, {label}: CPU s"
        yield Measurement(name, run.cpu_seconds, lower_is_better=True, note=note)
    size_ratio = LARGE_WORD_COUNT / SMALL_WORD_COUNT
    name = f"scoring one piece, {label}: time ratio for {size_ratio:.0f}× the words"
    yield Measurement(name, cpu_seconds[1] / cpu_seconds[0], size_ratio, lower_is_better=True)


def measure_long_piece() -> Iterator[Measurement]:
    with TemporaryDirectory() as temp_name:
        for has_alternatives in (False, True):
            yield from measure_piece_sizes(Path(temp_name), has_alternatives)
