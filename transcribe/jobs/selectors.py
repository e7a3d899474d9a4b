from datetime import timedelta

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.utils import timezone

from transcribe.corpus.models.collection import Collection
from transcribe.jobs.models import Job

WAITING_STATES = (Job.State.QUEUED, Job.State.PAUSED)
# Below this fraction, the elapsed time is dominated by loading the model.
MIN_PROGRESS_FOR_ESTIMATE = 0.02


def get_worker_jobs(is_short: bool) -> QuerySet[Job]:
    """Return the jobs of the short-task worker if `is_short`, or else those of the job worker."""
    is_short_kind = Q(kind__in=Job.SHORT_KINDS)
    return Job.objects.filter(is_short_kind if is_short else ~is_short_kind)


def get_import_queue(collection: Collection) -> QuerySet[Job]:
    """Return the unfinished per-recording jobs: running, then failed, then waiting in queue order.

    A failed job is omitted once its recording has a newer job of the same kind.
    """
    newer_jobs = Job.objects.filter(
        recording=OuterRef("recording"), kind=OuterRef("kind"), pk__gt=OuterRef("pk")
    )
    jobs = collection.jobs.filter(recording__isnull=False).exclude(state=Job.State.DONE)
    state_order = Case(
        When(state=Job.State.RUNNING, then=0), When(state=Job.State.FAILED, then=1), default=2
    )
    return jobs.exclude(Exists(newer_jobs), state=Job.State.FAILED).order_by(
        state_order, "position", "pk"
    )


def estimate_remaining_time(job: Job) -> timedelta | None:
    """Extrapolate the time remaining in the current step from its average rate."""
    if (
        job.state != Job.State.RUNNING
        or not job.step_started
        or job.progress < MIN_PROGRESS_FOR_ESTIMATE
    ):
        return None
    return (timezone.now() - job.step_started) * (1 - job.progress) / job.progress
