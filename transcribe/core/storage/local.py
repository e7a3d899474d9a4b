"""File storage in a directory, which several machines may share."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.storage import FileSystemStorage

from aligner.acoustic.block_cache import BlockCache
from transcribe.core.storage import CHUNK_BYTES, EMISSIONS_DIRECTORY

# Holds entries while they are written. A killed process leaves them there.
PARTIAL_DIRECTORY = ".partial"
STALE_AGE_SECONDS = 24 * 3600


class LocalStorage(FileSystemStorage):
    def get_local_path(self, name: str) -> Path:
        return Path(self.path(name))

    def check_access(self) -> None:
        root = self.get_local_path("")
        root.mkdir(exist_ok=True)
        if not os.access(root, os.W_OK):
            raise PermissionError(f"{root} cannot be written to")

    def has_entry(self, name: str) -> bool:
        return self.exists(name)

    def get_size(self, name: str) -> int:
        return self.size(name)

    def iter_chunks(self, name: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        stop = self.size(name) if stop is None else stop
        with self.get_local_path(name).open("rb") as file:
            file.seek(start)
            for offset in range(start, stop, CHUNK_BYTES):
                yield file.read(min(CHUNK_BYTES, stop - offset))

    def iter_file_names(self) -> Iterator[str]:
        root = self.get_local_path("")
        for top_level_path in sorted(root.glob("[!.]*")):
            if top_level_path.name != EMISSIONS_DIRECTORY:
                yield from (
                    path.relative_to(root).as_posix() for path in list_files(top_level_path)
                )

    def list_directory(self, name: str) -> list[str]:
        return [f"{name}/{path.name}" for path in list_files(self.get_local_path(name))]

    def get_total_size(self) -> int:
        total_size = 0
        for name in self.iter_file_names():
            # A running site may remove a file after it is listed.
            with suppress(FileNotFoundError):
                total_size += self.size(name)
        return total_size

    def write_entry[T](self, name: str, write: Callable[[Path], T]) -> T:
        target = self.get_local_path(name)
        staging_directory = self.get_local_path(PARTIAL_DIRECTORY)
        staging_directory.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=staging_directory) as temp_directory:
            result = write(partial_path := Path(temp_directory, target.name))
            # After a power failure, no committed row may reference a file that was lost.
            for path in list_files(partial_path):
                _fsync_path(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial_path.replace(target)
            except OSError:
                # Another process has already stored the same directory.
                if not target.is_dir():
                    raise
        _fsync_path(target.parent)
        return result

    def remove_entry(self, name: str) -> None:
        _remove_path(self.get_local_path(name))

    def get_emission_cache(self, max_bytes: int) -> BlockCache:
        return BlockCache(self.get_local_path(EMISSIONS_DIRECTORY), max_bytes)

    def remove_stale_files(self) -> None:
        remove_stale_entries(self.get_local_path(PARTIAL_DIRECTORY))


def remove_stale_entries(directory: Path) -> None:
    """Remove the temporary files and directories that a killed process left in `directory`."""
    for path in directory.glob("*"):
        if path.stat().st_mtime < time.time() - STALE_AGE_SECONDS:
            _remove_path(path)


def _remove_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def list_files(path: Path) -> list[Path]:
    return [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*")))


def _fsync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
