"""Audio responses that the pages and the API share. The caller checks permissions."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _

from audio.clips import encode_wav_clip
from audio.playback import PLAYBACK_MEDIA_TYPE
from audio.redaction import redact_peaks
from transcribe.core.downloads import set_attachment_filename
from transcribe.core.exceptions import ServiceError
from transcribe.core.range_requests import BINARY_CONTENT_TYPE, CACHE_CONTROL, serve_file
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.storage import get_download_names, open_recording_audio

MAX_CLIP_SECONDS = 600


def build_playback_response(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    _require_playback_copy(recording)
    return serve_file(request, recording.redacted_playback, PLAYBACK_MEDIA_TYPE)


def build_peaks_response(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    """Return the waveform peaks, with restricted passages zeroed."""
    _require_playback_copy(recording)
    if not recording.restricted:
        return serve_file(request, recording.peaks, BINARY_CONTENT_TYPE)
    peaks = redact_peaks(b"".join(file_storage.iter_chunks(recording.peaks)), recording.restricted)
    return HttpResponse(peaks, BINARY_CONTENT_TYPE, headers={"Cache-Control": CACHE_CONTROL})


def build_original_response(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    storage_name, filename = get_download_names(recording)
    return set_attachment_filename(serve_file(request, storage_name, BINARY_CONTENT_TYPE), filename)


def build_clip_response(recording: Recording, start: float, end: float) -> HttpResponseBase:
    """Return the audio from `start` to `end` seconds as a WAV attachment."""
    _require_playback_copy(recording)
    end = min(end, recording.duration)
    if not 0 <= start < end <= start + MAX_CLIP_SECONDS:
        raise ServiceError(
            "A clip needs a start and an end, at most %(limit)d seconds apart.",
            limit=MAX_CLIP_SECONDS,
        )
    content = encode_wav_clip(open_recording_audio(recording), start, end)
    filename = f"{recording.title} {start:.1f}-{end:.1f}.wav"
    return set_attachment_filename(HttpResponse(content, "audio/wav"), filename)


def _require_playback_copy(recording: Recording) -> None:
    if not recording.playback:
        raise Http404(_("This recording is still being imported."))
