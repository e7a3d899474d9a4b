"""Queries over the current state of segments."""

from collections.abc import Iterable

from transcribe.core.raw_queries import fetch_first
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.word_rows import is_flagged_import


def get_segment_by_id(segment_id: int) -> Segment | None:
    return fetch_first(Segment.objects, "SELECT * FROM corpus_segment WHERE id = %s", segment_id)


def count_flagged_imported_words(recording: Recording) -> int:
    row_lists = recording.segments.filter(removed=False).values_list("rows", flat=True)
    return sum(is_flagged_import(row) for rows in row_lists for row in rows)


def list_segments_by_id(segment_ids: Iterable[int]) -> list[Segment]:
    """Return the existing segments in the order of `segment_ids`, with one query each."""
    return list(filter(None, map(get_segment_by_id, segment_ids)))
