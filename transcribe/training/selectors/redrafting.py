"""Queries for redraft batches. The jobs of one batch share the option "batch"."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, QuerySet

from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection
from transcribe.jobs.models import Job


class RedraftProgress(NamedTuple):
    total_count: int
    done_count: int
    failed_count: int
    unfinished_count: int
    # The latest batch undoes an earlier one.
    is_undo: bool
    can_undo: bool


def get_latest_redraft_jobs(collection: Collection) -> QuerySet[Job]:
    """Return the jobs of the latest batch, which is a redraft or the undo of one."""
    jobs = collection.jobs.filter(kind=Job.Kind.REDRAFT)
    latest_job = jobs.order_by("pk").last()
    return jobs.filter(options__batch=latest_job.options["batch"]) if latest_job else jobs


def get_undoable_redraft_jobs(collection: Collection) -> QuerySet[Job]:
    """Return the jobs of the latest redraft batch that is unfinished or not yet reverted."""
    jobs = collection.jobs.filter(kind=Job.Kind.REDRAFT)
    if jobs.filter(options__has_key="undo", state__in=Job.UNFINISHED).exists():
        return jobs.none()
    changes = Change.objects.filter(recording__collection=collection, kind=Change.Kind.REDRAFT)
    change_ids = set(changes.filter(reverted_by=None).values_list("pk", flat=True))
    for state, options in jobs.order_by("-pk").values_list("state", "options"):
        if state in Job.UNFINISHED or options.get("change") in change_ids:
            return jobs.filter(options__batch=options["batch"])
    return jobs.none()


def get_redraft_progress(collection: Collection) -> RedraftProgress:
    jobs = get_latest_redraft_jobs(collection)
    state_counts = Counter(dict(jobs.order_by().values_list("state").annotate(Count("pk"))))
    return RedraftProgress(
        total_count=state_counts.total(),
        done_count=state_counts[Job.State.DONE],
        failed_count=state_counts[Job.State.FAILED],
        unfinished_count=sum(state_counts[state] for state in Job.UNFINISHED),
        is_undo=jobs.filter(options__has_key="undo").exists(),
        can_undo=get_undoable_redraft_jobs(collection).exists(),
    )
