"""The processes that make up a site, and which of them are running."""

from collections.abc import Iterable

from django.conf import settings
from django.core.cache import cache
from filelock import Timeout

from transcribe.core.celery import QUEUES
from transcribe.core.data_directory import get_file_lock

WEB_ROLE, SCHEDULER_ROLE = "web", "scheduler"
PROCESS_ROLES = (WEB_ROLE, *QUEUES, SCHEDULER_ROLE)
HEARTBEAT_TTL_SECONDS = 15


def send_heartbeat(roles: Iterable[str]) -> None:
    cache.set_many({f"running:{role}": True for role in roles}, HEARTBEAT_TTL_SECONDS)


def get_running_roles() -> list[str]:
    """Return the roles that run on any machine of the site."""
    if settings.IS_CLUSTER:
        return [role for role in PROCESS_ROLES if cache.get(f"running:{role}")]
    try:
        with get_file_lock("serve").acquire(blocking=False):
            return []
    except Timeout:
        return list(PROCESS_ROLES)
