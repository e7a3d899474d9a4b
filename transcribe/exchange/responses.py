"""Download responses that the pages and the API share. The parameter `as` names the format."""

from pathlib import Path

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from rest_framework.fields import BooleanField

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.core.downloads import (
    CSV_CONTENT_TYPE,
    ZIP_CONTENT_TYPE,
    build_download_response,
    iter_content_chunks,
    iter_zip_chunks,
    set_attachment_filename,
)
from transcribe.core.range_requests import BINARY_CONTENT_TYPE
from transcribe.corpus.download_permissions import (
    require_bulk_downloads,
    require_original_downloads,
)
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import require_role
from transcribe.corpus.selectors.visibility import get_visible_recordings
from transcribe.exchange.exports import (
    HTML_KEY,
    METADATA_KEY,
    SHEET_KEYS,
    export_collection,
    export_recording,
    get_required_export_role,
    parse_export_key,
)
from transcribe.exchange.filenames import sanitize_name


def build_collection_download(request: HttpRequest, collection: Collection) -> HttpResponseBase:
    """Return a streamed ZIP or CSV of the recordings that the current user may see and download."""
    key = parse_export_key(request.GET.get("as", ""))
    role = require_role(request, collection, get_required_export_role(key))
    require_bulk_downloads(request, collection)
    include_audio = request.GET.get("audio") in BooleanField.TRUE_VALUES
    if include_audio:
        require_original_downloads(request, collection)
    entries = export_collection(
        collection,
        key,
        include_audio,
        recordings=get_visible_recordings(collection, get_current_user(request)),
        include_private_fields=role >= Role.ADMIN,
    )
    stem = sanitize_name(collection.name)
    if key in SHEET_KEYS:
        _path, content = next(entries)
        filename = f"{stem}.csv" if key == METADATA_KEY else f"{stem} {key}.csv"
        chunks = iter_content_chunks(content)
        return build_download_response(request, chunks, filename, CSV_CONTENT_TYPE)
    chunks = iter_zip_chunks(entries)
    return build_download_response(request, chunks, f"{stem} {key}.zip", ZIP_CONTENT_TYPE)


def build_recording_download(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    """Return the transcript, or a ZIP of the reading page and its audio."""
    key = parse_export_key(request.GET.get("as", ""))
    entries = export_recording(recording, key)
    filename, content = entries[0]
    if key == HTML_KEY:
        zip_name = f"{Path(filename).stem}.zip"
        return build_download_response(
            request, iter_zip_chunks(entries), zip_name, ZIP_CONTENT_TYPE
        )
    return set_attachment_filename(HttpResponse(content, BINARY_CONTENT_TYPE), filename)
