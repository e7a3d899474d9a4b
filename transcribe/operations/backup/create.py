"""Writing a site's database, stored files and secret key to one ZIP file."""

import json
import os
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from transcribe.core.disk import require_free_space
from transcribe.core.downloads import ArchiveEntry, iter_zip_chunks
from transcribe.core.storage import file_storage
from transcribe.operations.backup.archive import (
    FILES_PREFIX,
    FORMAT_VERSION,
    MANIFEST_NAME,
    TABLES_PREFIX,
    BackupStepCallback,
)
from transcribe.operations.backup.tables import dump_table, get_backup_models, open_read_snapshot
from transcribe.operations.inventory import (
    find_missing_entries,
    get_referenced_directories,
    iter_referenced_files,
)

# While a backup is written, free space is checked again after this many bytes.
SPACE_CHECK_INTERVAL_BYTES = 10 * 10**6


def create_backup(target: Path, start_step: BackupStepCallback) -> list[str]:
    """Write a backup to `target` atomically. Return the referenced files that are missing."""
    referenced_names: set[str] = set()
    copied_names: set[str] = set()
    # The tables' compressed size is unknown until they are written.
    require_free_space(target.parent, file_storage.get_total_size())
    with TemporaryDirectory(dir=target.parent, prefix=".partial-") as temp_directory:
        partial_path = Path(temp_directory, target.name)
        partial_path.touch(mode=0o600)
        # Closing `entries` after a failure ends its read transaction.
        with (
            partial_path.open("wb") as file,
            closing(_iter_backup_entries(referenced_names, copied_names, start_step)) as entries,
        ):
            file.writelines(_check_space_between_chunks(iter_zip_chunks(entries), target.parent))
            file.flush()
            os.fsync(file.fileno())
        partial_path.replace(target)
    return find_missing_entries(referenced_names, copied_names)


def _check_space_between_chunks(chunks: Iterator[bytes], directory: Path) -> Iterator[bytes]:
    """Stop before the backup fills a disk that the running site may share."""
    unchecked_bytes = 0
    for chunk in chunks:
        unchecked_bytes += len(chunk)
        if unchecked_bytes >= SPACE_CHECK_INTERVAL_BYTES:
            require_free_space(directory, unchecked_bytes)
            unchecked_bytes = 0
        yield chunk


def _iter_backup_entries(
    referenced_names: set[str], copied_names: set[str], start_step: BackupStepCallback
) -> Generator[ArchiveEntry]:
    """Yield the archive's members, and fill `referenced_names` and `copied_names`."""
    models = get_backup_models(apps)
    report_progress = start_step("Copying the database")
    with open_read_snapshot():
        manifest = {
            "format": FORMAT_VERSION,
            "made": timezone.now().isoformat(timespec="seconds"),
            "migrations": MigrationExecutor(connection).loader.graph.leaf_nodes(),
            "tables": [model._meta.label_lower for model in models],
            "folders": sorted(get_referenced_directories()),
            "secret_key": settings.SECRET_KEY,
        }
        referenced_names.update(iter_referenced_files(), get_referenced_directories())
        yield MANIFEST_NAME, json.dumps(manifest, indent=1).encode()
        for index, model in enumerate(models):
            report_progress(index / len(models))
            yield f"{TABLES_PREFIX}{model._meta.label_lower}.jsonl", dump_table(model)
    # A file is stored before the row that references it, so this listing covers the snapshot.
    names = list(file_storage.iter_file_names())
    report_progress = start_step("Copying the audio and the models")
    for index, name in enumerate(names):
        report_progress(index / len(names))
        if file_storage.has_entry(name):
            yield FILES_PREFIX + name, file_storage.iter_chunks(name)
            copied_names.add(name)
