"""LRU caches on disk, of emissions and of encoder output."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors.numpy import load, save

from aligner.array_types import Float32Array
from aligner.memory import release_free_memory
from audio.types import Waveform

# Eviction runs each time that this fraction of max_bytes has been written.
EVICTION_INTERVAL_FRACTION = 0.02
# Increment this when an encoder's output changes.
FEATURE_VERSION = 1


class BlockCache:
    """An LRU cache with one file per block, in a directory that processes may share."""

    def __init__(self, directory: Path, max_bytes: int) -> None:
        self.directory = directory
        self.max_bytes = max_bytes
        self._bytes_until_eviction = 0.0

    def has_block(self, key: str) -> bool:
        return (self.directory / key).exists()

    def read_block(self, key: str, offset: int = 0, byte_count: int = -1) -> bytes | None:
        """Return a block or a part of it, or None if any of the bytes is missing."""
        if not self.has_block(key):
            return None
        try:
            with (self.directory / key).open("rb") as file:
                file.seek(offset)
                data = file.read(byte_count)
            os.utime(self.directory / key)
        except FileNotFoundError:
            return None
        return data if len(data) >= byte_count else None

    def write_block(self, key: str, data: bytes) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self.directory, prefix=".") as temp_directory:
            temp_path = Path(temp_directory, key)
            with temp_path.open("wb") as file:
                self._bytes_until_eviction -= file.write(data)
                # After a power failure, a renamed file could otherwise be truncated.
                file.flush()
                os.fsync(file.fileno())
            temp_path.replace(self.directory / key)
        if self._bytes_until_eviction < 0:
            self._bytes_until_eviction = EVICTION_INTERVAL_FRACTION * self.max_bytes
            self.evict_blocks()

    def evict_blocks(self) -> None:
        """Delete the least recently used blocks, leaving space until the next eviction."""
        blocks = []
        for path in self.directory.glob("[!.]*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                blocks.append((status.st_mtime_ns, status.st_size, path))
        remaining_bytes = (1 - EVICTION_INTERVAL_FRACTION) * self.max_bytes
        for _, size, path in sorted(blocks, reverse=True):
            remaining_bytes -= size
            if remaining_bytes < 0:
                path.unlink(missing_ok=True)


_feature_cache: BlockCache | None = None


def set_feature_cache(block_cache: BlockCache | None) -> None:
    """Make this process cache encoder output, so that drafting, alignment and training share it."""
    global _feature_cache
    _feature_cache = block_cache


def get_or_compute_features(
    model_name: str,
    windows: Sequence[Waveform],
    compute: Callable[[list[Waveform]], Iterable[dict[str, Float32Array]]],
) -> list[dict[str, np.ndarray]]:
    """Return each window's arrays, in float16. `compute` gets the uncached windows, if any."""
    results = [read_cached_features(model_name, samples) or {} for samples in windows]
    indices = [index for index, arrays in enumerate(results) if not arrays]
    computed_arrays = compute([windows[index] for index in indices]) if indices else ()
    for index, arrays in zip(indices, computed_arrays, strict=True):
        results[index] = {name: np.ascontiguousarray(arrays[name], np.float16) for name in arrays}
        if _feature_cache:
            key = _compute_feature_key(model_name, windows[index])
            _feature_cache.write_block(key, save(results[index]))
    if indices:
        _release_loading_memory(model_name)
    return results


def read_cached_features(model_name: str, samples: Waveform) -> dict[str, np.ndarray] | None:
    data = _feature_cache and _feature_cache.read_block(_compute_feature_key(model_name, samples))
    return load(data) if data else None


@cache
def _release_loading_memory(model_name: str) -> None:
    """Runs after a model's first batch, which frees up to 1 GB. After each, it would cost 6%."""
    release_free_memory()


def _compute_feature_key(model_name: str, samples: Waveform) -> str:
    """The key depends on the samples, so a restricted passage never hits an earlier block."""
    prefix = f"{FEATURE_VERSION} {model_name}".encode()
    return hashlib.sha256(prefix + samples.tobytes()).hexdigest()
