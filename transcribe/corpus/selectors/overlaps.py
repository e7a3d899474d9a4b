"""Queries for the time ranges in which two people talk at once."""

from transcribe.corpus.models.recording import Overlap
from transcribe.corpus.time_spans import TimeSpan


def get_overlaps(recording_id: int, start: float, end: float) -> list[TimeSpan]:
    """Return the detected overlaps that intersect `start` to `end`, in time order."""
    sql = 'SELECT * FROM corpus_overlap WHERE recording_id = %s AND start < %s AND "end" > %s'
    overlaps = Overlap.objects.raw(sql, [recording_id, end, start])
    return sorted((overlap.start, overlap.end) for overlap in overlaps)
