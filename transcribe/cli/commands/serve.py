import errno
import os
import signal
import socket
from contextlib import AbstractContextManager, ExitStack, suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import click

from transcribe.cli.startup import set_up_django


@click.command("serve")
@click.option("--demo", is_flag=True, help="Add a short synthetic recording with errors to fix.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--public-url",
    envvar="DOSLOVA_PUBLIC_URL",
    metavar="URL",
    help="The address that people type, where that is not this machine's own.",
)
@click.option(
    "--only",
    type=click.Choice(["web", "edits", "listening", "jobs", "scheduler"]),
    multiple=True,
    help="In a cluster, a part that this machine plays. It may be repeated.",
)
def serve_site(
    demo: bool, port: int, host: str, public_url: str | None, only: tuple[str, ...]
) -> None:
    """Run the web server and its workers."""
    if only and not os.environ.get("DOSLOVA_DATABASE_URL"):
        raise click.UsageError("--only is for a cluster, and DOSLOVA_DATABASE_URL is not set.")
    with ExitStack() as stack:
        listener, site_url = None, ""
        if not only:
            stack.enter_context(_acquire_server_lock())
        if not only or "web" in only:
            listener = stack.enter_context(_create_listener(host, port))
            site_url = os.environ["DOSLOVA_PUBLIC_URL"] = _build_public_url(
                listener, host, public_url
            )
        set_up_django()
        from transcribe.core.process_roles import PROCESS_ROLES
        from transcribe.serving.supervisor import supervise_processes

        roles = [role for role in PROCESS_ROLES if not only or role in only]
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            supervise_processes(roles, listener, lambda: _announce_startup(demo, site_url, roles))


def _acquire_server_lock() -> AbstractContextManager[object]:
    from filelock import Timeout

    from transcribe.core.data_directory import get_data_directory, get_file_lock

    try:
        # Other commands hold this lock briefly, to detect whether a server is running.
        return get_file_lock("serve").acquire(timeout=1)
    except Timeout:
        raise click.ClickException(
            f"A server is already running on {get_data_directory()}."
        ) from None


def _announce_startup(demo: bool, site_url: str, roles: list[str]) -> None:
    """Seed the demo if it was requested, and print the URLs. `site_url` is "" without "web"."""
    from transcribe.accounts.services.setup import get_or_create_setup_path
    from transcribe.core.data_directory import get_data_directory
    from transcribe.imports.services.demo import seed_demo_collection

    if demo:
        seed_demo_collection()
    status = f"is at {site_url}/" if site_url else f"runs {', '.join(roles)}"
    click.echo(f"Doslova {status} (data in {get_data_directory()}). Ctrl-C stops it.")
    if site_url and (setup_path := get_or_create_setup_path()):
        click.echo(f"Create the first admin with this one-time link: {site_url}{setup_path}")


def _create_listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        hint = " Choose another with --port." if error.errno == errno.EADDRINUSE else ""
        detail = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise click.ClickException(f"Cannot listen on {host}:{port}: {detail}.{hint}") from error


def _build_public_url(listener: socket.socket, host: str, public_url: str | None) -> str:
    bound_address, port = listener.getsockname()[:2]
    if public_url:
        url = urlsplit(public_url)
        if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/"):
            raise click.UsageError("--public-url must look like https://archive.example.org.")
        return f"{url.scheme}://{url.netloc}"
    if ip_address(bound_address).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
