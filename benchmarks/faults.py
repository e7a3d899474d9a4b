"""Fault injection: simulated volunteers edit while each component is killed and the disk fills.

It needs root, to mount a small tmpfs. It kills and restarts the servers of `make services`.
"""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from benchmarks.harness.cluster import run_cluster
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.server import (
    DOSLOVA_EXECUTABLE,
    Server,
    build_site_variables,
    find_free_port,
    list_child_pids,
    run_server,
    run_site_module,
)
from benchmarks.harness.services import create_empty_site, kill_service, start_services
from benchmarks.harness.waiting import wait_until
from benchmarks.load.client import VolunteerClient, create_clients

DEPLOYMENTS = ("embedded", "cluster")
TMPFS_SIZE = "400m"
KILLED_ROLES = ("web", "edits", "listening")
KILLED_SERVICES = ("redis", "postgres", "opensearch")
OUTAGE_SECONDS = 3
DISK_FULL_SECONDS = 6
# The fraction of edits after which a client continues without waiting for the verdict.
NO_WAIT_PROBABILITY = 0.2

# Injects one fault when it is called.
Fault = Callable[[], None]


@dataclass(frozen=True)
class TrialConfig:
    client_count: int = 50
    edit_count: int = 10_000
    # How many times each fault is injected.
    round_count: int = 3
    excluded_faults: Sequence[str] = ()


@contextmanager
def mount_tmpfs() -> Iterator[Path]:
    with TemporaryDirectory() as mount_point:
        options = f"size={TMPFS_SIZE}"
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", mount_point], check=True)
        try:
            yield Path(mount_point)
        finally:
            subprocess.run(["umount", "--lazy", mount_point], check=True)


def fill_disk(mount_point: Path) -> None:
    """Keep the disk full for DISK_FULL_SECONDS, consuming any space that others release."""
    filler_path = mount_point / "filler"
    deadline = time.monotonic() + DISK_FULL_SECONDS
    with filler_path.open("wb", buffering=0) as file:
        while time.monotonic() < deadline:
            try:
                file.write(bytes(2**20))
            except OSError:
                time.sleep(0.01)
    filler_path.unlink()


def kill_role(servers: Sequence[Server], role: str) -> None:
    pids = wait_until(lambda: [pid for server in servers if (pid := server.find_role_pid(role))])
    for pid in pids:
        os.kill(pid, signal.SIGKILL)


def simulate_outage(service_name: str) -> None:
    kill_service(service_name)
    time.sleep(OUTAGE_SECONDS)
    start_services(service_name)


@contextmanager
def deploy_embedded(
    mount_point: Path, variables: Mapping[str, str]
) -> Iterator[tuple[str, dict[str, Fault]]]:
    """Run the site on one machine, and yield its URL and its faults by name."""
    with ExitStack() as stack:
        port_option = f"--port={find_free_port()}"

        def start_server() -> Server:
            server = run_server(port_option, command=DOSLOVA_EXECUTABLE, cwd=None, **variables)
            return stack.enter_context(server)

        servers = [start_server()]

        def kill_all_processes() -> None:
            """Kill and restart the server, which embeds the database and the search index."""
            parent_pid = servers[0].process.pid
            for pid in (*list_child_pids(parent_pid), parent_pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            stack.close()
            servers[0] = start_server()

        faults: dict[str, Fault] = {
            role: partial(kill_role, servers, role) for role in KILLED_ROLES
        }
        faults |= {"everything": kill_all_processes, "disk": partial(fill_disk, mount_point)}
        yield servers[0].url, faults


@contextmanager
def deploy_cluster(
    mount_point: Path, variables: Mapping[str, str]
) -> Iterator[tuple[str, dict[str, Fault]]]:
    """Run the site as a cluster, and yield its URL and its faults by name."""
    with run_cluster(mount_point, **variables) as servers:
        faults: dict[str, Fault] = {
            role: partial(kill_role, servers, role) for role in KILLED_ROLES
        }
        faults |= {name: partial(simulate_outage, name) for name in KILLED_SERVICES}
        faults["disk"] = partial(fill_disk, mount_point)
        yield servers[0].url, faults


def _edit_until_stopped(client: VolunteerClient, stop_event: Event) -> None:
    while not stop_event.is_set():
        client.poll_transcript()
        client.submit_edit(wait_for_verdict=client.rng.random() > NO_WAIT_PROBABILITY)


def _inject_faults_under_load(
    clients: Sequence[VolunteerClient], faults: Sequence[Fault], edit_count: int
) -> None:
    """Spread `faults` evenly over `edit_count` edits. Editing must resume after each fault."""

    def count_acknowledged_edits() -> int:
        return sum(len(client.acknowledged_edits) for client in clients)

    def wait_for_progress(fraction: float) -> None:
        min_count = max(edit_count * fraction, count_acknowledged_edits() + 2 * len(clients))
        wait_until(lambda: count_acknowledged_edits() >= min_count, timeout=600)

    stop_event = Event()
    with ThreadPoolExecutor(len(clients)) as pool:
        futures = [pool.submit(_edit_until_stopped, client, stop_event) for client in clients]
        try:
            for fault_number, inject_fault in enumerate(faults, 1):
                wait_for_progress(fault_number / (len(faults) + 1))
                inject_fault()
            wait_for_progress(1.0)
        finally:
            stop_event.set()
        for future in futures:
            future.result()


def run_fault_trial(
    deployment: str, model_directory: Path, config: TrialConfig
) -> Iterator[Measurement]:
    """Yield the number of acknowledged edits, then the count of each kind of inconsistency.

    `deployment` is one of DEPLOYMENTS. Two clients share each recording.
    """
    with ExitStack() as stack:
        mount_point = stack.enter_context(mount_tmpfs())
        variables = build_site_variables(mount_point / "data")
        if deployment == "cluster":
            variables |= stack.enter_context(create_empty_site(mount_point))
        sessions = run_site_module(
            "benchmarks.load.seed_sessions",
            variables,
            str(model_directory),
            config.client_count // 2,
            config.client_count,
        )
        deploy_site = deploy_cluster if deployment == "cluster" else deploy_embedded
        url, faults_by_name = stack.enter_context(deploy_site(mount_point, variables))
        clients = create_clients(url, sessions)
        faults = config.round_count * [
            fault for name, fault in faults_by_name.items() if name not in config.excluded_faults
        ]
        _inject_faults_under_load(clients, faults, config.edit_count)
        acknowledged_edits = {
            key: edit for client in clients for key, edit in client.acknowledged_edits.items()
        }
        report = run_site_module("benchmarks.load.audit", variables, acknowledged_edits)
    states = ", ".join(f"{count} {state}" for state, count in sorted(report["states"].items()))
    failure_count = sum(client.failed_request_count for client in clients)
    note = f"{len(faults)} faults; {failure_count} requests failed; {states}"
    name = f"{deployment}: edits acknowledged"
    yield Measurement(name, len(acknowledged_edits), config.edit_count, note=note)
    for label, count in report["inconsistencies"].items():
        yield Measurement(f"{deployment}: {label}", abs(count), 0, lower_is_better=True)


def run_benchmark() -> Iterator[Measurement]:
    # Imported lazily, because it loads torch.
    from benchmarks.harness.models import get_bootstrap_model_directory

    start_services()
    for deployment in DEPLOYMENTS:
        yield from run_fault_trial(deployment, get_bootstrap_model_directory("en"), TrialConfig())
