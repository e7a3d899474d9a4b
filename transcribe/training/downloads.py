"""The model download, which the page and the API share."""

from django.http import HttpRequest, HttpResponseBase

from transcribe.core.downloads import ZIP_CONTENT_TYPE, build_download_response, iter_zip_chunks
from transcribe.core.exceptions import ServiceError
from transcribe.model_registry.models import TrainedVersion
from transcribe.training.selectors.archives import has_restricted_words, iter_archive_entries


def build_archive_response(request: HttpRequest, version: TrainedVersion) -> HttpResponseBase:
    if has_restricted_words(version):
        raise ServiceError(
            "This recogniser learnt words from a passage that is now restricted, so it cannot "
            "be exported. Retrain, and export the new one."
        )
    filename = f"{version.collection.slug}-{version.kind}-{version.number}.zip"
    chunks = iter_zip_chunks(iter_archive_entries(version))
    return build_download_response(request, chunks, filename, ZIP_CONTENT_TYPE)
