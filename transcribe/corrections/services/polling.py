"""An editor's poll, which reports a playback position and receives a transcript delta."""

from typing import Any

from django.core.cache import cache

from transcribe.accounts.models import User
from transcribe.core.celery import queue_task
from transcribe.corpus.models.recording import Bookmark, Recording
from transcribe.corpus.permissions import get_edit_denial_reason
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.corrections.selectors.transcript_delta import build_transcript_delta

# A position is recorded once per interval of playback time of this length.
POSITION_INTERVAL_SECONDS = 10
PREFETCH_EXPIRY_SECONDS = 60


def poll_transcript(
    recording: Recording, user: User | None, query: dict[str, Any]
) -> dict[str, Any]:
    """Record the position and return the delta. `query` is from `TranscriptQuerySerializer`."""
    if "position" in query:
        _record_position(recording, user, min(query["position"], recording.duration))
    return build_transcript_delta(recording, user, query.get("since"))


def _record_position(recording: Recording, user: User | None, position: float) -> None:
    """Save the user's bookmark and, if they may edit, prefetch emissions from `position`."""
    cache_key = f"position:{recording.pk}:{user.pk if user else 0}"
    interval_index = position // POSITION_INTERVAL_SECONDS
    if cache.get(cache_key) == interval_index:
        return
    cache.set(cache_key, interval_index, POSITION_INTERVAL_SECONDS)
    if user:
        Bookmark.objects.bulk_create(
            [Bookmark(user=user, recording=recording, position=position)],
            update_conflicts=True,
            update_fields=["position", "updated"],
            unique_fields=["user", "recording"],
        )
    if not get_edit_denial_reason(recording, get_effective_role(recording.collection, user)):
        queue_task("listening.ahead", recording.pk, position, expires=PREFETCH_EXPIRY_SECONDS)
