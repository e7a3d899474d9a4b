"""The topology of deploy/compose.yml, as local processes that share no data directory."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.harness.paths import REPOSITORY_ROOT
from benchmarks.harness.server import DOSLOVA_EXECUTABLE, Server, find_free_port, run_process
from benchmarks.harness.services import SERVICES_DIRECTORY
from benchmarks.harness.waiting import wait_until

CADDY_EXECUTABLE = SERVICES_DIRECTORY / "programs" / "bin" / "caddy"
CADDYFILE = REPOSITORY_ROOT / "deploy" / "Caddyfile"
# Bind only one loopback port, and do not modify the system's trust store.
CADDY_OPTIONS = """default_bind 127.0.0.1
auto_https disable_redirects
skip_install_trust
log {
level FATAL
}"""
WORKER_ROLES = ("edits", "listening", "jobs")
MACHINE_ROLES = (("web",), ("web",), WORKER_ROLES, WORKER_ROLES, ("scheduler",))
WEB_MACHINE_COUNT = MACHINE_ROLES.count(("web",))


@contextmanager
def run_proxy(url: str, upstream_ports: Sequence[int], state_directory: Path) -> Iterator[None]:
    """Run Caddy at `url`. It writes its local CA's certificate under `state_directory`."""
    variables = {
        "CADDY_OPTIONS": CADDY_OPTIONS,
        "DOSLOVA_PUBLIC_URL": url,
        "DOSLOVA_UPSTREAMS": " ".join(f"127.0.0.1:{port}" for port in upstream_ports),
        "XDG_DATA_HOME": str(state_directory),
        "XDG_CONFIG_HOME": str(state_directory),
    }
    with run_process(CADDY_EXECUTABLE, "run", "--config", CADDYFILE, cwd=None, **variables):
        yield


def is_server_ready(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/readyz", timeout=60).is_success
    return False


@contextmanager
def run_cluster(directory: Path, **variables: str) -> Iterator[list[Server]]:
    """Run two web servers, two workers and the scheduler. The `url` of each is the proxy's."""
    proxy_url = f"http://127.0.0.1:{find_free_port()}"
    ports = [find_free_port() for _ in MACHINE_ROLES]
    with ExitStack() as stack:
        servers = []
        for index, (roles, port) in enumerate(zip(MACHINE_ROLES, ports, strict=True)):
            machine_variables = variables | {
                "DOSLOVA_DATA": str(directory / f"machine-{index}"),
                "DOSLOVA_PUBLIC_URL": proxy_url,
            }
            options = [f"--port={port}", *(f"--only={role}" for role in roles)]
            process = stack.enter_context(
                run_process(DOSLOVA_EXECUTABLE, "serve", *options, cwd=None, **machine_variables)
            )
            servers.append(Server(proxy_url, process, f"http://127.0.0.1:{port}"))
        stack.enter_context(run_proxy(proxy_url, ports[:WEB_MACHINE_COUNT], directory))
        urls = [proxy_url, *(server.direct_url for server in servers[:WEB_MACHINE_COUNT])]
        wait_until(lambda: all(map(is_server_ready, urls)))
        yield servers
