"""Handling of the multipart uploads that the pages and the API share."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.move import file_move_safe
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.http import HttpRequest
from rest_framework.fields import BooleanField

from timedtext.options import ReadOptions
from transcribe.accounts.current_user import get_current_user
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage.uploads import get_upload_directory
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.imports.results import UploadResult
from transcribe.imports.services.submission import submit_files, submit_transcript

MAX_FILENAME_BYTES = 250
MAX_ENCODING_LENGTH = 40


def submit_uploaded_files(
    request: HttpRequest, collection: Collection
) -> Iterator[tuple[str, UploadResult]]:
    """Submit the uploads in the field `files`, yielding each filename with its result."""
    manual, draft = _is_checked(request, "manual"), not _is_checked(request, "no_draft")
    user, read_options = get_current_user(request), parse_read_options(request)
    with TemporaryDirectory(dir=get_upload_directory()) as temp_directory:
        paths: list[Path] = []
        for upload in request.FILES.getlist("files"):
            try:
                paths.append(move_upload(upload, temp_directory))
            except ServiceError as error:
                yield str(upload.name), UploadResult("failed", error.message)
        for path, result in submit_files(collection, paths, [], manual, draft, user, read_options):
            yield path.name, result


def submit_uploaded_transcript(request: HttpRequest, recording: Recording) -> UploadResult:
    """Submit the one upload in the field `file`. Raise ServiceError if that fails."""
    uploads = request.FILES.getlist("file")
    if len(uploads) != 1:
        raise ServiceError("Choose one transcript file.")
    manual, read_options = _is_checked(request, "manual"), parse_read_options(request)
    with TemporaryDirectory() as temp_directory:
        path = move_upload(uploads[0], temp_directory)
        result = submit_transcript(recording, path, manual, get_current_user(request), read_options)
    if result.outcome == "failed":
        raise ServiceError(result.detail)
    return result


def _is_checked(request: HttpRequest, field_name: str) -> bool:
    return request.POST.get(field_name) in BooleanField.TRUE_VALUES


def parse_read_options(request: HttpRequest) -> ReadOptions:
    # Tiers come as repeated fields, or as the lines of one field.
    lines = (line.strip() for value in request.POST.getlist("tier") for line in value.splitlines())
    tier_names = list(filter(None, lines))
    encoding = request.POST.get("encoding", "").strip()
    recording_name = request.POST.get("recording", "").strip()
    if any("\0" in value for value in (encoding, recording_name, *tier_names)):
        raise ServiceError("A field holds a null character.")
    return ReadOptions(encoding[:MAX_ENCODING_LENGTH], tier_names, recording_name)


def move_upload(upload: UploadedFile[bytes], directory: str) -> Path:
    """Move `upload` into `directory` under its own name, which determines format and pairing."""
    assert isinstance(upload, TemporaryUploadedFile)
    filename = str(upload.name).encode()[-MAX_FILENAME_BYTES:].decode(errors="ignore")
    path = Path(directory, filename)
    if path.exists():
        raise ServiceError("Two of the files have this name.")
    file_move_safe(upload.temporary_file_path(), str(path))
    return path
