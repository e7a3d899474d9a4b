"""Storage for audio and models, in a local directory or in S3. Stored entries are immutable."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol, cast

from django.core.files.storage import default_storage

from aligner.acoustic.block_cache import BlockCache

CHUNK_BYTES = 256 * 1024
# The emission cache, which can be recomputed and is not backed up.
EMISSIONS_DIRECTORY = "scores"


class StorageUnavailableError(OSError):
    """The S3 server is unreachable, dropped the connection or refused the request."""


class FileStorage(Protocol):
    """Storage for entries, each a file or a directory. Every failure raises `OSError`."""

    def get_local_path(self, name: str) -> Path:
        """Return a path on this machine from which the entry can be read."""

    def check_access(self) -> None:
        """Raise `OSError` if the storage is unavailable."""

    def has_entry(self, name: str) -> bool: ...

    def get_size(self, name: str) -> int: ...

    def iter_chunks(
        self, name: str, start: int = 0, stop: int | None = None
    ) -> Iterator[bytes]: ...

    def iter_file_names(self) -> Iterator[str]:
        """Yield the name of every file outside the emission cache."""

    def list_directory(self, name: str) -> list[str]:
        """Return the full names of the files in a directory that has no subdirectories."""

    def get_total_size(self) -> int:
        """Return the size in bytes of all the files that `iter_file_names` yields."""

    def write_entry[T](self, name: str, write: Callable[[Path], T]) -> T:
        """Atomically store what `write` creates at the path it is given, and return its result."""

    def remove_entry(self, name: str) -> None: ...

    def get_emission_cache(self, max_bytes: int) -> BlockCache: ...

    def remove_stale_files(self) -> None:
        """Remove this machine's abandoned temporary files and unused cached copies."""


file_storage = cast(FileStorage, default_storage)
