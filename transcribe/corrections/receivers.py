"""Receivers for the signals of the apps below `corrections`."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from transcribe.accounts.models import User
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.signals import segments_changed
from transcribe.corpus.word_rows import WordRow
from transcribe.corrections.services.review_queue import update_review_queue
from transcribe.dictionary.models import Entry
from transcribe.dictionary.signals import entry_confirmed


@receiver(segments_changed)
def handle_segments_changed(
    changed_segments: Sequence[tuple[Segment, list[WordRow]]], **kwargs: Any
) -> None:
    update_review_queue(changed_segments)


@receiver(entry_confirmed)
def handle_entry_confirmed(entry: Entry, reviewer: User, **kwargs: Any) -> None:
    # Imported here because every command loads the receivers, and that module is slow to import.
    from transcribe.corrections.services.review import approve_edits_using_entry

    approve_edits_using_entry(entry, reviewer)
