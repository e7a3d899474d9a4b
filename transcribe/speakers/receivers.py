"""Starts speaker detection after an import, and deletes the voiceprints of restricted audio."""

from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from transcribe.corpus.models.recording import Recording
from transcribe.jobs.models import Job
from transcribe.speakers.services.voiceprints import delete_restricted_voiceprints
from transcribe.training.signals import recording_aligned


@receiver(recording_aligned)
def handle_recording_aligned(job: Job, **kwargs: Any) -> None:
    # Imported here because every command loads the receivers, and that module loads Celery.
    from transcribe.speakers.services.scheduling import enqueue_after_alignment

    enqueue_after_alignment(job)


# A restriction need not change any segment, so `segments_changed` would miss some.
@receiver(post_save, sender=Recording)
def handle_recording_saved(
    instance: Recording, update_fields: frozenset[str] | None, **kwargs: Any
) -> None:
    if update_fields and "restricted" in update_fields:
        delete_restricted_voiceprints(instance)
