"""Validating and storing submitted files, and queuing their import jobs.

An import job's stored options are:

- `draft`: run the recognizer if there is no transcript.
- `manual`: people wrote the transcript.
- `choices`: the fields of `ReadOptions`.
- `digest`: identifies the transcript file and the way it is read.
- `report`: how the transcript file was read, as a list of `Message.to_json()`. Optional.
- `keep_times`: do not compare the stated times with the audio. Optional.
- `over`: the storage name of a transcript that replaces the automatic words. Optional.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.db import transaction

from audio.decode import validate_audio_file
from audio.exceptions import AudioError
from timedtext.exceptions import DoslovaError, FormatError, Message
from timedtext.formats.registry import DEFAULT_OPTIONS, get_readable_format, read_transcript
from timedtext.io.text import read_bytes
from timedtext.options import ReadOptions
from timedtext.records import Transcript
from timedtext.report import build_read_report
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.row_locks import lock_collection
from transcribe.corpus.storage import get_storage_prefix, store_file_copy
from transcribe.exchange.filenames import sanitize_suffix
from transcribe.exchange.services import apply_metadata_sheet
from transcribe.exchange.sheets import is_sheet_file
from transcribe.imports.pairing import (
    RTTM_EXTENSION,
    explain_unpaired_files,
    is_rttm_file,
    is_transcript_file,
    pair_files,
)
from transcribe.imports.results import (
    EMPTY_MESSAGE,
    UploadResult,
    build_queued_result,
    prefix_filename,
    serialize_stored_report,
)
from transcribe.imports.source_transcript import check_unrestricted
from transcribe.imports.transcript_cache import remove_cached_transcript, save_cached_transcript
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import enqueue_job
from transcribe.speakers.services.rttm import import_rttm

# The `max_length` of `Recording.title` and `Recording.filename`.
MAX_NAME_LENGTH = 300


def submit_files(
    collection: Collection,
    paths: Sequence[Path],
    sibling_paths: Sequence[Path],
    manual: bool,
    draft: bool,
    user: User | None = None,
    read_options: ReadOptions = DEFAULT_OPTIONS,
    is_explicit_pair: bool = False,
) -> Iterator[tuple[Path, UploadResult]]:
    """Submit each recording in `paths`, then each metadata sheet, yielding the results.

    A recording's transcript comes from `paths`, or else from `sibling_paths`. A file that no
    recording uses is reported: as failed if it is in `paths`, and otherwise as skipped. With
    `is_explicit_pair`, one recording and one transcript in `paths` need not have the same name.
    """
    named_paths = [path for path in paths if is_transcript_file(path) or is_rttm_file(path)]
    other_paths = {*named_paths, *filter(is_sheet_file, paths)}
    media_paths = [path for path in paths if path not in other_paths]
    pairs = pair_files(media_paths, named_paths, sibling_paths)
    transcript_paths = list(filter(is_transcript_file, paths))
    if is_explicit_pair and len(media_paths) == len(transcript_paths) == 1:
        pairs = {media_paths[0]: transcript_paths[0]}
    rttm_pairs = pair_files(media_paths, named_paths, sibling_paths, (RTTM_EXTENSION,))
    for path in media_paths:
        transcript_path, rttm_path = pairs.get(path), rttm_pairs.get(path)
        if isinstance(transcript_path, ServiceError):
            yield path, UploadResult("failed", transcript_path.message)
            continue
        result = submit_recording(
            collection, path, transcript_path, manual, draft, user, read_options
        )
        yield path, result
        if isinstance(rttm_path, Path):
            yield rttm_path, _submit_rttm(result.recording, rttm_path, user)
    used_paths = {*pairs.values(), *rttm_pairs.values()}
    unused_paths = (path for path in (*named_paths, *sibling_paths) if path not in used_paths)
    for path, reason in explain_unpaired_files(unused_paths, media_paths, pairs).items():
        yield path, UploadResult("failed" if path in other_paths else "skipped", reason)
    for path in filter(is_sheet_file, paths):
        yield path, _submit_sheet(collection, path, read_options.encoding)


def submit_recording(
    collection: Collection,
    media_path: Path,
    transcript_path: Path | None = None,
    manual: bool = False,
    draft: bool = True,
    user: User | None = None,
    read_options: ReadOptions = DEFAULT_OPTIONS,
    keep_times: bool = False,
) -> UploadResult:
    """Store the files and queue an import.

    If the collection already has this audio, only the transcript is submitted. With `keep_times`,
    a first transcript's times are known to be correct, so it is stored without waiting for a model.
    """
    try:
        validate_audio_file(media_path)
    except AudioError as error:
        return UploadResult("failed", error.message)
    recording = _get_or_build_recording(collection, media_path)
    read_options = _select_media(read_options, media_path.name)
    if _is_imported_or_queued(recording):
        if transcript_path:
            return submit_transcript(recording, transcript_path, manual, user, read_options)
        return _build_duplicate_result(recording)

    # Files are copied before the transaction, which would otherwise block every edit meanwhile.
    storage_names, report = {"transcript_file": ""}, None
    options: dict[str, Any] = {"draft": draft, "keep_times": keep_times}
    if transcript_path:
        try:
            transcript = read_transcript(transcript_path, read_options)
        except FormatError as error:
            return UploadResult("failed", prefix_filename(transcript_path, error))
        report = build_read_report(transcript)
        options["report"] = serialize_stored_report(transcript_path, report)
        storage_names["transcript_file"] = _store_transcript(recording, transcript_path, transcript)
    if not recording.pk:
        suffix = f"-original{sanitize_suffix(media_path)}"
        storage_names["original"] = store_file_copy(
            media_path, get_storage_prefix(recording), suffix
        )
    options |= _build_transcript_options(transcript_path, manual, read_options)
    with transaction.atomic():
        # The lock serializes concurrent uploads of the same audio.
        lock_collection(collection.pk)
        existing = collection.recordings.filter(checksum=recording.checksum).first()
        if existing and _is_imported_or_queued(existing):
            return _discard_duplicate(existing, storage_names)
        recording = existing or recording
        for field_name, storage_name in storage_names.items():
            setattr(recording, field_name, storage_name)
        recording.save(update_fields=storage_names if recording.pk else None)
        job = enqueue_job(
            Job.Kind.IMPORT, collection, recording=recording, requested_by=user, options=options
        )
    return build_queued_result(job, transcript_path, report)


def submit_transcript(
    recording: Recording,
    path: Path,
    manual: bool = False,
    user: User | None = None,
    read_options: ReadOptions = DEFAULT_OPTIONS,
) -> UploadResult:
    """Queue a job that replaces the recording's automatic words with the transcript at `path`."""
    read_options = _select_media(read_options, recording.filename)
    try:
        check_unrestricted(recording)
        transcript = read_transcript(path, read_options)
        if not any(transcript.iter_words()):
            raise ServiceError("It has no text.")
    except (ServiceError, FormatError) as error:
        return UploadResult("failed", prefix_filename(path, error))
    options = _build_transcript_options(path, manual, read_options)
    import_jobs = recording.jobs.filter(kind=Job.Kind.IMPORT).exclude(state=Job.State.FAILED)
    last_job = import_jobs.order_by("pk").last()
    if last_job and last_job.options.get("digest") == options["digest"]:
        return _build_duplicate_result(recording, Message("This transcript was imported already."))
    report = build_read_report(transcript)
    options["report"] = serialize_stored_report(path, report)
    job = enqueue_job(
        Job.Kind.IMPORT,
        recording.collection,
        recording=recording,
        requested_by=user,
        options={"draft": False, "over": _store_transcript(recording, path, transcript), **options},
    )
    note = Message("It will replace the automatic words of “%(title)s”.", title=recording.title)
    return build_queued_result(job, path, replace(report, notes=(*report.notes, note)))


