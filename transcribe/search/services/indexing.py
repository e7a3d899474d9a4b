"""Incremental indexing, which compares each recording's revision with the last indexed one.

It needs no lock, since a backend retains the document with the highest revision.
"""

import logging
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import batched
from threading import Event, Lock, Thread

from django.db import IntegrityError, OperationalError, connections
from django.db.models import QuerySet

from transcribe.corpus.models import Recording, Segment
from transcribe.search.analysis.documents import PLACE_BITS, IndexDocument
from transcribe.search.analysis.keys import MAX_WINDOW_SIZE
from transcribe.search.analysis.segments import SEGMENT_FIELDS, AnalyzedSegment
from transcribe.search.backends.base import SearchBackend
from transcribe.search.exceptions import IndexUnavailableError
from transcribe.search.models import Index, Indexed
from transcribe.search.selectors.indexes import (
    get_backend,
    get_live_index,
    get_orphaned_rows,
    get_recently_changed_recordings,
    get_stale_recordings,
)
from transcribe.search.services.indexes import open_live_index

logger = logging.getLogger(__name__)

# In segments. It is small enough that a search never waits long for the index's write lock.
INDEXING_BATCH_SIZE = 400
MAX_COOLDOWN_SECONDS = 10.0
# Background indexing sleeps after each run, so that it uses about this fraction of one core.
CPU_FRACTION = 0.1

_background_lock = Lock()
_is_full_comparison_due = Event()


def index_recording(recording_id: int) -> None:
    """Index the recording's changes. If the index is unavailable, background indexing retries."""
    _update_live_index(Recording.objects.filter(pk=recording_id))


def index_stale_recordings() -> bool:
    """Index the changes of all recordings, and return False if the index is unavailable."""
    return _update_live_index(Recording.objects.all(), remove_deleted=True)


def request_full_comparison() -> None:
    """Make the next background run cover all recordings, not only the recently changed ones."""
    _is_full_comparison_due.set()


def start_background_indexing() -> None:
    """Start an indexing thread if one is needed and none is running. This never blocks on it."""
    if is_indexing():
        return
    index, is_full = get_live_index(), _is_full_comparison_due.is_set()
    _is_full_comparison_due.clear()
    if _needs_indexing(index, is_full) and _background_lock.acquire(blocking=False):
        arguments = [is_full or index is None]
        Thread(
            target=_run_background_indexing, args=arguments, name="indexing", daemon=True
        ).start()


def is_indexing() -> bool:
    return _background_lock.locked()


def index_changed_segments(
    index: Index, recording_id: int, loading_backend: SearchBackend | None = None
) -> None:
    """Store the segments changed since the indexed revision, and make them searchable.

    With `loading_backend`, which has opened a bulk load, they are searchable when that ends.
    """
    indexed_rows = index.indexed.filter(recording=recording_id)
    indexed_revision = indexed_rows.values_list("revision", flat=True).first() or 0
    # The revision is read before the segments, so they are at least as new as that revision.
    recording = Recording.objects.filter(pk=recording_id, revision__gt=indexed_revision)
    recording_values = recording.values_list("revision", "collection__language").first()
    if recording_values is None:
        return
    revision, language_code = recording_values
    backend = loading_backend or get_backend(index)
    for documents in _iter_document_batches(recording_id, indexed_revision, language_code):
        backend.store_documents(documents, revision)
    if not loading_backend:
        backend.refresh_index()
    # A concurrent `doslova reindex` may have deleted the index.
    with suppress(IntegrityError):
        if not indexed_rows.filter(revision__lt=revision).update(revision=revision):
            row = Indexed(index=index, recording_id=recording_id, revision=revision)
            Indexed.objects.bulk_create([row], ignore_conflicts=True)


