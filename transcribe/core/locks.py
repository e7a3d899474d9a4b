"""Site-wide locks, which are released when the holding process exits."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import connection
from filelock import Timeout

from transcribe.core.data_directory import get_file_lock
from transcribe.core.exceptions import ServiceError


@contextmanager
def hold_site_lock(name: str, busy_message: str = "") -> Iterator[None]:
    """Hold the lock `name`: a PostgreSQL advisory lock in a cluster, and a file lock otherwise.

    If the lock is taken, block until it is free, or raise `ServiceError(busy_message)` if that is
    given.
    """
    hold_lock = _hold_advisory_lock if settings.IS_CLUSTER else _hold_file_lock
    with hold_lock(name, busy_message):
        yield


@contextmanager
def _hold_file_lock(name: str, busy_message: str) -> Iterator[None]:
    try:
        acquired_lock = get_file_lock(name).acquire(blocking=not busy_message)
    except Timeout:
        raise ServiceError(busy_message) from None
    with acquired_lock:
        yield


@contextmanager
def _hold_advisory_lock(name: str, busy_message: str) -> Iterator[None]:
    function_name = "pg_try_advisory_lock" if busy_message else "pg_advisory_lock"
    with open_direct_connection() as lock_connection:
        cursor = lock_connection.execute(f"SELECT {function_name}(%s)", [zlib.crc32(name.encode())])
        # The blocking function returns void, not True.
        if cursor.fetchone()[0] is False:
            raise ServiceError(busy_message)
        yield


def open_direct_connection() -> Any:
    """Open a PostgreSQL connection outside the pool.

    A pooled connection would keep a session lock after use, and the pool reports a connection
    failure only as a timeout.
    """
    import psycopg

    with connection.wrap_database_errors:
        return psycopg.connect(**connection.get_connection_params(), autocommit=True)
