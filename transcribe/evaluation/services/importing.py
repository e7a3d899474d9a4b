"""Imports an external test set from a table or a zipped audiofolder."""

import posixpath
import shutil
import uuid
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import av
from django.conf import settings
from django.db import transaction
from django.utils.text import slugify

from audio.container import open_track
from audio.exceptions import AudioError
from scoring.alignment.align import DEFAULT_CONVENTIONS
from scoring.normalization.normalizer import Normalizer
from scoring.profiles import load_builtin_profile
from scoring.reading import METADATA_FILE_NAMES, Reader
from scoring.types import PairingKind, SourceLine
from timedtext.io.text import MAX_FILE_MEGABYTES
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.evaluation.models import Clip, Version
from transcribe.evaluation.services.versions import (
    add_version,
    get_or_create_test_set,
    validate_clip_count,
    validate_clip_text,
)
from transcribe.evaluation.uploads import link_with_original_name

# Audio barely compresses, so an archive that expands by more is treated as a ZIP bomb.
MAX_COMPRESSION_RATIO = 20
MAX_ID_CHARACTERS = 300
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)


def import_test_set(
    collection: Collection, name: str, path: Path, filename: str, author: User | None
) -> Version:
    """Create an imported test set called `name`, or a new version of the existing one."""
    storage_prefix = f"test-sets/{uuid.uuid4().hex[:12]}"
    with TemporaryDirectory(dir=settings.DATA_DIRECTORY) as temp_directory:
        audio_directory = Path(temp_directory) / "audio"
        audio_directory.mkdir()
        if filename.lower().endswith(".zip"):
            try:
                clips = _extract_audiofolder(path, audio_directory)
            except ZIP_ERRORS as error:
                raise ServiceError("The ZIP file is damaged or has a password.") from error
        else:
            clips = _read_clips(path, filename)
        speakers = {speaker.name: speaker for speaker in collection.speakers.filter(recording=None)}
        # Stored before the transaction starts, because it would block edits for that long.
        file_storage.write_entry(storage_prefix, partial(shutil.move, audio_directory))
    for clip in clips:
        clip.speaker = speakers.get(clip.speaker_name)
        if clip.audio:
            clip.audio = f"{storage_prefix}/{clip.audio}"
    try:
        with transaction.atomic():
            test_set = get_or_create_test_set(collection, name, imported=True)
            return add_version(test_set, clips, author)
    except ServiceError:
        file_storage.remove_entry(storage_prefix)
        raise


def _read_clips(path: Path, filename: str) -> list[Clip]:
    """Read a table, and return an unsaved clip for each of its rows."""
    with link_with_original_name(path, filename) as link:
        source = Reader().read(link)
        if source.kind not in (PairingKind.IDS, PairingKind.ORDER) or not source.lines:
            raise ServiceError("A test set needs a row for each clip, with its id and its text.")
        _validate_lines(source.lines)
    return [
        Clip(
            key=line.id,
            text=line.text,
            start=line.start,
            end=line.end,
            speaker_name=line.speaker,
            recording_name=line.recording,
            attributes=dict(line.attributes),
            tags=list(line.tags),
        )
        for line in source.lines
    ]


def _validate_lines(lines: Sequence[SourceLine]) -> None:
    validate_clip_count(len(lines))
    normalizer = Normalizer(load_builtin_profile("verbatim"), DEFAULT_CONVENTIONS)
    for line in lines:
        validate_clip_text(line.id, line.text)
        # Raises ScoringError now for text that could not be scored later.
        normalizer(line.text)
        if len(line.id) > MAX_ID_CHARACTERS:
            raise ServiceError("The id “%(id).60s…” is too long.", id=line.id)
    [(most_common_id, row_count)] = Counter(line.id for line in lines).most_common(1)
    if row_count > 1:
        raise ServiceError("Several rows have the id “%(id)s”.", id=most_common_id)


def _extract_audiofolder(archive_path: Path, audio_directory: Path) -> list[Clip]:
    """Extract the audio files into `audio_directory`, and return the unsaved clips.

    The files get generated names, so no member name is ever used as a path on disk.
    """
    with zipfile.ZipFile(archive_path) as archive:
        members = {posixpath.normpath(member.filename): member for member in archive.infolist()}
        max_bytes = max(
            MAX_COMPRESSION_RATIO * archive_path.stat().st_size, MAX_FILE_MEGABYTES * 10**6
        )
        if sum(member.file_size for member in members.values()) > max_bytes:
            raise ServiceError("The ZIP file holds far more than its size suggests.")
        table_names = [name for name in members if posixpath.basename(name) in METADATA_FILE_NAMES]
        if len(table_names) != 1:
            raise ServiceError("The ZIP file must hold exactly one metadata.csv or metadata.jsonl.")
        [table_name] = table_names

        def extract_member(member_name: str, target_path: Path) -> Path:
            with archive.open(members[member_name]) as source, target_path.open("wb") as target:
                shutil.copyfileobj(source, target)
            return target_path

        table_path = extract_member(table_name, audio_directory.with_name("table"))
        clips = _read_clips(table_path, table_name)
        # By member name: the generated file name and the duration. Clips may share a file.
        extracted_files: dict[str, tuple[str, float | None]] = {}
        for clip in clips:
            relative_path = clip.attributes.get("audio", "").replace("\\", "/")
            member_name = posixpath.normpath(
                posixpath.join(posixpath.dirname(table_name), relative_path)
            )
            if not relative_path or member_name not in members:
                raise ServiceError("The ZIP file has no sound for “%(id)s”.", id=clip.key)
            if member_name not in extracted_files:
                extension = slugify(PurePosixPath(member_name).suffix)[:8]
                filename = f"{len(extracted_files)}.{extension}"
                audio_path = extract_member(member_name, audio_directory / filename)
                extracted_files[member_name] = filename, _read_duration(audio_path, member_name)
            clip.audio, duration = extracted_files[member_name]
            if clip.end is None and duration:
                clip.start, clip.end = 0.0, duration
    return clips


def _read_duration(path: Path, member_name: str) -> float | None:
    """Return the duration in seconds, or None if the container does not state one."""
    try:
        with open_track(path) as (container, _track):
            return container.duration / av.time_base if container.duration else None
    except AudioError as error:
        raise ServiceError("%(name)s: %(cause)s", name=member_name, cause=error) from error
