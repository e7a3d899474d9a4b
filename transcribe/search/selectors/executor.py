"""Executes a plan: the backend selects segments, and their current text is matched for hits."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from transcribe.corpus.models import Recording
from transcribe.search.analysis.documents import NO_SPEAKER, SegmentKey
from transcribe.search.analysis.segments import AnalyzedSegment, fetch_segments
from transcribe.search.backends.base import RecordingSpeaker, SearchBackend
from transcribe.search.exceptions import IndexMissingError
from transcribe.search.query.matching import Match, find_matches
from transcribe.search.query.planner import build_index_plan, build_marker_plan, build_summary_plan
from transcribe.search.query.plans import QueryPlan
from transcribe.search.selectors.indexes import get_backend, get_live_index, get_stale_recordings

# In segments.
MAX_BATCH_SIZE = 400
LONG_SEGMENT_BATCH_SIZE = 10
# Sorts before the key of every segment.
INITIAL_KEY = SegmentKey(0, 0)


@dataclass(frozen=True)
class SearchExecutor:
    backend: SearchBackend
    plan: QueryPlan
    language_code: str

    @cached_property
    def _index_plan(self) -> QueryPlan:
        return build_index_plan(self.plan)

    @property
    def _is_truncated(self) -> bool:
        """Whether the index may match more than `plan`, so that its counts are not exact."""
        return self._index_plan != self.plan

    @cached_property
    def _has_long_segments(self) -> bool:
        """Most corpora have none, and this query is cheaper than the summary plan's."""
        recording_ids = self.plan.recording_ids
        return bool(
            recording_ids and self._find_segments(build_marker_plan(recording_ids), INITIAL_KEY, 1)
        )

    def skip_to_recording(self, recording_id: int) -> SearchExecutor:
        """Return an executor without the recordings that precede `recording_id`."""
        remaining_ids = [pk for pk in self.plan.recording_ids if pk >= recording_id]
        return replace(self, plan=replace(self.plan, recording_ids=remaining_ids))

    def iter_matches(self, first_batch_size: int = MAX_BATCH_SIZE) -> Iterator[Match]:
        """Iterate over all matches in corpus order, loading `first_batch_size` segments first."""
        return merge_matches(
            [
                self._iter_batched_matches(self._index_plan, first_batch_size, MAX_BATCH_SIZE),
                self._iter_long_segment_matches(),
            ]
        )

    def count_hits(self, limit: int) -> int:
        """Return the number of hits, or any number above `limit` if there are more than that."""
        if self._is_truncated:
            return sum(1 for _ in islice(self.iter_matches(), limit + 1))
        long_segment_matches = islice(self._iter_long_segment_matches(), limit + 1)
        return self.backend.count_hits(self.plan, limit) + sum(1 for _ in long_segment_matches)

    def count_hits_by_speaker(self) -> Counter[RecordingSpeaker]:
        if self._is_truncated:
            return _count_matches_by_speaker(self.iter_matches())
        indexed_counts = self.backend.count_hits_by_speaker(self.plan)
        return indexed_counts + _count_matches_by_speaker(self._iter_long_segment_matches())

    def _iter_long_segment_matches(self) -> Iterator[Match]:
        if self._has_long_segments:
            summary_plan = build_summary_plan(self._index_plan)
            yield from self._iter_batched_matches(summary_plan, 1, LONG_SEGMENT_BATCH_SIZE)

    def _iter_batched_matches(
        self, index_plan: QueryPlan, first_batch_size: int, max_batch_size: int
    ) -> Iterator[Match]:
        """Yield the matches of `self.plan` in the segments that `index_plan` selects."""
        last_key, batch_size = INITIAL_KEY, min(first_batch_size, max_batch_size)
        while self.plan.recording_ids:
            keys = self._find_segments(index_plan, last_key, batch_size)
            for segment in _load_segments(keys, self.language_code):
                yield from find_matches(segment, self.plan)
            if len(keys) < batch_size:
                return
            last_key, batch_size = keys[-1], max_batch_size

    def _find_segments(
        self, index_plan: QueryPlan, after: SegmentKey, limit: int
    ) -> list[SegmentKey]:
        try:
            return self.backend.find_segments(index_plan, after, limit)
        except IndexMissingError:
            # A rebuild may replace the index during a long export. Continue on the new index,
            # unless it still lacks whole recordings and would truncate the export.
            index = get_live_index()
            if index is None:
                raise
            stale_recordings = get_stale_recordings(index, Recording.objects.all())
            if not all(stale.indexed_revision for stale in stale_recordings):
                raise
            return get_backend(index).find_segments(index_plan, after, limit)


def merge_matches(match_iterators: Iterable[Iterator[Match]]) -> Iterator[Match]:
    """Merge iterators that are each in corpus order."""
    return iter(heapq.merge(*match_iterators, key=lambda match: match.segment.key))


def _count_matches_by_speaker(matches: Iterable[Match]) -> Counter[RecordingSpeaker]:
    return Counter(
        RecordingSpeaker(match.segment.key.recording_id, match.segment.speaker_id or NO_SPEAKER)
        for match in matches
    )


def _load_segments(keys: Sequence[SegmentKey], language_code: str) -> list[AnalyzedSegment]:
    if not keys:
        return []
    placeholders = ", ".join(["(%s, %s)"] * len(keys))
    clause = (
        f"JOIN (VALUES {placeholders}) AS segment_key"
        " ON recording_id = segment_key.column1 AND place = segment_key.column2"
    )
    segments = fetch_segments(clause, [value for key in keys for value in key], language_code)
    return sorted(segments, key=lambda segment: segment.key)
