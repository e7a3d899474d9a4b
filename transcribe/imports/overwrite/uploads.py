"""The upload of a file for a preview, which the page and the API share."""

from tempfile import TemporaryDirectory

from django.http import HttpRequest

from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.imports.overwrite.preview import Preview, create_preview
from transcribe.imports.uploads import move_upload, parse_read_options


def preview_upload(request: HttpRequest, recording: Recording) -> Preview:
    uploads = request.FILES.getlist("file")
    if len(uploads) != 1:
        raise ServiceError("Choose one transcript file.")
    with TemporaryDirectory() as temp_directory:
        path = move_upload(uploads[0], temp_directory)
        return create_preview(recording, path, parse_read_options(request))
