"""`python -m benchmarks scale`: every route and command on one machine, at 100 and 1,000 hours."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.paths import REPOSITORY_ROOT
from benchmarks.harness.server import build_site_variables, run_site_module, time_command
from benchmarks.load.suite import run_load_test

SMALL_RECORDING_COUNT, FULL_RECORDING_COUNT = 110, 1100
PAGE_TARGET_MS = 200
STARTUP_TARGET_SECONDS = 0.5
DEMO_DIRECTORY = REPOSITORY_ROOT / "transcribe" / "demo"
# The files of each store, relative to the data directory.
STORAGE_PATTERNS = {"database": "doslova.sqlite3", "index": "search/doslova-*"}

# A `time_routes.RouteTiming` for each method and route.
RouteTimings = Mapping[str, Mapping[str, Any]]


def measure_startup_times(output_directory: Path) -> Iterator[Measurement]:
    commands: list[list[str | Path]] = [
        ["--help"],
        ["score", DEMO_DIRECTORY / "talk.truth.vtt", DEMO_DIRECTORY / "talk.json"],
        ["convert", DEMO_DIRECTORY / "talk.truth.vtt", output_directory / "talk.srt"],
        ["pronounce", "--language", "cs", "slovo"],
    ]
    # Enable the bytecode cache, as in a normal installation.
    variables = {"PYTHONDONTWRITEBYTECODE": ""}
    for arguments in commands:
        seconds = median(time_command(variables, *arguments) for _ in range(5))
        name = f"doslova {arguments[0]}, s"
        yield Measurement(name, seconds, STARTUP_TARGET_SECONDS, lower_is_better=True)


def time_site_commands(variables: Mapping[str, str], output_directory: Path) -> dict[str, float]:
    """Return the wall time in seconds of each command whose cost depends on the site's size."""
    backup_path = output_directory / "backup.zip"
    export_options = ("--collection", "Benchmark", "--format=vtt")
    restore_variables = {"DOSLOVA_DATA": str(output_directory / "restored")}
    return {
        "search": time_command(variables, "search", "práce"),
        "doctor": time_command(variables, "doctor"),
        "export": time_command(
            variables, "export", *export_options, "-o", output_directory / "export"
        ),
        "backup": time_command(variables, "backup", backup_path),
        "restore": time_command(restore_variables, "restore", backup_path),
    }


def compare_route_timings(
    small_site: RouteTimings, full_site: RouteTimings
) -> Iterator[Measurement]:
    for route, timing in sorted(full_site.items(), key=lambda item: -item[1]["p95_ms"]):
        small_timing = small_site.get(route, timing)
        note = (
            f"{timing['query_count']} queries; at a tenth of the size, "
            f"{small_timing['p95_ms']:.0f} ms and {small_timing['query_count']}; "
            f"{timing['first_ms']:.0f} ms the first time"
        )
        target_ms = PAGE_TARGET_MS if timing["is_page"] else None
        name = f"{route}, p95 ms"
        yield Measurement(name, timing["p95_ms"], target_ms, lower_is_better=True, note=note)
    for label, is_page in (("pages", True), ("other requests", False)):
        routes = [
            route
            for route, timing in full_site.items()
            if timing["is_page"] == is_page
            and timing["query_count"] > small_site.get(route, timing)["query_count"]
        ]
        name = f"{label} whose query count grows"
        yield Measurement(name, len(routes), 0, lower_is_better=True, note=", ".join(routes))


def run_benchmark() -> Iterator[Measurement]:
    route_timings = {}
    for recording_count in (SMALL_RECORDING_COUNT, FULL_RECORDING_COUNT):
        with TemporaryDirectory() as temp_name:
            temp_directory = Path(temp_name)
            data_directory = temp_directory / "data"
            variables = build_site_variables(data_directory)
            parameters = run_site_module("benchmarks.scale.seed_site", variables, recording_count)
            command_seconds = {"reindex": time_command(variables, "reindex")}
            route_timings[recording_count] = run_site_module(
                "benchmarks.scale.time_routes", variables, parameters
            )
            command_seconds |= time_site_commands(variables, temp_directory)
            for command, seconds in command_seconds.items():
                yield Measurement(f"{recording_count} recordings: doslova {command}, s", seconds)
            for store, pattern in STORAGE_PATTERNS.items():
                byte_count = sum(path.stat().st_size for path in data_directory.glob(pattern))
                yield Measurement(f"{recording_count} recordings: {store}, GB", byte_count / 10**9)
            if recording_count == FULL_RECORDING_COUNT:
                yield from compare_route_timings(
                    route_timings[SMALL_RECORDING_COUNT], route_timings[FULL_RECORDING_COUNT]
                )
                yield run_load_test(variables)
                yield from measure_startup_times(temp_directory)
