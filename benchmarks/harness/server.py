"""Runs `doslova serve` with its workers, and other subprocesses, for benchmarks and tests."""

import json
import os
import socket
import ssl
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_urlsafe
from typing import Any, NamedTuple

import httpx

from benchmarks.harness.paths import REPOSITORY_ROOT

DOSLOVA_EXECUTABLE = str(Path(sys.executable).with_name("doslova"))


@dataclass
class Server:
    url: str
    process: subprocess.Popen[str]
    # The URL that bypasses the proxy, if `url` is a proxy's.
    direct_url: str = ""

    def find_role_pid(self, role: str) -> int | None:
        """Return the PID of the child with `role`: "web", "edits", "listening" or "jobs"."""
        for child_pid in list_child_pids(self.process.pid):
            with suppress(OSError):
                if role in Path(f"/proc/{child_pid}/cmdline").read_text().split("\0"):
                    return child_pid
        return None

    def read_setup_link(self) -> str:
        """Return the setup link, which a server with no admin prints once."""
        return read_next_url(self.process)

    def create_first_admin(self, verify: ssl.SSLContext | bool = True) -> httpx.Client:
        """Submit the setup form, and return a client that is logged in as the new admin."""
        setup_link, password = self.read_setup_link(), token_urlsafe()
        client = httpx.Client(
            base_url=self.url, timeout=60, verify=verify, headers={"Origin": self.url}
        )
        client.get(setup_link).raise_for_status()
        form = {"username": "owner", "password1": password, "password2": password}
        client.post(setup_link, data=form, headers={"X-CSRFToken": client.cookies["csrftoken"]})
        client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
        return client


def list_child_pids(pid: int) -> list[int]:
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def read_next_url(process: subprocess.Popen[str]) -> str:
    """Return the URL in the next line of the process's standard output."""
    assert process.stdout
    return next(word for word in process.stdout.readline().split() if word.startswith("http"))


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server_socket:
        return int(server_socket.getsockname()[1])


def build_environment(variables: Mapping[str, str]) -> dict[str, str]:
    """Return this process's environment with the production settings module and `variables`."""
    return {**os.environ, "DJANGO_SETTINGS_MODULE": "transcribe.settings", **variables}


def build_site_variables(data_directory: Path) -> dict[str, str]:
    """Return the variables of a site whose rate limits a benchmark does not reach."""
    return {
        "DOSLOVA_DATA": str(data_directory),
        "DOSLOVA_RATE_LIMIT_FACTOR": "100",
        # The seeded audio is synthetic, and training on it would distort the timings.
        "DOSLOVA_SELF_TRAINING_MINUTES": "0",
        "DOSLOVA_DETECT_SPEAKERS": "0",
    }


def run_site_module(module_name: str, variables: Mapping[str, str], *arguments: object) -> Any:
    """Return the result of a module's `main(*arguments)` on the site that `variables` configure.

    Django's settings are fixed for the life of a process, so the call runs in a subprocess. The
    arguments and the result must be JSON-serializable.
    """
    output = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.harness.site_process", module_name],
        env=build_environment(variables),
        cwd=REPOSITORY_ROOT,
        input=json.dumps(arguments),
        text=True,
    )
    return json.loads(output)


class CommandRun(NamedTuple):
    output: str
    wall_seconds: float
    # Including the command's child processes.
    cpu_seconds: float


def run_timed_command(command: Sequence[str | Path], variables: Mapping[str, str]) -> CommandRun:
    """Run `command` with `variables` added to its environment. No other child may end meanwhile."""
    start_times, start_time = os.times(), time.perf_counter()
    env = build_environment(variables)
    # Celery imports from the working directory, where this code would shadow a release's.
    result = subprocess.run(command, env=env, cwd="/", capture_output=True, text=True)
    wall_seconds, end_times = time.perf_counter() - start_time, os.times()
    if result.returncode:
        raise RuntimeError(f"{command} exited with {result.returncode}:\n{result.stderr}")
    user_seconds = end_times.children_user - start_times.children_user
    system_seconds = end_times.children_system - start_times.children_system
    return CommandRun(result.stdout, wall_seconds, user_seconds + system_seconds)


def time_command(variables: Mapping[str, str], *arguments: str | Path) -> float:
    """Run `doslova` with `arguments`, and return its wall time in seconds."""
    return run_timed_command([DOSLOVA_EXECUTABLE, *arguments], variables).wall_seconds


@contextmanager
def run_process(
    *arguments: str | Path, cwd: Path | None = None, **variables: str
) -> Iterator[subprocess.Popen[str]]:
    """Start a process with `variables` added to its environment, and terminate it on exit."""
    env = build_environment({"DOSLOVA_LOG_LEVEL": "WARNING", **variables})
    with subprocess.Popen(arguments, env=env, cwd=cwd, stdout=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            child.terminate()


@contextmanager
def run_server(
    *options: str,
    command: str | Path = DOSLOVA_EXECUTABLE,
    cwd: Path | None = None,
    **variables: str,
) -> Iterator[Server]:
    """Start `doslova serve` on a free port, and yield once it responds."""
    with run_process(command, "serve", "--port", "0", *options, cwd=cwd, **variables) as child:
        url = read_next_url(child).rstrip("/")
        httpx.get(url, timeout=60).raise_for_status()
        yield Server(url, child)
