"""The test set download, which the page and the API share."""

from django.http import HttpRequest, HttpResponseBase

from transcribe.core.downloads import ZIP_CONTENT_TYPE, build_download_response, iter_zip_chunks
from transcribe.evaluation.models import Version
from transcribe.evaluation.selectors.export import iter_audiofolder_entries, serialize_references


def build_test_set_response(
    request: HttpRequest, version: Version, include_audio: bool
) -> HttpResponseBase:
    if include_audio:
        chunks = iter_zip_chunks(iter_audiofolder_entries(version))
        return build_download_response(request, chunks, f"{version}.zip", ZIP_CONTENT_TYPE)
    chunks = iter([serialize_references(list(version.clips))])
    return build_download_response(request, chunks, f"{version}.jsonl", "application/jsonl")
