"""Builds a new index while the live one keeps serving, and then switches to it."""

import time
from collections.abc import Callable

from django.db import transaction
from django.utils.translation import gettext as _

from transcribe.core.locks import hold_site_lock
from transcribe.corpus.models import Recording
from transcribe.search.models import Index
from transcribe.search.selectors.indexes import (
    get_backend,
    get_configured_indexes,
    get_stale_recordings,
)
from transcribe.search.services.indexes import create_index, delete_index
from transcribe.search.services.indexing import index_changed_segments

# The old index is deleted after this delay, so that searches already using it can finish.
GRACE_SECONDS = 2.0


def rebuild_index(report_progress: Callable[[float], None]) -> None:
    """Rebuild the index, and call `report_progress` with the completed fraction."""
    with hold_site_lock("reindex", busy_message=_("The index is already being rebuilt.")):
        _delete_inactive_indexes()
        index = create_index(live=False)
        _load_index(index, report_progress)
        # These were edited or imported during the load.
        for stale in get_stale_recordings(index, Recording.objects.all()):
            index_changed_segments(index, stale.recording_id)
        with transaction.atomic():
            old_index_count = get_configured_indexes().update(live=False) - 1
            get_configured_indexes().filter(pk=index.pk).update(live=True)
        report_progress(1)
        if old_index_count:
            time.sleep(GRACE_SECONDS)
            _delete_inactive_indexes()


def _load_index(index: Index, report_progress: Callable[[float], None]) -> None:
    backend = get_backend(index)
    stale_recordings = get_stale_recordings(index, Recording.objects.all())
    with backend.open_bulk_load():
        for completed_count, stale in enumerate(stale_recordings):
            report_progress(completed_count / len(stale_recordings))
            index_changed_segments(index, stale.recording_id, backend)


def _delete_inactive_indexes() -> None:
    """Delete the previous live index, and any that an interrupted rebuild has left."""
    for index in get_configured_indexes().filter(live=False):
        delete_index(index)
