"""The Celery app. A message holds only a row's id; the state of all work is in the database."""

import logging
import os
import ssl
import time
from typing import Any
from urllib.parse import urlsplit

from celery import Celery
from django.conf import settings
from django.db import transaction
from kombu.exceptions import KombuError

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "transcribe.settings")
logger = logging.getLogger(__name__)

# Each queue has its own worker, so neither computing emissions nor a long job delays an edit.
EDITS_QUEUE, EMISSIONS_QUEUE, JOBS_QUEUE = QUEUES = ("edits", "listening", "jobs")
# Suggestions and short jobs. It is not a process role: its worker runs beside EMISSIONS_QUEUE's.
SHORT_TASKS_QUEUE = "short"
# After a failure, messages are left to the scheduler for this long, so an unresponsive broker costs
# one timeout instead of one for each message.
PUBLISH_BACKOFF_SECONDS = 3

_next_publish_time = 0.0


def _build_broker_config() -> dict[str, Any]:
    if settings.REDIS_URL:
        # A publisher does not retry. A worker retries indefinitely.
        options = {
            "socket_connect_timeout": settings.CONNECT_TIMEOUT_SECONDS,
            "socket_timeout": settings.CONNECT_TIMEOUT_SECONDS,
            "max_retries": 0,
        }
        # Without options, Kombu accepts any certificate. `ssl_` parameters in the URL replace them.
        is_tls = urlsplit(settings.REDIS_URL).scheme == "rediss"
        tls_options = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
        return {
            "broker_url": settings.REDIS_URL,
            "broker_transport_options": options,
            "broker_use_ssl": tls_options if is_tls else False,
            "broker_pool_acquire_timeout": settings.CONNECT_TIMEOUT_SECONDS,
        }
    message_directory = settings.DATA_DIRECTORY / "messages"
    message_directory.mkdir(exist_ok=True)
    return {
        # Without it, Celery reopens SQLite for each task.
        "CELERY_DB_REUSE_MAX": 10_000,
        "broker_url": "filesystem://localhost",
        "broker_transport": "transcribe.core.broker:Transport",
        "broker_transport_options": {
            "data_folder_in": str(message_directory),
            "data_folder_out": str(message_directory),
        },
    }


app = Celery("doslova", include=["transcribe.tasks"])
app.add_defaults(_build_broker_config)
app.conf.update(
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,
    task_routes={f"{queue}.*": {"queue": queue} for queue in (*QUEUES, SHORT_TASKS_QUEUE)},
    # No task is acknowledged late, so this only suppresses a warning at each outage.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)


def queue_task(task_name: str, *args: float, expires: float | None = None) -> None:
    """Queue a task once the transaction commits. The scheduler requeues it if it is lost."""

    def publish_message() -> None:
        global _next_publish_time
        if time.monotonic() < _next_publish_time:
            return
        try:
            app.send_task(task_name, args, expires=expires)
        except (KombuError, OSError) as error:
            _next_publish_time = time.monotonic() + PUBLISH_BACKOFF_SECONDS
            logger.warning(
                "%s%s was not queued, and is left to the scheduler: %s", task_name, args, error
            )

    transaction.on_commit(publish_message, robust=True)
