"""Serializes a test set version as JSON Lines, or as a Hugging Face audiofolder."""

import json
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath, PureWindowsPath

from audio.clips import encode_wav_clip
from transcribe.core.storage import file_storage
from transcribe.corpus.storage import open_recording_audio
from transcribe.evaluation.models import Clip, Version


def serialize_references(clips: Sequence[Clip]) -> bytes:
    """Return JSON Lines that both `doslova score` and Hugging Face's loader can read."""
    lines = (json.dumps(_build_metadata_row(clip), ensure_ascii=False) + "\n" for clip in clips)
    return "".join(lines).encode()


def iter_audiofolder_entries(version: Version) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each file. A file that clips share is yielded once."""
    clips = list(version.clips.select_related("recording"))
    yield "metadata.jsonl", serialize_references(clips)
    for filename, clip in {get_clip_filename(clip): clip for clip in clips}.items():
        if clip.recording:
            audio = open_recording_audio(clip.recording)
            yield filename, encode_wav_clip(audio, clip.start or 0, clip.end or 0)
        elif clip.audio:
            yield filename, b"".join(file_storage.iter_chunks(clip.audio))


def get_clip_filename(clip: Clip) -> str:
    """Return the path of the clip's audio in the download, or "" if it has no audio."""
    if clip.recording_id:
        return f"audio/{clip.key}.wav"
    if not clip.audio:
        return ""
    imported_path: str = posixpath.normpath(clip.attributes["audio"].replace("\\", "/"))
    if PureWindowsPath(imported_path).anchor or imported_path.startswith("../"):
        # It would extract outside the target directory. The stored file's number keeps it unique.
        return f"audio/{PurePosixPath(clip.audio).stem}/{PureWindowsPath(imported_path).name}"
    return imported_path


def _build_metadata_row(clip: Clip) -> dict[str, object]:
    row: dict[str, object] = {**clip.attributes, "id": clip.key, "text": clip.text}
    if filename := get_clip_filename(clip):
        row.pop("audio", None)
        row["file_name"] = filename
    row |= {"speaker": clip.speaker_name, "recording": clip.recording_name}
    row["tags"] = ", ".join(clip.tags)
    if clip.recording_id:
        row["duration"] = round(clip.to_line().duration or 0, 3)
    elif clip.end is not None:
        row |= {"start": clip.start, "end": clip.end}
    return row
