"""The commands whose time grows with the corpus, beside release 0.1.0 on the same data."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.paths import REPOSITORY_ROOT
from benchmarks.harness.release import MODULE_COMMAND, build_release_variables
from benchmarks.harness.server import CommandRun, run_timed_command

# Of 55 minutes and 7,273 words each.
RECORDING_COUNTS = (20, 110)
# The site of 8 million words.
FULL_RECORDING_COUNT = 1100
TARGET_SPEEDUP = 4
# It has about as many hits in 110 recordings as the query of `benchmarks scale` has in 1,100.
SEARCH_QUERY = "co"


class CommandResults(NamedTuple):
    runs: dict[str, CommandRun]
    exported_files: dict[str, bytes]


def run_commands(
    variables: Mapping[str, str], seeded_site: Path, directory: Path
) -> CommandResults:
    """Restore a backup of `seeded_site` under `directory`, and run the other commands there."""

    def run_doslova(site_name: str, *arguments: str | Path) -> CommandRun:
        site_variables = {
            **variables,
            "DOSLOVA_DATA": str(directory / site_name),
            # Enable the bytecode cache, as in a normal installation.
            "PYTHONDONTWRITEBYTECODE": "",
        }
        return run_timed_command([*MODULE_COMMAND, *arguments], site_variables)

    backup_path, export_directory = directory / "backup.zip", directory / "export"
    export_options = ("--collection", "Benchmark", "--format=vtt")
    shutil.copytree(seeded_site, directory / "original")
    run_doslova("original", "backup", backup_path)
    runs = {
        "restore": run_doslova("restored", "restore", backup_path),
        "reindex": run_doslova("restored", "reindex"),
        "export": run_doslova("restored", "export", *export_options, "-o", export_directory),
        "search": run_doslova("restored", "search", SEARCH_QUERY),
    }
    exported_files = {path.name: path.read_bytes() for path in export_directory.glob("*.vtt")}
    return CommandResults(runs, exported_files)


def run_both_versions(recording_count: int) -> tuple[CommandResults, CommandResults]:
    """Return the results of the release and of this code, on a site that the release seeds."""
    with TemporaryDirectory() as temp_name:
        directory, release_variables = Path(temp_name), build_release_variables({})
        site = directory / "seeded"
        command = [sys.executable, "-P", "-m", "benchmarks.scaling.site", str(recording_count)]
        run_timed_command(command, {**release_variables, "DOSLOVA_DATA": str(site)})
        return (
            run_commands(release_variables, site, directory / "release"),
            run_commands({"PYTHONPATH": str(REPOSITORY_ROOT)}, site, directory / "current"),
        )


def compare_results(
    recording_count: int, release: CommandResults, current: CommandResults
) -> Iterator[Measurement]:
    for command, run in current.runs.items():
        baseline = release.runs[command]
        note = (
            f"{run.wall_seconds:.1f} against {baseline.wall_seconds:.1f} s; "
            f"CPU time {run.cpu_seconds:.1f} against {baseline.cpu_seconds:.1f} s"
        )
        name = f"{recording_count} recordings: {command}, × the speed of 0.1.0"
        yield Measurement(name, baseline.wall_seconds / run.wall_seconds, note=note)
    hit_lines = current.runs["search"].output.splitlines()
    assert hit_lines and len(current.exported_files) == recording_count
    differences = [
        hit_lines != release.runs["search"].output.splitlines(),
        current.exported_files != release.exported_files,
    ]
    name = f"{recording_count} recordings: outputs that differ from 0.1.0's"
    note = f"{len(hit_lines):,} hits and {recording_count} files"
    yield Measurement(name, sum(differences), 0, lower_is_better=True, note=note)


def extrapolate_wall_seconds(recording_counts: Sequence[int], runs: Sequence[CommandRun]) -> float:
    """Return the time for FULL_RECORDING_COUNT on the line through a small and a large run."""
    (small_count, large_count), (small_run, large_run) = recording_counts, runs
    slope = (large_run.wall_seconds - small_run.wall_seconds) / (large_count - small_count)
    return large_run.wall_seconds + slope * (FULL_RECORDING_COUNT - large_count)


def measure_corpus_commands(
    recording_counts: Sequence[int] = RECORDING_COUNTS,
) -> Iterator[Measurement]:
    """Yield the ratios of wall time at both `recording_counts`, and at the size of the target."""
    result_pairs = []
    for recording_count in recording_counts:
        result_pairs.append(run_both_versions(recording_count))
        yield from compare_results(recording_count, *result_pairs[-1])
    for command in ("restore", "reindex", "export"):
        baseline_seconds, seconds = (
            extrapolate_wall_seconds(recording_counts, [result.runs[command] for result in results])
            for results in zip(*result_pairs, strict=True)
        )
        name = f"8 million words, extrapolated: {command}, × the speed of 0.1.0"
        note = f"{seconds:.0f} against {baseline_seconds:.0f} s"
        yield Measurement(name, baseline_seconds / seconds, TARGET_SPEEDUP, note=note)
    # A search takes time for each hit, whatever the size of the corpus.
    baseline_run, run = (results.runs["search"] for results in result_pairs[-1])
    name = f"search with {len(run.output.splitlines()):,} hits, × the speed of 0.1.0"
    yield Measurement(name, baseline_run.wall_seconds / run.wall_seconds, TARGET_SPEEDUP)
