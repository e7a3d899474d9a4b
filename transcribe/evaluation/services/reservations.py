"""Reserves speakers for testing, which excludes all their speech from training."""

from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.segment import Speaker
from transcribe.evaluation.models import Clip, Reservation
from transcribe.jobs.models import Job


def reserve_speaker(speaker: Speaker) -> None:
    if speaker.recording_id:
        raise ServiceError("Name this speaker first: a label means nothing in another recording.")
    Reservation.objects.get_or_create(speaker=speaker)


def release_speaker(speaker: Speaker) -> None:
    # Checked first: a job's clips are saved before it finishes.
    if speaker.collection.jobs.filter(kind=Job.Kind.FREEZE, state__in=Job.UNFINISHED).exists():
        raise ServiceError("A test set is being frozen. Release the speaker when that has ended.")
    if Clip.objects.filter(speaker=speaker, recording__isnull=False).exists():
        raise ServiceError("%(name)s speaks in a test set, and so stays reserved.", name=speaker)
    Reservation.objects.filter(speaker=speaker).delete()
