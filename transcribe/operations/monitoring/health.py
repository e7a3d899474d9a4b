"""Health checks for the site's dependencies. A check raises an exception if it fails."""

from collections.abc import Callable

from django.conf import settings
from django.db import connection

from transcribe.core.disk import MIN_FREE_BYTES, get_free_bytes
from transcribe.core.locks import open_direct_connection
from transcribe.core.storage import file_storage
from transcribe.search.models import Index
from transcribe.search.selectors.indexes import get_backend, get_index_location


def _check_database() -> None:
    if settings.IS_CLUSTER:
        # This fails immediately and with the cause, whereas the pool would only time out.
        open_direct_connection().close()
    # Requests use this connection, so an exhausted pool fails the check too.
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _check_redis() -> None:
    from django_redis import get_redis_connection

    get_redis_connection().ping()


def _check_search() -> None:
    get_backend(Index(name="doslova", location=get_index_location())).ping()


def _check_storage() -> None:
    file_storage.check_access()


def _check_disk() -> None:
    if (free_bytes := get_free_bytes(settings.DATA_DIRECTORY)) < MIN_FREE_BYTES:
        raise OSError(f"only {free_bytes // 10**6} MB are free")


def run_health_checks() -> dict[str, str]:
    """Return the error message of each dependency by name, with "" for a healthy one."""
    checks = {
        "database": _check_database,
        "disk": _check_disk,
        "storage": _check_storage,
        "search": _check_search,
    }
    if settings.REDIS_URL:
        checks["redis"] = _check_redis
    return {name: _run_check(check) for name, check in checks.items()}


def _run_check(check: Callable[[], None]) -> str:
    try:
        check()
    # The clients' errors share no base class.
    except Exception as error:
        return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
    return ""
