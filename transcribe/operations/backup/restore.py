"""Restoring a backup into an empty site."""

import io
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from transcribe.accounts.models import User
from transcribe.core.data_directory import save_secret_key
from transcribe.core.disk import require_free_space
from transcribe.core.exceptions import ServiceError
from transcribe.core.locks import hold_site_lock
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.operations.backup.archive import (
    FILES_PREFIX,
    TABLES_PREFIX,
    BackupStepCallback,
    Manifest,
    open_backup,
)
from transcribe.operations.backup.tables import get_backup_models, load_table, open_bulk_transaction
from transcribe.operations.database_schema import apply_migrations, require_known_migrations


def restore_backup(source: Path, start_step: BackupStepCallback) -> Manifest:
    """Restore `source` and return its manifest. On failure, the database stays empty."""
    with (
        hold_site_lock("restore", "Another restore is running."),
        open_backup(source) as (archive, manifest),
    ):
        migrations = list(map(tuple, manifest["migrations"]))
        require_known_migrations(MigrationExecutor(connection), migrations, "The backup")
        if User.objects.exists() or Collection.objects.exists():
            raise ServiceError("This site has data already. Restore into an empty one.")
        _require_space_for_restore(archive)
        _restore_files(archive, set(manifest["folders"]), start_step("Restoring the files"))
        _restore_tables(archive, manifest, start_step("Restoring the database"))
    save_secret_key(manifest["secret_key"])
    return manifest


def _require_space_for_restore(archive: ZipFile) -> None:
    file_bytes, table_bytes = (
        sum(member.file_size for member in archive.infolist() if member.filename.startswith(prefix))
        for prefix in (FILES_PREFIX, TABLES_PREFIX)
    )
    storage_directory = Path(settings.MEDIA_ROOT)
    required_bytes = Counter({settings.DATA_DIRECTORY: 0 if settings.IS_CLUSTER else table_bytes})
    is_inside_data = storage_directory.is_relative_to(settings.DATA_DIRECTORY)
    if settings.USES_S3:
        # This machine caches a copy of each file that it stores.
        required_bytes[settings.DATA_DIRECTORY] += file_bytes
    else:
        # Files that are already there are replaced.
        new_bytes = max(file_bytes - file_storage.get_total_size(), 0)
        required_bytes[settings.DATA_DIRECTORY if is_inside_data else storage_directory] += (
            new_bytes
        )
    for directory, byte_count in required_bytes.items():
        require_free_space(directory, byte_count)


def _restore_files(
    archive: ZipFile, model_directories: set[str], report_progress: Callable[[float], None]
) -> None:
    """Store the archive's files. Each of `model_directories` is stored as one atomic entry."""
    members_by_entry = defaultdict(list)
    for member in (name for name in archive.namelist() if name.startswith(FILES_PREFIX)):
        path = PurePosixPath(member.removeprefix(FILES_PREFIX))
        if path.is_absolute() or ".." in path.parts:
            raise BadZipFile(f"it names {member}")
        directory = "/".join(path.parts[:2])
        members_by_entry[directory if directory in model_directories else str(path)].append(member)

    def extract_entry(entry_name: str, target: Path) -> None:
        for member in members_by_entry[entry_name]:
            path = target / PurePosixPath(member).relative_to(FILES_PREFIX + entry_name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as member_file, path.open("wb") as file:
                shutil.copyfileobj(member_file, file)

    for index, entry_name in enumerate(members_by_entry):
        report_progress(index / len(members_by_entry))
        file_storage.remove_entry(entry_name)
        file_storage.write_entry(entry_name, partial(extract_entry, entry_name))


def _restore_tables(
    archive: ZipFile, manifest: Manifest, report_progress: Callable[[float], None]
) -> None:
    """Load the rows into the schema version of the backup, then migrate to the current one."""
    executor, targets = MigrationExecutor(connection), list(map(tuple, manifest["migrations"]))
    executor.migrate(targets)
    historical_apps = executor.loader.project_state(targets).apps
    models = {model._meta.label_lower: model for model in get_backup_models(historical_apps)}
    try:
        with open_bulk_transaction():
            for index, label in enumerate(manifest["tables"]):
                report_progress(index / len(manifest["tables"]))
                with archive.open(f"{TABLES_PREFIX}{label}.jsonl") as file:
                    load_table(models[label], io.TextIOWrapper(file, "utf-8"))
    finally:
        apply_migrations()
