"""The scheduler's lifting of restrictions whose end date has come."""

import logging
import time
from threading import Lock, Thread

from django.db import connections
from django.db.models import QuerySet
from django.utils import timezone

from transcribe.corpus.models.recording import Recording
from transcribe.restrictions.services.restrictions import lift_due_restrictions

logger = logging.getLogger(__name__)

RETRY_INTERVAL_SECONDS = 300

_background_lock = Lock()


def start_lifting_due_restrictions() -> None:
    """Start a thread if one is needed, since a lift may encode hours of audio."""
    if _get_due_recordings().exists() and _background_lock.acquire(blocking=False):
        Thread(target=_run_background_lifting, name="restrictions", daemon=True).start()


def lift_all_due_restrictions() -> bool:
    """Return False if lifting failed for a recording, whose passages then stay restricted."""
    has_succeeded = True
    for recording in _get_due_recordings():
        try:
            count = lift_due_restrictions(recording)
        # One damaged recording must not keep the others restricted.
        except Exception:
            logger.exception("Lifting the due restrictions of recording %d failed.", recording.pk)
            has_succeeded = False
        else:
            logger.info("Lifted %d due restrictions of recording %d.", count, recording.pk)
    return has_succeeded


def _get_due_recordings() -> QuerySet[Recording]:
    return Recording.objects.filter(restrictions__ends_on__lte=timezone.localdate()).distinct()


def _run_background_lifting() -> None:
    has_succeeded = False
    try:
        has_succeeded = lift_all_due_restrictions()
    finally:
        connections.close_all()
        if not has_succeeded:
            time.sleep(RETRY_INTERVAL_SECONDS)
        _background_lock.release()
