"""`python -m benchmarks search`: query latency through the API of a real server."""

import os
import random
import subprocess
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import httpx
import numpy as np

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.paths import REPOSITORY_ROOT
from benchmarks.harness.server import run_server, run_site_module
from benchmarks.harness.services import SERVICES_SCRIPT
from benchmarks.search.synthetic_text import (
    WORDS_PER_RECORDING,
    load_vocabulary,
    sample_word_indexes,
)

CORPUS_WORD_COUNT = 8_000_000
DATA_DIRECTORY = REPOSITORY_ROOT / ".cache" / "search" / str(CORPUS_WORD_COUNT)
SEARCH_URL, COUNTS_URL = "/api/search/", "/api/search/counts/"
# For each kind of query.
QUERY_COUNT = 200
WARM_UP_QUERY_COUNT = 100
TARGET_P95_MS = {"words": 25, "phrases": 25, "prefixes": 200, "sound-alike": 200}
EXACT_COUNT_TARGET_MS = 500


def generate_queries(seed: int, query_count: int) -> dict[str, list[str]]:
    """Return queries by kind. They are sampled from the text, so most have frequent words."""
    vocabulary, cumulative_probabilities = load_vocabulary()
    rng = random.Random(seed)

    def sample_phrase(word_count: int = 1, min_first_word_length: int = 1) -> str:
        recording_index = rng.randrange(CORPUS_WORD_COUNT // WORDS_PER_RECORDING)
        word_indexes = sample_word_indexes(recording_index, cumulative_probabilities)
        words = [vocabulary[word_index] for word_index in word_indexes]
        start_indexes = [
            index
            for index, word in enumerate(words[:-word_count])
            if len(word) >= min_first_word_length
        ]
        start_index = rng.choice(start_indexes)
        return " ".join(words[start_index : start_index + word_count])

    def sample_prefix(length: int) -> str:
        return sample_phrase(min_first_word_length=length)[:length]

    indexes = range(query_count)
    return {
        "words": [f'"{sample_phrase()}"' for _ in indexes],
        "phrases": [f'"{sample_phrase(word_count=2 + index % 3)}"' for index in indexes],
        "prefixes": [f"{sample_prefix(3 + index % 3)}*" for index in indexes],
        "sound-alike": [f"~{sample_phrase(min_first_word_length=5)}" for _ in indexes],
    }


def time_query(client: httpx.Client, url: str, query: str) -> tuple[float, dict[str, Any]]:
    """Return the latency in milliseconds, and the JSON response."""
    start_time = time.perf_counter()
    response = client.get(url, params={"q": query}).raise_for_status().json()
    # A phrase that was sampled across a speaker change correctly has no hits.
    assert (response["total"] or " " in query) and not response.get("unindexed"), query
    return (time.perf_counter() - start_time) * 1000, response


def build_p95_measurement(name: str, times_ms: Sequence[float], target_ms: float) -> Measurement:
    median_ms, p95_ms = np.percentile(times_ms, [50, 95])
    load_average = os.getloadavg()[0]
    note = f"median {median_ms:.0f} ms, {len(times_ms)} queries, load average {load_average:.1f}"
    return Measurement(f"{name}, p95 ms", p95_ms, target_ms, lower_is_better=True, note=note)


def measure_backend(name: str, backend_url: str) -> Generator[Measurement, None, dict[str, int]]:
    """Yield the latencies, and return each query's hit count. An empty `backend_url` is FTS5."""
    variables = {"DOSLOVA_DATA": str(DATA_DIRECTORY), "DOSLOVA_SEARCH_URL": backend_url}
    run_site_module("benchmarks.search.seed_corpus", variables, CORPUS_WORD_COUNT)
    hit_counts: dict[str, int] = {}
    with (
        run_server(cwd=None, **variables) as server,
        httpx.Client(base_url=server.url, timeout=60) as client,
    ):
        for queries in generate_queries(0, WARM_UP_QUERY_COUNT).values():
            for query in queries:
                time_query(client, SEARCH_URL, query)
        capped_queries = []
        for kind, queries in generate_queries(1, QUERY_COUNT).items():
            times_ms = []
            for query in queries:
                elapsed_ms, response = time_query(client, SEARCH_URL, query)
                times_ms.append(elapsed_ms)
                hit_counts[query] = response["total"]
                if not response["exact"]:
                    capped_queries.append(query)
            yield build_p95_measurement(f"{name}: {kind}", times_ms, TARGET_P95_MS[kind])
        times_ms = []
        # Send each distinct query once, because a search server caches its counts.
        for query in dict.fromkeys(capped_queries):
            elapsed_ms, response = time_query(client, COUNTS_URL, query)
            times_ms.append(elapsed_ms)
            hit_counts[query] = response["total"]
    yield build_p95_measurement(
        f"{name}: exact counts above 10,000 hits", times_ms, EXACT_COUNT_TARGET_MS
    )
    yield Measurement(
        f"{name}: slowest exact count, ms",
        max(times_ms),
        EXACT_COUNT_TARGET_MS,
        lower_is_better=True,
        note=f"{max(hit_counts.values()):,} hits at most",
    )
    return hit_counts


@contextmanager
def run_opensearch() -> Iterator[str]:
    """Yield the URL of the OpenSearch of `make services`. If this starts it, it also stops it."""

    def run_action(action: str) -> str:
        return subprocess.check_output([SERVICES_SCRIPT, action, "opensearch"], text=True)

    was_running = bool(run_action("status"))
    try:
        url = run_action("start").split()[-1]
        httpx.post(f"{url}/_cache/clear", timeout=60, trust_env=False).raise_for_status()
        yield url
    finally:
        if not was_running:
            run_action("stop")


def measure_fts_backend() -> Generator[Measurement, None, dict[str, int]]:
    return measure_backend("FTS5", "")


ROWS = {"fts5": measure_fts_backend}


def run_benchmark() -> Iterator[Measurement]:
    fts_counts = yield from measure_fts_backend()
    with run_opensearch() as url:
        opensearch_counts = yield from measure_backend("OpenSearch", url)
    mismatch_count = sum(fts_counts[query] != opensearch_counts[query] for query in fts_counts)
    name = "Queries that the back ends count differently"
    yield Measurement(name, mismatch_count, 0, lower_is_better=True)
