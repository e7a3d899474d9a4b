"""Receivers for the signals of the change log."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from transcribe.corpus.models.change import Change
from transcribe.corpus.signals import changes_created, segments_changed
from transcribe.tiers.services.following import ChangedSegments, move_annotations
from transcribe.tiers.services.undo import revert_annotations


@receiver(segments_changed)
def handle_segments_changed(changed_segments: ChangedSegments, **kwargs: Any) -> None:
    move_annotations(changed_segments)


@receiver(changes_created)
def handle_changes_created(changes: Sequence[Change], **kwargs: Any) -> None:
    if any(change.reverts_id for change in changes):
        revert_annotations(changes)
