"""The entry point of a search, and its results: pages, all hits, and counts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

from lexicon.exceptions import LexiconError
from lexicon.ipa import Phones
from transcribe.corpus.models import Collection, Recording, Segment
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.corpus.word_rows import get_phone_symbols
from transcribe.search.backends.base import RecordingSpeaker, SearchBackend
from transcribe.search.exceptions import IndexUnavailableError
from transcribe.search.models import Index
from transcribe.search.query.matching import Match
from transcribe.search.query.parser import MatchMode, Phrase, parse_query
from transcribe.search.query.planner import QueryPlanner
from transcribe.search.query.plans import Expression, QueryPlan
from transcribe.search.query.targets import build_word_target
from transcribe.search.selectors.counts import sum_hit_counts
from transcribe.search.selectors.executor import MAX_BATCH_SIZE, SearchExecutor, merge_matches
from transcribe.search.selectors.hits import Hit, build_hits
from transcribe.search.selectors.indexes import get_backend, get_stale_recordings
from transcribe.search.selectors.scope import SearchScope
from transcribe.search.services.indexes import open_live_index
from transcribe.search.services.indexing import index_changed_segments

DEFAULT_PAGE_SIZE = 50
# The first page stops counting hits at this number.
FIRST_PAGE_COUNT_LIMIT = 10_000
# A search first indexes up to this many stale recordings, if each has fewer changed segments than
# the limit. Background indexing handles the others.
MAX_INLINE_RECORDING_COUNT = 5
INLINE_SEGMENT_LIMIT = 100
# The number of occurrences from which a word's most frequent aligned phones are taken.
PHONE_SAMPLE_SIZE = 5


@dataclass(frozen=True)
class HitPage:
    hits: Sequence[Hit]
    total: int
    # False if there are more hits than `total`.
    is_total_exact: bool
    has_more: bool


@dataclass
class SearchResults:
    """The lazily evaluated results of a search."""

    # One per language.
    executors: Sequence[SearchExecutor]
    # The number of recordings in scope whose latest revision is not indexed yet.
    stale_recording_count: int

    @cached_property
    def hit_counts(self) -> Counter[RecordingSpeaker]:
        return sum((executor.count_hits_by_speaker() for executor in self.executors), Counter())

    def get_page(self, page_number: int = 1, page_size: int = DEFAULT_PAGE_SIZE) -> HitPage:
        if page_number == 1:
            # The executors have one backend. Connecting to FTS5 takes longer than most queries.
            with self.executors[0].backend.share_connection() if self.executors else nullcontext():
                return self._get_first_page(page_size)
        hits = self.get_hits((page_number - 1) * page_size, page_size)
        total = self.hit_counts.total()
        return HitPage(hits, total, is_total_exact=True, has_more=page_number * page_size < total)

    def get_hits(self, offset: int, limit: int) -> list[Hit]:
        """Return `limit` hits from `offset`, using the counts to skip the earlier recordings."""
        counts_by_recording = sum_hit_counts(self.hit_counts, "recording_id")
        for recording_id, hit_count in sorted(counts_by_recording.items()):
            if offset < hit_count:
                executors = [
                    executor.skip_to_recording(recording_id) for executor in self.executors
                ]
                matches = _iter_all_matches(executors, offset + limit)
                return list(build_hits(islice(matches, offset, offset + limit)))
            offset -= hit_count
        return []

    def iter_matches(self) -> Iterator[Match]:
        return _iter_all_matches(self.executors, MAX_BATCH_SIZE)

    def iter_hits(self) -> Iterator[Hit]:
        return build_hits(self.iter_matches())

    def _get_first_page(self, page_size: int) -> HitPage:
        matches = list(islice(_iter_all_matches(self.executors, page_size + 1), page_size + 1))
        total, has_more = len(matches), len(matches) > page_size
        if has_more:
            total = sum(executor.count_hits(FIRST_PAGE_COUNT_LIMIT) for executor in self.executors)
        return HitPage(
            list(build_hits(matches[:page_size])),
            min(total, FIRST_PAGE_COUNT_LIMIT),
            is_total_exact=total <= FIRST_PAGE_COUNT_LIMIT,
            has_more=has_more,
        )


@contextmanager
def open_search(
    query: str, scope: SearchScope, match_mode: MatchMode = MatchMode.INFLECTED
) -> Iterator[SearchResults]:
    """Yield the results of `query` in `scope`.

    Raise `ServiceError` or `LexiconError` for an invalid query, and `IndexUnavailableError` if a
    request to the index fails.
    """
    expression = parse_query(query, match_mode)
    with open_live_index() as index:
        stale_recording_count = _index_recent_edits(index, scope)
        executors = _build_executors(expression, scope, get_backend(index))
        yield SearchResults(executors, stale_recording_count)


def _index_recent_edits(index: Index, scope: SearchScope) -> int:
    """Index small changes, so users find their edits. Return how many recordings stay stale."""
    # Usually none is stale, and the scope's access checks take longer than this comparison.
    if not get_stale_recordings(index, Recording.objects.all()):
        return 0
    stale_recordings = get_stale_recordings(index, scope.get_recordings())
    stale_count = len(stale_recordings)
    with suppress(IndexUnavailableError):
        for recording_id, indexed_revision in stale_recordings[:MAX_INLINE_RECORDING_COUNT]:
            segments = Segment.objects.filter(recording=recording_id, revision__gt=indexed_revision)
            if segments.count() < INLINE_SEGMENT_LIMIT:
                index_changed_segments(index, recording_id)
                stale_count -= 1
    return stale_count


def _build_executors(
    expression: Expression[Phrase], scope: SearchScope, backend: SearchBackend
) -> list[SearchExecutor]:
    executors, errors = [], []
    filters = scope.build_filters()
    for collections, recording_ids in scope.group_by_language():
        if not recording_ids:
            continue
        find_phones = partial(_find_aligned_phones, backend, collections[0], recording_ids)
        planner = QueryPlanner(collections, find_phones)
        try:
            plan = planner.build_plan(expression, recording_ids, filters)
        except LexiconError as error:
            errors.append(error)
        else:
            executors.append(SearchExecutor(backend, plan, collections[0].language))
    # An unknown phone is an error only if none of the languages has it.
    if errors and not executors:
        raise errors[0]
    return executors


def _find_aligned_phones(
    backend: SearchBackend, collection: Collection, recording_ids: Sequence[int], word: str
) -> list[Phones]:
    """Return the most frequent phones of the first occurrences of `word`, as a list of 0 or 1."""
    target = build_word_target(word, load_collection_language(collection), exact=True)
    if not all(target):
        return []
    executor = SearchExecutor(backend, QueryPlan(recording_ids, target), collection.language)
    phone_counts = Counter(
        get_phone_symbols(match.segment.rows[match.first_index])
        for match in islice(executor.iter_matches(PHONE_SAMPLE_SIZE), PHONE_SAMPLE_SIZE)
    )
    return [phones for phones, _ in phone_counts.most_common(1) if phones]


def _iter_all_matches(
    executors: Sequence[SearchExecutor], first_batch_size: int
) -> Iterator[Match]:
    return merge_matches(executor.iter_matches(first_batch_size) for executor in executors)
