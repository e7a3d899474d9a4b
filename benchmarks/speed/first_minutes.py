"""The waits of a new site: for the demo's first verdict, and for the first retraining."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import CZECH_TRAIN_DIRECTORY
from benchmarks.harness.release import MODULE_COMMAND
from benchmarks.harness.server import build_site_variables, run_server, run_timed_command
from benchmarks.harness.waiting import wait_until
from benchmarks.loop import fetch_transcript, time_edit

TARGET_FIRST_VERDICT_SECONDS = 20
# A third of release 0.1.0's 15 minutes, which were measured with bf16.
TARGET_RETRAINING_CPU_MINUTES = 5


def measure_first_verdict() -> Iterator[Measurement]:
    """Submit the demo's first sentence as soon as it has text. The models are downloaded."""
    start_time = time.perf_counter()
    with (
        TemporaryDirectory() as data_directory,
        run_server("--demo", DOSLOVA_DATA=data_directory, PYTHONDONTWRITEBYTECODE="") as server,
    ):
        client = server.create_first_admin()
        [segment, *_] = wait_until(lambda: fetch_transcript(client)["segments"])
        note = f"the text was shown after {time.perf_counter() - start_time:.1f} s"
        time_edit(client, fetch_transcript(client)["revision"], segment)
        seconds = time.perf_counter() - start_time
    name = "`serve --demo` to the first verdict, s"
    yield Measurement(name, seconds, TARGET_FIRST_VERDICT_SECONDS, lower_is_better=True, note=note)


def measure_retraining() -> Iterator[Measurement]:
    with TemporaryDirectory() as data_directory:
        variables = {**build_site_variables(Path(data_directory)), "OMP_NUM_THREADS": "1"}
        arguments = ("import", CZECH_TRAIN_DIRECTORY, "--collection=Czech", "--language=cs")
        run = run_timed_command([*MODULE_COMMAND, *arguments, "--manual"], variables)
        yield Measurement("import and verify czech/train, CPU minutes", run.cpu_seconds / 60)
        run = run_timed_command(
            [*MODULE_COMMAND, "train", "aligner", "--collection=Czech"], variables
        )
    name, minutes = "train aligner on czech/train, CPU minutes", run.cpu_seconds / 60
    note = run.output.strip().partition("\n")[0]
    yield Measurement(name, minutes, TARGET_RETRAINING_CPU_MINUTES, lower_is_better=True, note=note)
