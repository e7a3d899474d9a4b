"""A recording's video, for the editor."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from audio.video.chunks import CHUNK_MEDIA_TYPE, CHUNK_SECONDS
from audio.video.parts import PART_CHUNK_COUNT, count_chunks
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import get_authorized_recording
from transcribe.video.models import VideoCopy
from transcribe.video.services import read_redacted_chunk


@require_safe
@never_cache
def show_video_status(request: HttpRequest, pk: int) -> HttpResponse:
    """Return the copy's state, or "none", and how many of its chunks can be requested."""
    recording = get_authorized_recording(request, pk)
    copy = _find_video_copy(recording)
    stored_count = copy.part_count * PART_CHUNK_COUNT if copy else 0
    # The import looks for a video track when it makes the playback copy.
    default_state = "none" if recording.playback else VideoCopy.State.UNKNOWN
    status = {
        "state": copy.state if copy else default_state,
        "chunk_count": min(stored_count, count_chunks(recording.duration)),
        "chunk_seconds": CHUNK_SECONDS,
        "media_type": CHUNK_MEDIA_TYPE,
    }
    return JsonResponse(status)


@require_safe
@never_cache
def serve_video_chunk(request: HttpRequest, pk: int, index: int) -> HttpResponse:
    """Return one whole chunk, so that no response is still streaming after a new restriction."""
    recording = get_authorized_recording(request, pk)
    copy = _find_video_copy(recording)
    is_in_range = index < count_chunks(recording.duration)
    if copy and is_in_range and (data := read_redacted_chunk(copy, index)):
        return HttpResponse(data, CHUNK_MEDIA_TYPE)
    raise Http404


def _find_video_copy(recording: Recording) -> VideoCopy | None:
    """A withdrawn recording has no video, even for the admins who can still open it."""
    return None if recording.withdrawn else VideoCopy.objects.filter(recording=recording).first()
