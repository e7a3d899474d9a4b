"""Queries for the lists of test sets and of reservable speakers."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.segment import Speaker
from transcribe.evaluation.models import Reservation, TestSet
from transcribe.evaluation.selectors.leakage import get_trained_speaker_ids
from transcribe.jobs.models import Job

# How long the result of a freezing job is listed.
JOB_RESULT_LIFETIME = timedelta(hours=1)


class SpeakerStatus(NamedTuple):
    speaker: Speaker
    is_reserved: bool
    # A model of the collection was trained on this speaker's speech.
    is_trained_on: bool


def get_test_sets(collection: Collection) -> QuerySet[TestSet]:
    """Return the test sets, annotated with `latest_version_number` and `system_count`."""
    return collection.test_sets.annotate(
        latest_version_number=Max("versions__number"),
        system_count=Count("submissions", distinct=True),
    ).order_by("name")


def list_freezing_jobs(collection: Collection) -> list[Job]:
    """Return the latest job for each set name, if it is unfinished or has ended recently."""
    is_recent = Q(finished__gt=timezone.now() - JOB_RESULT_LIFETIME)
    jobs = collection.jobs.filter(Q(state__in=Job.UNFINISHED) | is_recent, kind=Job.Kind.FREEZE)
    return list({job.options["name"]: job for job in jobs.order_by("pk")}.values())


def get_named_speakers(collection: Collection) -> QuerySet[Speaker]:
    """Return the collection-wide speakers that are in use or reserved."""
    speakers = collection.speakers.filter(recording=None).order_by("name")
    used_speaker_ids = speakers.exclude_abandoned().values("pk")
    return speakers.filter(Q(pk__in=used_speaker_ids) | Q(reservation__isnull=False))


def get_speaker_statuses(
    collection: Collection, speakers: Iterable[Speaker]
) -> list[SpeakerStatus]:
    speakers_by_id = {speaker.pk: speaker for speaker in speakers}
    reservations = Reservation.objects.filter(speaker__in=speakers_by_id)
    reserved_ids = set(reservations.values_list("speaker", flat=True))
    trained_ids = get_trained_speaker_ids(collection, speakers_by_id)
    return [
        SpeakerStatus(speaker, is_reserved=pk in reserved_ids, is_trained_on=pk in trained_ids)
        for pk, speaker in speakers_by_id.items()
    ]
