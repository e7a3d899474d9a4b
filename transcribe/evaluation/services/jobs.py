"""The jobs that freeze a test set, submit the machine draft, and rank a leaderboard."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from timedtext.exceptions import Message
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.services.row_locks import lock_collection
from transcribe.evaluation.leaderboard.board import Leaderboard
from transcribe.evaluation.models import Version
from transcribe.evaluation.selectors.profiles import load_profile
from transcribe.evaluation.services.freezing import freeze_test_set
from transcribe.evaluation.services.submissions import submit_machine_draft
from transcribe.evaluation.services.versions import validate_test_set_kind
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.jobs.services.queue import enqueue_job

# A failed job is reported for this long. After that, a request starts another ranking job.
RETRY_DELAY = timedelta(minutes=1)
# Collecting the draft takes about a millisecond for each clip.
MAX_INLINE_DRAFT_CLIP_COUNT = 1_000


@transaction.atomic
def enqueue_freezing(collection: Collection, name: str, author: User | None) -> Job:
    """Return a job that freezes the set `name`: the one that is queued already, or a new one."""
    validate_test_set_kind(collection, name, imported=False)
    lock_collection(collection.pk)
    queued_jobs = collection.jobs.filter(kind=Job.Kind.FREEZE, state=Job.State.QUEUED)
    return queued_jobs.filter(options__name=name).first() or enqueue_job(
        Job.Kind.FREEZE, collection, requested_by=author, options={"name": name}
    )


def run_freezing_job(job: Job, reporter: ProgressReporter) -> Message:
    def record_version(version: Version) -> None:
        reporter.update_job(options=job.options | {"number": version.number})

    # The number is saved with the version, so a job that is requeued after that adds no other.
    if "number" not in job.options:
        on_progress = reporter.start_step(JobStep.FREEZE)
        freeze_test_set(
            job.collection, job.options["name"], job.requested_by, on_progress, record_version
        )
    return Message(
        "Version %(number)s of “%(name)s” is frozen.",
        number=job.options["number"],
        name=job.options["name"],
    )


def enqueue_draft_submission_if_slow(version: Version, author: User | None) -> Job | None:
    """Return None if `submit_machine_draft` is quick, or else a job that calls it."""
    if version.clips.count() <= MAX_INLINE_DRAFT_CLIP_COUNT:
        return None
    job = find_draft_submission_job(version)
    if job and job.state in Job.UNFINISHED:
        return job
    collection, options = version.test_set.collection, {"version": version.pk}
    return enqueue_job(Job.Kind.SUBMIT_DRAFT, collection, requested_by=author, options=options)


def find_draft_submission_job(version: Version) -> Job | None:
    """Return the version's latest such job, if it is unfinished or has failed recently."""
    collection = version.test_set.collection
    jobs = collection.jobs.filter(kind=Job.Kind.SUBMIT_DRAFT, options__version=version.pk)
    return _filter_reported_jobs(Job.objects.filter(pk__in=jobs.order_by("-pk")[:1])).first()


def run_draft_submission_job(job: Job, reporter: ProgressReporter) -> str:
    submit_machine_draft(_get_job_version(job), job.requested_by)
    return ""


def enqueue_ranking_if_slow(leaderboard: Leaderboard, user: User | None) -> Job | None:
    """Return None if `leaderboard.get_rows()` is quick, or else the job that computes the rows."""
    if not leaderboard.is_ranking_slow:
        return None
    options = {
        "version": leaderboard.version.pk,
        "profile": leaderboard.profile_key,
        "digest": leaderboard.ranking_digest,
    }
    jobs = leaderboard.collection.jobs.filter(kind=Job.Kind.RANK, options__digest=options["digest"])
    return _filter_reported_jobs(jobs).first() or enqueue_job(
        Job.Kind.RANK, leaderboard.collection, requested_by=user, options=options
    )


def run_ranking_job(job: Job, reporter: ProgressReporter) -> str:
    version, profile_key = _get_job_version(job), job.options["profile"]
    leaderboard = Leaderboard(version, load_profile(job.collection, profile_key), profile_key)
    leaderboard.get_rows(reporter.start_step(JobStep.RANK))
    return ""


def _get_job_version(job: Job) -> Version:
    if not (version := Version.objects.filter(pk=job.options["version"]).first()):
        raise ServiceError("The test set has been deleted.")
    return version


def _filter_reported_jobs(jobs: QuerySet[Job]) -> QuerySet[Job]:
    is_recent_failure = Q(state=Job.State.FAILED, finished__gt=timezone.now() - RETRY_DELAY)
    return jobs.filter(Q(state__in=Job.UNFINISHED) | is_recent_failure)
