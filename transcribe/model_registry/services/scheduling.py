"""Enqueues the model jobs that edits and imports depend on."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import FRONT_POSITION, enqueue_job
from transcribe.model_registry.selectors import get_active_mfa_version

BOOTSTRAP_RETRY_INTERVAL = timedelta(minutes=5)


@transaction.atomic
def enqueue_bootstrap_training(collection: Collection) -> None:
    """Enqueue the bootstrap job, unless one is unfinished or ended within the retry interval."""
    retry_cutoff = timezone.now() - BOOTSTRAP_RETRY_INTERVAL
    is_recent = Q(state__in=Job.UNFINISHED) | Q(finished__gt=retry_cutoff)
    if not collection.jobs.filter(is_recent, kind=Job.Kind.BOOTSTRAP).exists():
        enqueue_job(Job.Kind.BOOTSTRAP, collection, FRONT_POSITION)


@transaction.atomic
def enqueue_retiming(collection: Collection, recording: Recording | None = None) -> None:
    """Enqueue MFA retiming of `recording`, or of every recording that has a transcript.

    Do nothing unless the collection has an active MFA model.
    """
    if not get_active_mfa_version(collection.pk):
        return
    queued_jobs = collection.jobs.filter(kind=Job.Kind.RETIME, state=Job.State.QUEUED)
    recordings = collection.recordings.filter(revision__gt=0).exclude(jobs__in=queued_jobs)
    if recording:
        recordings = recordings.filter(pk=recording.pk)
    for selected_recording in recordings:
        enqueue_job(Job.Kind.RETIME, collection, recording=selected_recording)
