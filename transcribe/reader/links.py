"""The absolute URLs of a recording's reading page and of its frame."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from transcribe.corpus.models.recording import Recording
from transcribe.reader.selectors import is_recording_public


def build_reader_url(request: HttpRequest, recording: Recording) -> str:
    return _build_absolute_url(request, reverse("reader", args=[recording.pk]))


def build_embed_url(request: HttpRequest, recording: Recording) -> str:
    """Return "" unless some other site may show `recording` in a frame."""
    if not (recording.collection.embed_origins and is_recording_public(recording)):
        return ""
    return _build_absolute_url(request, reverse("embed", args=[recording.pk]))


def _build_absolute_url(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