def _select_media(read_options: ReadOptions, filename: str) -> ReadOptions:
    """Return options that select the recording `filename` in a file that refers to several."""
    recording_name = read_options.recording or Path(filename).stem
    return replace(read_options, recording=recording_name, media=filename)


def _submit_rttm(recording: Recording | None, path: Path, user: User | None) -> UploadResult:
    if not recording:
        return UploadResult("failed", Message("Its recording was not imported."))
    try:
        return UploadResult("applied", import_rttm(recording, read_bytes(path), user), recording)
    except DoslovaError as error:
        return UploadResult("failed", error.message)


def _submit_sheet(collection: Collection, path: Path, encoding: str) -> UploadResult:
    try:
        report = apply_metadata_sheet(collection, path, encoding)
    except (ServiceError, FormatError) as error:
        return UploadResult("failed", error.message)
    return UploadResult("failed" if report.problems else "applied", report.to_message())


def _get_or_build_recording(collection: Collection, media_path: Path) -> Recording:
    """Return the collection's recording with the checksum of `media_path`, or an unsaved one."""
    with media_path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    return collection.recordings.filter(checksum=checksum).first() or Recording(
        collection=collection,
        checksum=checksum,
        title=media_path.stem[:MAX_NAME_LENGTH],
        filename=media_path.name[:MAX_NAME_LENGTH],
        rights=collection.rights,
    )


def _is_imported_or_queued(recording: Recording) -> bool:
    """Return False for a new recording, and for one whose import failed and may be retried."""
    return bool(recording.pk) and (
        recording.revision > 0 or recording.jobs.filter(state__in=Job.UNFINISHED).exists()
    )


def _store_transcript(recording: Recording, path: Path, transcript: Transcript) -> str:
    """Store the file at `path`, cache its parsed `transcript`, and return the storage name."""
    suffix = f"-transcript{get_readable_format(path).extension}"
    storage_name = store_file_copy(path, get_storage_prefix(recording), suffix)
    save_cached_transcript(storage_name, transcript)
    return storage_name


def _build_transcript_options(
    path: Path | None, manual: bool, read_options: ReadOptions
) -> dict[str, Any]:
    """Return job options. The digest is compared with stored ones, so its input must not change."""
    digest = hashlib.sha256(path.read_bytes() if path else b"")
    digest.update(repr((manual, read_options.encoding, list(read_options.tiers))).encode())
    return {"manual": manual, "choices": asdict(read_options), "digest": digest.hexdigest()}


def _discard_duplicate(recording: Recording, storage_names: dict[str, str]) -> UploadResult:
    """Remove the files that were stored for `recording` after a concurrent upload had queued it."""
    for storage_name in filter(None, storage_names.values()):
        file_storage.remove_entry(storage_name)
    if not (transcript_name := storage_names["transcript_file"]):
        return _build_duplicate_result(recording)
    remove_cached_transcript(transcript_name)
    return _build_duplicate_result(recording, Message("The text there was left as it is."))


def _build_duplicate_result(recording: Recording, note: Message = EMPTY_MESSAGE) -> UploadResult:
    detail = Message("It is already in the collection, as “%(title)s”.", title=recording.title)
    return UploadResult("duplicate", Message.join([detail, note]), recording)
