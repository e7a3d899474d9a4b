"""Finds the occurrences of a wordform for a bulk change, which must not miss any."""

from itertools import groupby, islice

from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models import Collection
from transcribe.search.analysis.terms import extract_terms
from transcribe.search.query.parser import MatchMode
from transcribe.search.selectors.scope import SearchScope
from transcribe.search.services.searching import open_search


def find_segments_with_wordform(collection: Collection, word: str, limit: int) -> list[int]:
    """Return the ids of the first `limit` segments that contain exactly this form of `word`.

    Raise `ServiceError` if the index is stale for any recording in `collection`.
    """
    scope = SearchScope(Collection.objects.filter(pk=collection.pk))
    phrase = " ".join(extract_terms(word))
    with open_search(f'"{phrase}"', scope, MatchMode.EXACT) as results:
        if results.stale_recording_count:
            raise ServiceError("Some recordings are still being indexed. Try again soon.")
        groups = groupby(match.segment.id for match in results.iter_matches())
        return [segment_id for segment_id, _ in islice(groups, limit)]
