"""Free disk space, and the errors that a full disk causes."""

import errno
import shutil
import sqlite3
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext_noop

from transcribe.core.exceptions import ServiceError

# Below this, an edit may not fit.
MIN_FREE_BYTES = 10 * 10**6
# Uploads, backups and restores leave this much free, so that edits are still saved.
RESERVED_BYTES = 100 * 10**6
POSTGRES_DISK_FULL_SQLSTATE = "53100"
DISK_FULL_MESSAGE = gettext_noop(
    "The server's disk is full. Try again once the site's admin has freed some space."
)


def get_free_bytes(path: Path) -> int:
    """Return the free space on the file system of `path`, which need not exist yet."""
    existing_path = next(parent for parent in (path, *path.parents) if parent.exists())
    return shutil.disk_usage(existing_path).free


def require_free_space(directory: Path, byte_count: int) -> None:
    """Raise `ServiceError` unless `directory` has `byte_count + RESERVED_BYTES` bytes free."""
    free_bytes, required_bytes = get_free_bytes(directory), byte_count + RESERVED_BYTES
    if free_bytes < required_bytes:
        raise ServiceError(
            "Not enough disk space in %(directory)s: %(required)s MB are required "
            "and %(free)s MB are free.",
            directory=directory,
            required=f"{required_bytes / 10**6:,.0f}",
            free=f"{free_bytes / 10**6:,.0f}",
        )


def is_disk_full() -> bool:
    return get_free_bytes(settings.DATA_DIRECTORY) < MIN_FREE_BYTES


def is_disk_full_error(error: BaseException | None) -> bool:
    """Return whether `error`, or an exception in its `__cause__` chain, is due to a full disk."""
    match error:
        case None:
            return False
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return True
        case sqlite3.OperationalError():
            # SQLite reports a -shm or -wal file that it cannot create as a generic I/O error.
            return getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL or is_disk_full()
    is_postgres_full = getattr(error, "sqlstate", None) == POSTGRES_DISK_FULL_SQLSTATE
    return is_postgres_full or is_disk_full_error(error.__cause__)
