"""File storage in S3. Each machine caches the entries that it has recently opened."""

import os
import posixpath
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from storages.backends.s3 import S3Storage
from urllib3.exceptions import HTTPError

from aligner.acoustic.block_cache import BlockCache
from transcribe.core.storage import CHUNK_BYTES, EMISSIONS_DIRECTORY, StorageUnavailableError
from transcribe.core.storage.local import STALE_AGE_SECONDS, LocalStorage, list_files

# An empty object that is uploaded after all the other files of a directory.
COMPLETION_MARKER = ".whole"
READ_TIMEOUT_SECONDS = 20


@contextmanager
def _convert_s3_errors(name: str) -> Iterator[None]:
    """Convert the S3 client's exceptions to `OSError`."""
    try:
        yield
    # botocore lets some of urllib3's errors through while a response body is read.
    except (Boto3Error, BotoCoreError, ClientError, HTTPError) as error:
        code = error.response.get("Error", {}).get("Code") if isinstance(error, ClientError) else ""
        error_class = FileNotFoundError if code in ("404", "NoSuchKey") else StorageUnavailableError
        raise error_class(f"S3 failed on “{name}”: {error}") from error


def _is_stored_file(name: str) -> bool:
    return not name.startswith(EMISSIONS_DIRECTORY) and not name.endswith(COMPLETION_MARKER)


class BucketStorage(S3Storage):
    def __init__(self, **options: Any) -> None:
        client_config = Config(
            connect_timeout=settings.CONNECT_TIMEOUT_SECONDS,
            read_timeout=READ_TIMEOUT_SECONDS,
            retries={"max_attempts": 2},
        )
        super().__init__(client_config=client_config, **options)
        self._local_cache = LocalStorage(settings.DATA_DIRECTORY / "copies")
        # Unlike the boto3 resource that django-storages uses, a client is thread-safe.
        self._client = self.connection.meta.client

    def get_local_path(self, name: str) -> Path:
        path = self._local_cache.get_local_path(name)
        if not path.exists():
            self._local_cache.write_entry(
                name, lambda partial_path: self._download_entry(name, partial_path)
            )
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
        return path

    def check_access(self) -> None:
        with _convert_s3_errors(self.bucket_name):
            self._client.head_bucket(Bucket=self.bucket_name)

    def has_entry(self, name: str) -> bool:
        return self._has_object(f"{name}/{COMPLETION_MARKER}") or self._has_object(name)

    def get_size(self, name: str) -> int:
        with _convert_s3_errors(name):
            return int(self._client.head_object(**self._build_object_params(name))["ContentLength"])

    def iter_chunks(self, name: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        range_params = (
            {"Range": f"bytes={start}-{stop - 1 if stop else ''}"} if start or stop else {}
        )
        with _convert_s3_errors(name):
            body = self._client.get_object(**self._build_object_params(name), **range_params)[
                "Body"
            ]
            with closing(body):
                yield from body.iter_chunks(CHUNK_BYTES)

    def iter_file_names(self) -> Iterator[str]:
        return (name for name, _metadata in self.iter_objects("") if _is_stored_file(name))

    def list_directory(self, name: str) -> list[str]:
        return [file_name for file_name, _metadata in self.iter_objects(f"{name}/")]

    def get_total_size(self) -> int:
        return sum(
            metadata["Size"] for name, metadata in self.iter_objects("") if _is_stored_file(name)
        )

    def write_entry[T](self, name: str, write: Callable[[Path], T]) -> T:
        def write_and_upload(partial_path: Path) -> T:
            result = write(partial_path)
            with _convert_s3_errors(name):
                for path in list_files(partial_path):
                    object_name = posixpath.normpath(
                        f"{name}/{path.relative_to(partial_path).as_posix()}"
                    )
                    self._client.upload_file(str(path), **self._build_object_params(object_name))
            if partial_path.is_dir():
                self.put_object(f"{name}/{COMPLETION_MARKER}", b"")
            return result

        return self._local_cache.write_entry(name, write_and_upload)

    def remove_entry(self, name: str) -> None:
        with _convert_s3_errors(name):
            for object_name in [*self.list_directory(name), name]:
                self._client.delete_object(**self._build_object_params(object_name))
        self._local_cache.remove_entry(name)

    def get_emission_cache(self, max_bytes: int) -> BlockCache:
        return _SharedBlockCache(self, max_bytes)

    def remove_stale_files(self) -> None:
        """Evict cached recordings that were not accessed recently. Models are small, and stay."""
        self._local_cache.remove_stale_files()
        for path in list_files(self._local_cache.get_local_path("recordings")):
            if path.stat().st_atime < time.time() - STALE_AGE_SECONDS:
                path.unlink(missing_ok=True)

    def put_object(self, name: str, data: bytes) -> None:
        with _convert_s3_errors(name):
            self._client.put_object(Body=data, **self._build_object_params(name))

    def iter_objects(self, prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
        root_prefix = self._build_object_params("")["Key"]
        pages = self._client.get_paginator("list_objects_v2")
        with _convert_s3_errors(prefix):
            for page in pages.paginate(Bucket=self.bucket_name, Prefix=root_prefix + prefix):
                for metadata in page.get("Contents", ()):
                    if not metadata["Key"].endswith("/"):
                        yield metadata["Key"].removeprefix(root_prefix), metadata

    def _build_object_params(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": posixpath.join(self.location, name)}

    def _has_object(self, name: str) -> bool:
        with suppress(FileNotFoundError):
            return self.get_size(name) >= 0
        return False

    def _download_entry(self, name: str, target: Path) -> None:
        is_directory = self._has_object(f"{name}/{COMPLETION_MARKER}")
        for object_name in self.list_directory(name) if is_directory else [name]:
            path = target / posixpath.relpath(object_name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with _convert_s3_errors(object_name):
                self._client.download_file(
                    Filename=str(path), **self._build_object_params(object_name)
                )


class _SharedBlockCache(BlockCache):
    """An emission cache that machines share through the bucket, which evicts oldest first."""

    def __init__(self, bucket: BucketStorage, max_bytes: int) -> None:
        super().__init__(settings.DATA_DIRECTORY / EMISSIONS_DIRECTORY, max_bytes)
        self._bucket = bucket

    def has_block(self, name: str) -> bool:
        if not super().has_block(name):
            with suppress(FileNotFoundError):
                super().write_block(
                    name, b"".join(self._bucket.iter_chunks(f"{EMISSIONS_DIRECTORY}/{name}"))
                )
        return super().has_block(name)

    def write_block(self, name: str, data: bytes) -> None:
        self._bucket.put_object(f"{EMISSIONS_DIRECTORY}/{name}", data)
        super().write_block(name, data)

    def evict_blocks(self) -> None:
        super().evict_blocks()
        remaining_bytes = self.max_bytes
        objects = self._bucket.iter_objects(f"{EMISSIONS_DIRECTORY}/")
        for name, metadata in sorted(
            objects, key=lambda pair: pair[1]["LastModified"], reverse=True
        ):
            if (remaining_bytes := remaining_bytes - metadata["Size"]) < 0:
                self._bucket.remove_entry(name)
