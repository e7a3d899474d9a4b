"""Random access to a recording's samples."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Protocol

import av
import numpy as np

from audio.decode import SAMPLE_RATE, decode_audio
from audio.exceptions import AudioError
from audio.playback import PLAYBACK_SAMPLE_RATE
from audio.resampling import concatenate_frames, resample_blocks
from audio.types import Waveform

DECIMATION_FACTOR = PLAYBACK_SAMPLE_RATE // SAMPLE_RATE
# An AAC frame overlaps the previous one, and the resampling filter needs context on both sides.
LEAD_IN_SAMPLES = 2048
LEAD_OUT_SAMPLES = 128
MAX_OPEN_READERS = 8


class AudioSource(Protocol):
    @property
    def duration(self) -> float:
        """The duration in seconds."""

    def read(self, start: float, end: float) -> Waveform:
        """Return `start` to `end` (seconds) at SAMPLE_RATE, with zeros outside the recording."""


def _read_zero_padded(
    start: float, end: float, sample_count: int, read_samples: Callable[[int, int], Waveform]
) -> Waveform:
    """Implement `AudioSource.read`. `read_samples` only gets indexes from 0 to `sample_count`."""
    start_index, end_index = round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)
    samples = np.zeros(max(end_index - start_index, 0), np.float32)
    clamped_start, clamped_end = max(start_index, 0), min(end_index, sample_count)
    if clamped_start < clamped_end:
        valid_range = slice(clamped_start - start_index, clamped_end - start_index)
        samples[valid_range] = read_samples(clamped_start, clamped_end)
    return samples


class InMemoryAudio:
    """An `AudioSource` over an array of shape (sample_count,) at SAMPLE_RATE."""

    def __init__(self, samples: Waveform) -> None:
        self._samples = samples
        self.duration = len(samples) / SAMPLE_RATE

    def read(self, start: float, end: float) -> Waveform:
        return _read_zero_padded(start, end, len(self._samples), self._read_samples)

    def _read_samples(self, start_index: int, end_index: int) -> Waveform:
        return self._samples[start_index:end_index]


class PlaybackAudio:
    """An `AudioSource` over a playback copy. It is thread-safe and owns no file handle."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path)

    @cached_property
    def duration(self) -> float:
        with self._use_reader() as reader:
            return reader.playback_sample_count / PLAYBACK_SAMPLE_RATE

    def read(self, start: float, end: float) -> Waveform:
        with self._use_reader() as reader:
            sample_count = reader.playback_sample_count // DECIMATION_FACTOR
            return _read_zero_padded(start, end, sample_count, reader.read_samples)

    @contextmanager
    def _use_reader(self) -> Iterator[_PlaybackReader]:
        try:
            file_status = self.path.stat()
            version = (file_status.st_ino, file_status.st_mtime_ns, os.getpid())
            yield _open_reader(self.path, version)
        except (av.FFmpegError, OSError) as error:
            raise AudioError(
                "The playback copy cannot be read: %(cause)s.", cause=error.strerror
            ) from error


class _PlaybackReader:
    def __init__(self, path: Path) -> None:
        self._lock = Lock()
        self._container = av.open(str(path.absolute()), "r", format="mp4")
        self._track = self._container.streams.audio[0]
        if self._track.cctx.sample_rate != PLAYBACK_SAMPLE_RATE or self._track.cctx.channels != 1:
            raise AudioError("The file is not a playback copy.")
        self.playback_sample_count = self._track.duration or 0

    def read_samples(self, start_index: int, end_index: int) -> Waveform:
        """Decode a range of samples. The indexes and the result are at SAMPLE_RATE."""
        start_pts = start_index * DECIMATION_FACTOR - LEAD_IN_SAMPLES
        end_pts = end_index * DECIMATION_FACTOR + LEAD_OUT_SAMPLES
        frames = []
        with self._lock:
            self._container.seek(start_pts, stream=self._track)
            for frame in self._container.decode(self._track):
                frames.append(frame)
                if (frame.pts or 0) + frame.samples >= end_pts:
                    break
        offset, blocks = start_index, []
        if frames:
            offset = (frames[0].pts or 0) // DECIMATION_FACTOR
            channels = concatenate_frames(frames)
            blocks = list(resample_blocks(channels, PLAYBACK_SAMPLE_RATE, SAMPLE_RATE))
        if offset + sum(map(len, blocks)) < end_index:
            raise AudioError("The playback copy is cut short.")
        return np.concatenate(blocks)[start_index - offset : end_index - offset]


# Opening parses the whole MP4 index, which for a long recording costs more than many reads.
# `version` is part of the cache key, so a replaced file or a forked process gets a new reader.
@lru_cache(MAX_OPEN_READERS)
def _open_reader(path: Path, version: tuple[int, ...]) -> _PlaybackReader:
    return _PlaybackReader(path)


class _SpooledAudio:
    """An `AudioSource` over a file of raw float32 samples at SAMPLE_RATE."""

    def __init__(self, file: IO[bytes], sample_count: int) -> None:
        self._file = file
        self._sample_count = sample_count
        self._lock = Lock()
        self.duration = sample_count / SAMPLE_RATE

    def read(self, start: float, end: float) -> Waveform:
        return _read_zero_padded(start, end, self._sample_count, self._read_samples)

    def _read_samples(self, start_index: int, end_index: int) -> Waveform:
        sample_bytes = np.float32().itemsize
        with self._lock:
            self._file.seek(start_index * sample_bytes)
            data = self._file.read((end_index - start_index) * sample_bytes)
        return np.frombuffer(data, np.float32)


def open_audio(path: Path) -> AbstractContextManager[AudioSource]:
    """Decode any media file once, for random access."""
    return spool_audio(decode_audio(path))


@contextmanager
def spool_audio(blocks: Iterable[Waveform]) -> Iterator[AudioSource]:
    """Write `blocks`, at SAMPLE_RATE, to a temporary file, which takes 230 MB per hour."""
    with TemporaryFile() as file:
        sample_count = 0
        for block in blocks:
            file.write(block.tobytes())
            sample_count += len(block)
        yield _SpooledAudio(file, sample_count)
