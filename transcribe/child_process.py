"""The entry point of each process that `doslova serve` starts.

Its arguments are `web` and a listening socket's file descriptor, or the name of a queue. It loads
its modules while the supervisor migrates the database, and starts to work once the supervisor has
written a byte to its standard input.
"""

import os
import resource
import signal
import socket
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from transcribe.core.celery import EDITS_QUEUE, EMISSIONS_QUEUE, JOBS_QUEUE, SHORT_TASKS_QUEUE

NICENESS_BY_QUEUE = {EDITS_QUEUE: 0, EMISSIONS_QUEUE: 5, SHORT_TASKS_QUEUE: 10, JOBS_QUEUE: 15}
# How often a worker polls the filesystem broker. Redis needs no polling.
POLL_INTERVAL_SECONDS = {
    EDITS_QUEUE: 0.01,
    EMISSIONS_QUEUE: 0.05,
    SHORT_TASKS_QUEUE: 0.05,
    JOBS_QUEUE: 0.2,
}
MAX_DESCRIPTOR_COUNT = 65_536
# When memory runs out, Linux kills the job worker first, and the scheduler requeues its job.
JOB_OOM_SCORE_ADJUSTMENT = 500

_is_database_ready = Event()


def _watch_parent() -> None:
    """Exit when standard input closes. That pipe closes even if the parent is killed."""
    while os.read(sys.stdin.fileno(), 1):
        _is_database_ready.set()
    os.kill(os.getpid(), signal.SIGKILL)


def raise_descriptor_limit() -> None:
    """The usual soft limit of 1,024 protects select(), which the web server does not use."""
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    is_unlimited = hard_limit == resource.RLIM_INFINITY
    new_limit = MAX_DESCRIPTOR_COUNT if is_unlimited else min(hard_limit, MAX_DESCRIPTOR_COUNT)
    # macOS rejects a value above its own per-process maximum.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, new_limit), hard_limit))


def run_web_server(socket_descriptor: int) -> None:
    import uvicorn

    raise_descriptor_limit()
    # Loading the application derives its concurrency from that limit.
    from transcribe.asgi import application

    config = uvicorn.Config(
        application,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=2,
    )
    _is_database_ready.wait()
    uvicorn.Server(config).run([socket.socket(fileno=socket_descriptor)])


def run_worker(queue: str) -> None:
    from celery.exceptions import SecurityWarning

    from transcribe.core.celery import app

    # The warning concerns pickled messages under root. Only JSON is accepted here.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    if app.conf.broker_transport:
        app.conf.broker_transport_options["polling_interval"] = POLL_INTERVAL_SECONDS[queue]
    os.nice(NICENESS_BY_QUEUE[queue])
    if queue == JOBS_QUEUE:
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text(str(JOB_OOM_SCORE_ADJUSTMENT))
    # Django's system checks would import every view.
    os.environ["CELERY_SKIP_CHECKS"] = "true"
    app.loader.import_default_modules()
    _is_database_ready.wait()
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=solo", f"--queues={queue}", f"--hostname={queue}@%h"),
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )


if __name__ == "__main__":
    Thread(target=_watch_parent, daemon=True).start()
    if sys.argv[1] == "web":
        run_web_server(int(sys.argv[2]))
    else:
        run_worker(sys.argv[1])
