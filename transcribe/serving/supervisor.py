"""Starts and restarts this machine's web server and workers, and runs the periodic tasks."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from django.db import OperationalError, close_old_connections

from transcribe.core.celery import EMISSIONS_QUEUE, JOBS_QUEUE, SHORT_TASKS_QUEUE
from transcribe.core.process_roles import SCHEDULER_ROLE, WEB_ROLE, send_heartbeat
from transcribe.core.storage import file_storage
from transcribe.core.storage.uploads import remove_stale_uploads
from transcribe.jobs.services.queue import requeue_process_jobs
from transcribe.operations.database_schema import apply_migrations
from transcribe.operations.privacy.journal import write_missing_journal_records
from transcribe.serving.scheduler import run_periodic_tasks
from transcribe.suggestions.services.queries import delete_expired_queries
from transcribe.training.pipeline.context import delete_stale_work_directories
from transcribe.video.services import retry_failed_videos

logger = logging.getLogger(__name__)

TICK_INTERVAL_SECONDS = 1.0
CLEANUP_INTERVAL_SECONDS = 600
SHUTDOWN_TIMEOUT_SECONDS = 3.0

type ProcessesByRole = dict[str, subprocess.Popen[bytes]]


def _spawn_process(role: str, listener: socket.socket | None) -> subprocess.Popen[bytes]:
    descriptors = [listener.fileno()] if listener and role == WEB_ROLE else []
    return subprocess.Popen(
        # -P: the working directory must not shadow the installed packages.
        [
            sys.executable,
            "-P",
            "-m",
            "transcribe.child_process",
            role,
            *map(str, descriptors),
        ],
        stdin=subprocess.PIPE,
        bufsize=0,
        pass_fds=descriptors,
        # Ctrl-C reaches the supervisor alone, which then stops the others. Not a new session:
        # Linux may schedule sessions equally, whatever their niceness.
        process_group=0,
        # OpenMP threads that busy-wait would starve those of the other processes.
        env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ},
    )


def _signal_database_ready(child: subprocess.Popen[bytes]) -> None:
    assert child.stdin
    # A child that has exited is restarted.
    with suppress(BrokenPipeError):
        child.stdin.write(b"\n")


def supervise_processes(
    roles: Sequence[str], listener: socket.socket | None, on_started: Callable[[], None]
) -> None:
    """Migrate the database, and run until interrupted.

    `listener` stays open here, so a restart refuses no connection.
    """
    children = {role: _spawn_process(role, listener) for role in roles if role != SCHEDULER_ROLE}
    if EMISSIONS_QUEUE in roles:
        children[SHORT_TASKS_QUEUE] = _spawn_process(SHORT_TASKS_QUEUE, listener)
    last_cleanup_time = time.monotonic()
    is_migrated = False
    try:
        apply_migrations()
        is_migrated = True
        for child in children.values():
            _signal_database_ready(child)
        on_started()
        if SCHEDULER_ROLE in roles:
            _run_logging_errors(write_missing_journal_records)
            _run_logging_errors(retry_failed_videos)
        while True:
            send_heartbeat(roles)
            time.sleep(TICK_INTERVAL_SECONDS)
            for role, child in children.items():
                if child.poll() is not None:
                    logger.warning(
                        "The %s process ended (%s); restarting it.", role, child.returncode
                    )
                    children[role] = _spawn_process(role, listener)
                    _signal_database_ready(children[role])
            if SCHEDULER_ROLE in roles:
                _run_logging_errors(run_periodic_tasks)
            if time.monotonic() - last_cleanup_time > CLEANUP_INTERVAL_SECONDS:
                last_cleanup_time = time.monotonic()
                _run_logging_errors(file_storage.remove_stale_files)
                _run_logging_errors(remove_stale_uploads)
                _run_logging_errors(delete_stale_work_directories)
                if SCHEDULER_ROLE in roles:
                    _run_logging_errors(write_missing_journal_records)
                    _run_logging_errors(delete_expired_queries)
    finally:
        _stop_processes(children)
        if is_migrated:
            _requeue_interrupted_jobs(children)


def _run_logging_errors(task: Callable[[], None]) -> None:
    try:
        task()
    except (OperationalError, OSError) as error:
        logger.warning("%s will be retried: %s", task.__name__, error)
    except Exception:
        logger.exception("%s failed.", task.__name__)
    close_old_connections()


def _stop_processes(children: ProcessesByRole) -> None:
    # A worker's task is idempotent, so only the web server gets time to finish.
    for role, child in children.items():
        child.send_signal(signal.SIGTERM if role == WEB_ROLE else signal.SIGKILL)
    for child in children.values():
        try:
            child.wait(SHUTDOWN_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()


def _requeue_interrupted_jobs(children: ProcessesByRole) -> None:
    for queue in children.keys() & {JOBS_QUEUE, SHORT_TASKS_QUEUE}:
        with suppress(OperationalError):
            requeue_process_jobs(children[queue].pid)
