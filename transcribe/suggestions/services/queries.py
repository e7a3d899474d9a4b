"""The web process's side: look up a result, or queue its computation."""

import hashlib
from datetime import timedelta
from typing import Any

from django.utils import timezone

from transcribe.core.celery import queue_task
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corrections.models import Edit
from transcribe.suggestions.models import SuggestionQuery

# A pending query is queued again if a client repeats it after this long.
RETRY_INTERVAL = timedelta(seconds=3)
# A backlog is dropped, since its users have moved on or will repeat their queries.
MESSAGE_EXPIRY_SECONDS = 20
RESULT_TTL = timedelta(minutes=10)


def request_alternatives(recording: Recording, segment: Segment, word_id: int) -> SuggestionQuery:
    return _get_or_queue_query(recording, segment.revision, segment_id=segment.pk, word_id=word_id)


def request_repetitions(recording: Recording, edit: Edit) -> SuggestionQuery:
    """`edit` must be applied."""
    is_reverted = Change.objects.filter(reverts=edit.change_id).exists()
    return _get_or_queue_query(recording, is_reverted, edit_id=edit.pk)


def delete_expired_queries() -> None:
    SuggestionQuery.objects.filter(queued__lt=timezone.now() - RESULT_TTL).delete()


def delete_collection_queries(collection_id: int) -> None:
    """Call it when words become private. A result may hold words of any recording."""
    SuggestionQuery.objects.filter(recording__collection=collection_id).delete()


def _get_or_queue_query(recording: Recording, version: int, **subject: Any) -> SuggestionQuery:
    """`version` identifies the state of `subject`, which holds field values of the query."""
    # With the restrictions in the key, a result that raced with a new one is never served.
    key = hashlib.sha256(repr((subject, version, recording.restricted)).encode()).hexdigest()
    query, is_created = SuggestionQuery.objects.get_or_create(
        key=key, defaults={"recording": recording, **subject}
    )
    now = timezone.now()
    is_stalled = query.suggestions is None and now - query.queued > RETRY_INTERVAL
    if is_stalled:
        SuggestionQuery.objects.filter(pk=query.pk).update(queued=now)
    if is_created or is_stalled:
        queue_task("short.suggest", query.pk, expires=MESSAGE_EXPIRY_SECONDS)
    return query
