"""Opening and validating a backup's ZIP file."""

import json
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from errno import EINVAL
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.db import DatabaseError, OperationalError

from transcribe.core.exceptions import ServiceError

FORMAT_VERSION = 1
MANIFEST_NAME = "doslova-backup.json"
TABLES_PREFIX = "tables/"
FILES_PREFIX = "files/"
MANIFEST_TYPES = {
    "made": str,
    "migrations": list,
    "tables": list,
    "folders": list,
    "secret_key": str,
}
# Raised by corrupt ZIP structures, compressed data, JSON and rows. A member's CRC is checked only
# at its end, so corrupt data reaches the parsers and the database first.
CORRUPTION_ERRORS = (
    *(BadZipFile, EOFError, RuntimeError, struct.error, zlib.error),
    *(LookupError, OverflowError, StopIteration, TypeError, ValueError),
    *(DatabaseError, ValidationError),
)

type Manifest = dict[str, Any]
# Starts the step with the given label and returns its progress callback.
BackupStepCallback = Callable[[str], Callable[[float], None]]


@contextmanager
def open_backup(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Yield the archive and its manifest.

    Raise `ServiceError` if the file, or anything that the block reads from it, is corrupt.
    """
    try:
        with ZipFile(path) as archive:
            yield archive, _read_manifest(archive)
    except ServiceError, OperationalError:
        raise
    except (*CORRUPTION_ERRORS, OSError) as error:
        # A corrupt offset fails a seek with EINVAL. Any other OSError does not indicate corruption.
        if isinstance(error, OSError) and error.errno != EINVAL:
            raise
        error_message = str(error).partition("\n")[0][:200] or type(error).__name__
        raise ServiceError(
            "%(name)s is no Doslova backup, or is damaged (%(cause)s).",
            name=path.name,
            cause=error_message,
        ) from error


def get_creation_time(manifest: Manifest) -> datetime:
    return datetime.fromisoformat(manifest["made"])


def _read_manifest(archive: ZipFile) -> Manifest:
    for member in archive.infolist():
        if member.compress_type not in (ZIP_DEFLATED, ZIP_STORED):
            raise BadZipFile(f"{member.filename} has compression method {member.compress_type}")
    manifest: Manifest = json.loads(archive.read(MANIFEST_NAME))
    if manifest["format"] > FORMAT_VERSION:
        raise ServiceError("The backup was written by a newer Doslova. Upgrade this one.")
    for key, expected_type in MANIFEST_TYPES.items():
        if not isinstance(manifest.get(key), expected_type):
            raise BadZipFile(f"{MANIFEST_NAME} has no valid “{key}”")
    if get_creation_time(manifest).tzinfo is None:
        raise BadZipFile(f"“made” in {MANIFEST_NAME} has no time zone")
    return manifest