def _run_background_indexing(is_full: bool) -> None:
    try:
        start_cpu_seconds = time.thread_time()
        is_available = _update_live_index(_get_compared_recordings(is_full), is_full)
        if not is_available:
            request_full_comparison()
        # The cooldown batches the edits of a busy site, and leaves the CPU to their verification.
        cpu_seconds = time.thread_time() - start_cpu_seconds
        cooldown_seconds = cpu_seconds / CPU_FRACTION if is_available else MAX_COOLDOWN_SECONDS
        time.sleep(min(cooldown_seconds, MAX_COOLDOWN_SECONDS))
    except OperationalError as error:
        logger.warning("Indexing failed on the database and will be retried: %s", error)
    finally:
        connections.close_all()
        _background_lock.release()


def _get_compared_recordings(is_full: bool) -> QuerySet[Recording]:
    return Recording.objects.all() if is_full else get_recently_changed_recordings()


def _needs_indexing(index: Index | None, is_full: bool) -> bool:
    if index is None:
        return Recording.objects.filter(revision__gt=0).exists()
    stale_recordings = get_stale_recordings(index, _get_compared_recordings(is_full))
    return bool(stale_recordings or (is_full and get_orphaned_rows(index)))


def _update_live_index(recordings: QuerySet[Recording], remove_deleted: bool = False) -> bool:
    try:
        with open_live_index() as index:
            for stale in get_stale_recordings(index, recordings):
                index_changed_segments(index, stale.recording_id)
            for orphaned_row in get_orphaned_rows(index) if remove_deleted else ():
                get_backend(index).delete_recording(orphaned_row.recording_id)
                orphaned_row.delete()
    except IndexUnavailableError as error:
        logger.warning("Indexing failed and will be retried: %s", error)
        return False
    return True


def _iter_document_batches(
    recording_id: int, since_revision: int, language_code: str
) -> Iterator[list[IndexDocument]]:
    """Yield the documents that the changes after `since_revision` have made stale."""
    segments = Segment.objects.filter(recording=recording_id, place__lt=1 << PLACE_BITS)
    segments = segments.order_by("place")
    stale_ids, successor_ids = _find_stale_segments(segments, since_revision)
    for batch in batched(stale_ids, INDEXING_BATCH_SIZE, strict=False):
        batch_ids = set(batch)
        # The successors are loaded with the batch, to avoid one query per segment.
        required_ids = batch_ids | {successor_ids[pk] for pk in batch_ids if pk in successor_ids}
        rows = segments.filter(pk__in=required_ids).values_list(*SEGMENT_FIELDS)
        segments_by_id = {values[0]: AnalyzedSegment(values, language_code) for values in rows}
        for pk, segment in segments_by_id.items():
            if pk not in successor_ids:
                segment.successor = None
            elif successor_ids[pk] in segments_by_id:
                segment.successor = segments_by_id[successor_ids[pk]]
        yield [
            segment.build_document() for pk, segment in segments_by_id.items() if pk in batch_ids
        ]


def _find_stale_segments(
    segments: QuerySet[Segment], since_revision: int
) -> tuple[list[int], dict[int, int]]:
    """Return the ids of the stale segments in order, and the id of each segment's successor.

    A segment is stale if it has changed, or if its entries may include terms of a changed one.
    """
    stale_ids: set[int] = set()
    successor_ids: dict[int, int] = {}
    recent_ids_by_speaker: dict[int | None, deque[int]] = defaultdict(
        lambda: deque(maxlen=MAX_WINDOW_SIZE - 1)
    )
    rows = list(segments.values_list("pk", "speaker", "removed", "revision"))
    for pk, speaker_id, is_removed, revision in rows:
        if revision > since_revision:
            # Include every speaker's recent segments, since this one's speaker may have changed.
            stale_ids.update([pk], *recent_ids_by_speaker.values())
        if not is_removed:
            recent_ids = recent_ids_by_speaker[speaker_id]
            if recent_ids:
                successor_ids[recent_ids[-1]] = pk
            recent_ids.append(pk)
    return [pk for pk, *_ in rows if pk in stale_ids], successor_ids
