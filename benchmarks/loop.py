"""Latency of the correction loop over HTTP: `doslova serve --demo`, with its default models."""

import time
import uuid
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.server import build_site_variables, run_server
from benchmarks.harness.waiting import wait_until

RECORDING_URL = "/api/recordings/1/"
TRAINING_URL = "/c/demo/training/"
EDIT_COUNT = 200
MAX_VERDICT_SECONDS = 600
# From a verdict to the next edit. This is far shorter than any user's pause.
PAUSE_SECONDS = 0.05
IDLE_TARGET_P95_MS = 150
TRAINING_TARGET_P95_MS = 250
SEARCH_HIT_TARGET_MS = 1000


def fetch_transcript(client: httpx.Client) -> Any:
    return client.get(f"{RECORDING_URL}transcript/").raise_for_status().json()


def get_occurrences(segment: Any) -> list[str]:
    return [occurrence for _word_id, occurrence, *_ in segment["words"]]


def time_edit(client: httpx.Client, revision: int, segment: Any, text: str | None = None) -> float:
    """Submit `text`, by default unchanged, for all of `segment`; return the latency in seconds."""
    body = {
        "key": str(uuid.uuid4()),
        "base_revision": revision,
        "segment": segment["id"],
        "word_ids": [word_id for word_id, *_ in segment["words"]],
        "text": text or " ".join(get_occurrences(segment)),
    }
    start_time = time.perf_counter()
    edit = {"state": "pending"}
    # Repeating the request waits for the same edit again.
    while edit["state"] == "pending" and time.perf_counter() - start_time < MAX_VERDICT_SECONDS:
        edit = client.post(f"{RECORDING_URL}edits/?wait=10", json=body).raise_for_status().json()
    assert edit["state"] in ("accepted", "flagged", "rejected"), edit
    return time.perf_counter() - start_time


def measure_verdict_latency(client: httpx.Client, label: str, target_ms: float) -> Measurement:
    transcript, latencies = fetch_transcript(client), []
    for segment in islice(cycle(transcript["segments"]), EDIT_COUNT):
        latencies.append(time_edit(client, transcript["revision"], segment))
        time.sleep(PAUSE_SECONDS)
    median_ms, p95_ms = np.percentile(latencies, [50, 95]) * 1000
    name = f"Submit to verdict, {label}, p95 ms"
    note = f"median {median_ms:.0f} ms, {EDIT_COUNT} sentences"
    return Measurement(name, p95_ms, target_ms, lower_is_better=True, note=note)


def measure_search_hit_latency(client: httpx.Client) -> Measurement:
    transcript = fetch_transcript(client)
    segment = next(
        segment for segment in transcript["segments"] if "doll" in get_occurrences(segment)
    )
    text = " ".join(get_occurrences(segment)).replace("doll", "dog")
    start_time = time.perf_counter()
    time_edit(client, transcript["revision"], segment, text)
    wait_until(lambda: client.get("/api/search/?q=dog").json()["hits"], timeout=10)
    latency_ms = (time.perf_counter() - start_time) * 1000
    name = "Submit to search hit, ms"
    return Measurement(name, latency_ms, SEARCH_HIT_TARGET_MS, lower_is_better=True)


def is_aligner_training(client: httpx.Client) -> bool:
    return "Training the aligner" in client.get(TRAINING_URL).text


def run_benchmark() -> Iterator[Measurement]:
    start_time = time.perf_counter()

    def measure_startup(milestone: str, note: str = "") -> Measurement:
        seconds = time.perf_counter() - start_time
        return Measurement(f"First start to {milestone}, s", seconds, note=note)

    with (
        TemporaryDirectory() as data_directory,
        run_server("--demo", cwd=None, **build_site_variables(Path(data_directory))) as server,
    ):
        yield measure_startup("the first page")
        client = server.create_first_admin()
        wait_until(lambda: fetch_transcript(client)["segments"])
        yield measure_startup("the demo's text")
        wait_until(lambda: client.get(RECORDING_URL).json()["state"] == "ready", timeout=900)
        note = "the encoders are already downloaded"
        yield measure_startup("the aligned demo", note)

        transcript = fetch_transcript(client)
        first_latency = time_edit(client, transcript["revision"], transcript["segments"][0])
        yield Measurement("The first verdict, ms", first_latency * 1000)
        yield measure_search_hit_latency(client)
        yield measure_verdict_latency(client, "idle", IDLE_TARGET_P95_MS)
        client.post(f"{TRAINING_URL}retrain/")
        wait_until(lambda: is_aligner_training(client))
        yield measure_verdict_latency(client, "while training", TRAINING_TARGET_P95_MS)
        assert is_aligner_training(client), "training ended before the measurement did"
