"""Enqueues speaker detection."""

from django.conf import settings
from django.db import transaction

from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.recordings import get_recording_for_update
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import enqueue_job
from transcribe.speakers.selectors.jobs import get_latest_detection_job


@transaction.atomic
def enqueue_detection(recording: Recording, speaker_count: int | None, user: User | None) -> Job:
    """Enqueue detection. It replaces one that is unfinished, which stops at its next report."""
    get_recording_for_update(recording.pk)
    if not recording.revision:
        raise ServiceError("This recording is still being imported.")
    if recording.withdrawn:
        raise ServiceError("This recording is withdrawn.")
    recording.jobs.filter(kind=Job.Kind.DIARIZE, state__in=Job.UNFINISHED).delete()
    return enqueue_job(
        Job.Kind.DIARIZE,
        recording.collection,
        recording=recording,
        requested_by=user,
        options={"speaker_count": speaker_count},
    )


def enqueue_after_alignment(alignment_job: Job) -> None:
    """Enqueue a recording's first detection, or the labeling from its pending RTTM file."""
    recording = alignment_job.recording
    assert recording
    is_first_detection = (
        settings.DETECT_SPEAKERS
        and not alignment_job.options
        and not get_latest_detection_job(recording)
        and not recording.turn_imports.exists()
    )
    if is_first_detection or recording.turn_imports.filter(change=None).exists():
        # It runs next, while the encoder output of the alignment is still cached.
        position = alignment_job.position
        enqueue_job(Job.Kind.DIARIZE, recording.collection, position, recording=recording)
