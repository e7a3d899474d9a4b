"""Finds the indexes of the configured backend, and the recordings for which one is stale.

Each backend location has its own indexes, so changing DOSLOVA_SEARCH_URL discards none.
"""

from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import F, FilteredRelation, Q, QuerySet
from django.db.models.functions import Coalesce

from transcribe.core.data_directory import get_data_directory
from transcribe.corpus.models import Change, Recording
from transcribe.search.backends.base import SearchBackend
from transcribe.search.backends.fts import FtsBackend
from transcribe.search.models import Index, Indexed

REINDEX_RETRY_TIMEOUT_SECONDS = 120.0
# More than a busy site makes between two runs of background indexing.
RECENT_CHANGE_COUNT = 500


class StaleRecording(NamedTuple):
    recording_id: int
    # 0 if the recording has never been indexed.
    indexed_revision: int


def get_index_location() -> str:
    """Return the search server's URL without credentials, or an empty string for FTS5."""
    url = urlsplit(settings.SEARCH_URL.rstrip("/"))
    return str(url._replace(netloc=url.netloc.rpartition("@")[2]).geturl())


def get_configured_indexes() -> QuerySet[Index]:
    return Index.objects.filter(location=get_index_location())


def get_live_index() -> Index | None:
    """Return the index that serves searches."""
    return get_configured_indexes().filter(live=True).first()


def get_backend(index: Index) -> SearchBackend:
    if not index.location:
        return FtsBackend(get_data_directory() / "search" / f"{index.name}.sqlite3")
    # Imported here because its HTTP client is slow to import.
    from transcribe.search.backends.elastic import ElasticBackend

    # The live index does not retry: web requests wait for it, and the periodic indexing repeats
    # any failed write.
    retry_timeout = 0 if index.live else REINDEX_RETRY_TIMEOUT_SECONDS
    url = settings.SEARCH_URL.rstrip("/")
    return ElasticBackend(url, index.name, settings.SEARCH_CA_FILE, retry_timeout)


def get_stale_recordings(index: Index, recordings: QuerySet[Recording]) -> list[StaleRecording]:
    """Return those of `recordings` with a revision that `index` lacks, unindexed ones last."""
    rows = (
        recordings.annotate(
            index_state=FilteredRelation("indexed", condition=Q(indexed__index=index)),
            indexed_revision=Coalesce("index_state__revision", 0),
        )
        .filter(indexed_revision__lt=F("revision"))
        .values_list("pk", "indexed_revision")
    )
    return sorted(
        (StaleRecording(*row) for row in rows),
        key=lambda stale: (not stale.indexed_revision, stale.recording_id),
    )


def get_recently_changed_recordings() -> QuerySet[Recording]:
    """Return the recordings of the newest changes, in time independent of the corpus's size."""
    newest_changes = Change.objects.order_by("-pk")[:RECENT_CHANGE_COUNT]
    return Recording.objects.filter(pk__in=newest_changes.values("recording"))


def count_stale_recordings() -> int:
    """Return the number of recordings whose latest revision is not in the live index."""
    recordings = Recording.objects.exclude(revision=0)
    index = get_live_index()
    return len(get_stale_recordings(index, recordings)) if index else recordings.count()


def get_orphaned_rows(index: Index) -> QuerySet[Indexed]:
    """Return the `Indexed` rows of the deleted recordings that `index` still contains."""
    return index.indexed.exclude(recording__in=Recording.objects.values("pk"))
