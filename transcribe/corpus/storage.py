"""A recording's files in the file storage."""

import uuid
from functools import partial
from pathlib import Path

from audio.playback import PLAYBACK_SUFFIX
from audio.redaction import add_redaction_margin
from audio.source import PlaybackAudio
from audio.types import Waveform
from transcribe.core.storage import file_storage
from transcribe.core.storage.uploads import link_or_copy_file
from transcribe.corpus.models.recording import Recording


class StoredAudio:
    """The playback copy, with restricted passages silenced. It is not fetched until it is read."""

    def __init__(self, recording: Recording) -> None:
        self.name = recording.redacted_playback
        self.duration = recording.duration
        self.silenced_spans = get_silenced_spans(recording)

    def read(self, start: float, end: float) -> Waveform:
        """Return the 16 kHz mono samples from `start` to `end` seconds, shape (sample_count,)."""
        return PlaybackAudio(file_storage.get_local_path(self.name)).read(start, end)


def open_recording_audio(recording: Recording) -> StoredAudio:
    return StoredAudio(recording)


def get_storage_prefix(recording: Recording) -> str:
    return f"recordings/{recording.collection_id}/{recording.checksum}"


def store_file_copy(path: Path, storage_prefix: str, suffix: str = "") -> str:
    """Copy `path` into the file storage under a random name, and return that name."""
    storage_name = f"{storage_prefix}/{uuid.uuid4().hex[:12]}{suffix}"
    file_storage.write_entry(storage_name, partial(link_or_copy_file, path))
    return storage_name


def get_download_names(recording: Recording) -> tuple[str, str]:
    """Return the storage name and the download filename of the original.

    While a passage is restricted, the silenced playback copy replaces the original.
    """
    if recording.silenced:
        return recording.silenced, Path(recording.filename).stem + PLAYBACK_SUFFIX
    return recording.original, recording.filename


def get_silenced_spans(recording: Recording) -> list[tuple[float, float]]:
    """Return the (start, end) seconds that are silent in `recording.redacted_playback`."""
    return add_redaction_margin(recording.restricted)


def is_silenced(recording: Recording, start: float, end: float) -> bool:
    """Return whether the range from `start` to `end` seconds overlaps a silenced span."""
    return any(
        start < span_end and span_start < end
        for span_start, span_end in get_silenced_spans(recording)
    )
