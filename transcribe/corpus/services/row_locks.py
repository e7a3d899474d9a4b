"""Row locks that serialize concurrent writes."""

from transcribe.corpus.models.collection import Collection


def lock_collection(collection_id: int) -> None:
    """Lock the collection's row until the current transaction ends.

    FOR NO KEY UPDATE does not block the insertion of rows that refer to the collection.
    """
    Collection.objects.select_for_update(no_key=True).get(pk=collection_id)
