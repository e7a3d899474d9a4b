"""Realigns the words that return to a transcript with the phones of an earlier letter table."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.signals import changes_created

# These write words without aligning them.
UNALIGNED_CHANGE_KINDS = (Change.Kind.REVERT, Change.Kind.RESTRICTION, Change.Kind.SPELLING)


@receiver(changes_created)
def realign_after_changes(changes: Sequence[Change], **kwargs: Any) -> None:
    # Imported here because every command loads the receivers, and that module is slow to import.
    from transcribe.dictionary.letter_table_services import enqueue_realignments

    if any(change.kind in UNALIGNED_CHANGE_KINDS for change in changes):
        recording_id = changes[0].recording_id
        collections = Collection.objects.exclude(letters="")
        if collection := collections.filter(recordings=recording_id).first():
            enqueue_realignments(collection, [recording_id])
