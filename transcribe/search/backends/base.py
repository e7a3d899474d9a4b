"""The interface that every backend implements."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from transcribe.search.analysis.documents import IndexDocument, SegmentKey
from transcribe.search.query.plans import QueryPlan


class RecordingSpeaker(NamedTuple):
    """The group by which hits are counted."""

    recording_id: int
    speaker_id: int


class SearchBackend(Protocol):
    """One index. Any method may raise `IndexUnavailableError`."""

    def ping(self) -> None:
        """Check that the backend is usable. The index need not exist."""

    def create_index(self) -> None: ...

    def drop_index(self) -> None: ...

    def store_documents(self, documents: Sequence[IndexDocument], revision: int) -> None:
        """Add or replace `documents`, sorted by key, except those stored for a later revision."""

    def share_connection(self) -> AbstractContextManager[object]:
        """Use one connection for the block's calls, which must all come from this thread."""

    def open_bulk_load(self) -> AbstractContextManager[None]:
        """Speed up the block's `store_documents` calls. No other client may be using the index.

        The documents are durable and visible, and the index is compacted, when the block ends.
        """

    def delete_recording(self, recording_id: int) -> None: ...

    def refresh_index(self) -> None:
        """Make all stored documents visible to searches."""

    def find_segments(self, plan: QueryPlan, after: SegmentKey, limit: int) -> list[SegmentKey]:
        """Return the first `limit` segments with hits whose key exceeds `after`, in order."""

    def count_hits(self, plan: QueryPlan, limit: int) -> int:
        """Return the number of hits, or any number above `limit` if there are more than that."""

    def count_hits_by_speaker(self, plan: QueryPlan) -> Counter[RecordingSpeaker]: ...
