"""Recording lookups."""

from transcribe.core.raw_queries import fetch_first
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording


def get_recording_by_id(recording_id: int) -> Recording | None:
    """Return the recording with its collection loaded."""
    sql = "SELECT * FROM corpus_recording WHERE id = %s"
    if recording := fetch_first(Recording.objects, sql, recording_id):
        sql = "SELECT * FROM corpus_collection WHERE id = %s"
        if collection := fetch_first(Collection.objects, sql, recording.collection_id):
            recording.collection = collection
    return recording


def get_recording_for_update(recording_id: int) -> Recording | None:
    """Lock the recording's row until the current transaction ends, and return it."""
    return Recording.objects.select_for_update(no_key=True).filter(pk=recording_id).first()
