"""Writes an export to a directory, replacing only the files of the same export's previous run.

A hidden JSON record in the directory lists the SHA-256 of each file that the export wrote.
"""

import hashlib
import json
import shutil
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from transcribe.core.downloads import ArchiveEntry, iter_content_chunks
from transcribe.core.exceptions import ServiceError

# By relative path. There are two checksums while a file is being replaced.
ExportRecord = dict[str, list[str]]


class ExportCounts(NamedTuple):
    file_count: int
    replaced_count: int
    removed_count: int


class ExportDirectory:
    def __init__(self, directory: Path, export_name: str, overwrite: bool = False) -> None:
        """With `overwrite`, files that are unrecorded or modified are replaced and removed too."""
        self._directory, self._overwrite = directory, overwrite
        self._record_path = directory / f".doslova-export-{export_name}.json"
        self._staging_directory = self._record_path.with_suffix(".partial")
        self._record = self._load_record()

    def has_recorded_files(self) -> bool:
        return bool(self._record)

    def write(
        self,
        entries: Iterable[ArchiveEntry],
        unrecorded_paths: Iterable[str] = (),
        retained_checksums: Container[str] = (),
    ) -> ExportCounts:
        """Write `entries`, and remove earlier files that are not among them.

        `unrecorded_paths` are earlier files that the record may lack. Files whose SHA-256 is in
        `retained_checksums` are not removed. A conflict raises ServiceError before any change.
        """
        shutil.rmtree(self._staging_directory, ignore_errors=True)
        self._staging_directory.mkdir(parents=True)
        try:
            checksums, staged_paths = self._stage_entries(entries)
            stale_paths = [
                path
                for path in sorted({*self._record, *unrecorded_paths} - checksums.keys())
                if (checksum := self._compute_checksum(path)) and checksum not in retained_checksums
            ]
            for path in stale_paths:
                self._check_replaceable(path)
            replaced_count = sum((self._directory / path).exists() for path in staged_paths)
            self._commit_staged_files({path: checksums[path] for path in staged_paths}, stale_paths)
        finally:
            shutil.rmtree(self._staging_directory)
        return ExportCounts(len(checksums), replaced_count, len(stale_paths))

    def _stage_entries(self, entries: Iterable[ArchiveEntry]) -> tuple[dict[str, str], list[str]]:
        """Return the checksum of every entry, and the paths of those that must be written."""
        checksums, staged_paths = {}, []
        for path, content in entries:
            staged_file = self._staging_directory / path
            staged_file.parent.mkdir(parents=True, exist_ok=True)
            with staged_file.open("wb") as file:
                file.writelines(iter_content_chunks(content))
            checksums[path] = _hash_file(staged_file)
            if checksums[path] == self._compute_checksum(path):
                # It is not added to the record: it may be the user's own original recording.
                staged_file.unlink()
            else:
                self._check_replaceable(path)
                staged_paths.append(path)
        return checksums, staged_paths

    def _commit_staged_files(
        self, staged_checksums: dict[str, str], stale_paths: list[str]
    ) -> None:
        # Recorded first, so that a later run recognizes every file of an interrupted one.
        for path, checksum in staged_checksums.items():
            self._record.setdefault(path, []).append(checksum)
        self._save_record()
        for path in stale_paths:
            self._remove_file(path)
            self._record.pop(path, None)
        for path, checksum in staged_checksums.items():
            target = self._directory / path
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self._staging_directory / path, target)
            self._record[path] = [checksum]
        self._save_record()

    def _remove_file(self, path: str) -> None:
        (self._directory / path).unlink()
        with suppress(OSError):
            for empty_directory in Path(path).parents[:-1]:
                (self._directory / empty_directory).rmdir()

    def _check_replaceable(self, path: str) -> None:
        # Only the command line shows these errors, so they are not message ids.
        target = self._directory / path
        if target.is_dir():
            message = f"{target} is a directory. Nothing was exported: choose another --output."
            raise ServiceError(message)
        if self._overwrite or not target.exists():
            return
        if self._compute_checksum(path) not in self._record.get(path, ()):
            reason = "was modified after" if path in self._record else "was not written by"
            message = (
                f"{target} {reason} an earlier run of this export. Nothing was exported: "
                "choose another --output, or pass --overwrite."
            )
            raise ServiceError(message)

    def _compute_checksum(self, path: str) -> str | None:
        target = self._directory / path
        return _hash_file(target) if target.is_file() else None

    def _load_record(self) -> ExportRecord:
        """Return the record, or {} if it is missing or invalid, which protects every file."""
        try:
            record = json.loads(self._record_path.read_bytes())
            return {
                path: list(checksums)
                for path, checksums in record.items()
                if not Path(path).anchor and ".." not in Path(path).parts
            }
        except FileNotFoundError, ValueError, TypeError, AttributeError:
            return {}

    def _save_record(self) -> None:
        staged_record = self._staging_directory / self._record_path.name
        staged_record.write_text(json.dumps(self._record, indent=1), encoding="utf-8")
        staged_record.replace(self._record_path)


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
