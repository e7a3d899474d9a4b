"""A recording's audio and waveform, for browsers."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from transcribe.core.exceptions import ServiceError, translate_message
from transcribe.core.login import redirect_if_login_required
from transcribe.corpus.download_permissions import require_original_downloads
from transcribe.corpus.permissions import get_authorized_recording
from transcribe.corpus.responses import (
    build_clip_response,
    build_original_response,
    build_peaks_response,
    build_playback_response,
)


@require_safe
def serve_audio(request: HttpRequest, pk: int) -> HttpResponseBase:
    return build_playback_response(request, get_authorized_recording(request, pk))


@require_safe
def serve_peaks(request: HttpRequest, pk: int) -> HttpResponseBase:
    return build_peaks_response(request, get_authorized_recording(request, pk))


@require_safe
@redirect_if_login_required
def download_original(request: HttpRequest, pk: int) -> HttpResponseBase:
    recording = get_authorized_recording(request, pk)
    require_original_downloads(request, recording.collection)
    return build_original_response(request, recording)


@require_safe
@redirect_if_login_required
def download_clip(request: HttpRequest, pk: int) -> HttpResponseBase:
    recording = get_authorized_recording(request, pk)
    try:
        start, end = float(request.GET["start"]), float(request.GET["end"])
    except KeyError, ValueError:
        # An empty range, which gets the same error message as any other invalid one.
        start = end = 0
    try:
        return build_clip_response(recording, start, end)
    except ServiceError as error:
        return HttpResponse(translate_message(error), "text/plain; charset=utf-8", 400)
