"""`python -m benchmarks load`: listeners poll as the editor does, and edit at a fixed rate."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import get_bootstrap_model_directory
from benchmarks.harness.server import (
    DOSLOVA_EXECUTABLE,
    build_site_variables,
    run_server,
    run_site_module,
    time_command,
)
from benchmarks.load.client import Session, VolunteerClient, create_clients

LISTENER_COUNT = 200
EDITS_PER_SECOND = 30
TARGET_P95_MS = 500
POLL_INTERVAL_SECONDS = 6
WARM_UP_EDIT_COUNT = 20
WARM_UP_SECONDS = 10
MEASUREMENT_SECONDS = 40
LISTENERS_PER_RECORDING = 4
RECORDING_MINUTES = 55
# The size of the site that `run_benchmark` seeds. The scale benchmark uses a full-size site.
SITE_RECORDING_COUNT = 110


def _simulate_listener(
    client: VolunteerClient, start_time: float, edit_interval_seconds: float
) -> list[float]:
    """Return each verdict's latency in seconds from its scheduled time, so backlog is included."""
    measurement_start = start_time + WARM_UP_SECONDS
    next_poll_time = start_time + client.rng.uniform(0, POLL_INTERVAL_SECONDS)
    next_edit_time = start_time + client.rng.uniform(0, edit_interval_seconds)
    latencies = []
    end_time = measurement_start + MEASUREMENT_SECONDS
    while (scheduled_time := min(next_poll_time, next_edit_time)) < end_time:
        time.sleep(max(scheduled_time - time.monotonic(), 0))
        client.advance_playback(min(edit_interval_seconds, POLL_INTERVAL_SECONDS))
        has_delta = False
        if scheduled_time == next_edit_time:
            has_delta = client.submit_edit()
            if scheduled_time > measurement_start:
                latencies.append(time.monotonic() - scheduled_time)
            next_edit_time += edit_interval_seconds
        if not has_delta:
            client.poll_transcript()
        next_poll_time = time.monotonic() + POLL_INTERVAL_SECONDS
    return latencies


def measure_load(
    url: str, sessions: Sequence[Session], edits_per_second: float = EDITS_PER_SECOND
) -> Measurement:
    """Run one listener per session against the server at `url`."""
    clients = create_clients(url, sessions)
    for client in clients:
        client.poll_transcript()
    for client in clients[:WARM_UP_EDIT_COUNT]:
        client.submit_edit()
    start_time = time.monotonic()
    simulate_listener = partial(
        _simulate_listener,
        start_time=start_time,
        edit_interval_seconds=len(clients) / edits_per_second,
    )
    with ThreadPoolExecutor(len(clients)) as pool:
        latencies = np.concatenate(list(pool.map(simulate_listener, clients)))
    throughput = len(latencies) / (time.monotonic() - start_time - WARM_UP_SECONDS)
    median_ms, p95_ms = 1000 * np.percentile(latencies, [50, 95])
    name = f"{len(clients)} listeners, {edits_per_second:g} edits a second: verdict p95, ms"
    note = f"median {median_ms:.0f} ms; {throughput:.1f} edits a second were sustained"
    return Measurement(name, p95_ms, TARGET_P95_MS, lower_is_better=True, note=note)


def run_load_test(variables: Mapping[str, str]) -> Measurement:
    """Add the listeners and their recordings to the site that `variables` configure; measure it."""
    sessions = run_site_module(
        "benchmarks.load.seed_sessions",
        variables,
        str(get_bootstrap_model_directory("en")),
        LISTENER_COUNT // LISTENERS_PER_RECORDING,
        LISTENER_COUNT,
        RECORDING_MINUTES,
    )
    with run_server(command=DOSLOVA_EXECUTABLE, cwd=None, **variables) as server:
        return measure_load(server.url, sessions)


def run_benchmark() -> Iterator[Measurement]:
    with TemporaryDirectory() as temp_directory:
        variables = build_site_variables(Path(temp_directory) / "data")
        run_site_module("benchmarks.scale.seed_site", variables, SITE_RECORDING_COUNT)
        time_command(variables, "reindex")
        yield run_load_test(variables)
