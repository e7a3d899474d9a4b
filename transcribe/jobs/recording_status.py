"""A recording's processing status, derived from its latest job."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from transcribe.accounts.models import User
from transcribe.core.raw_queries import fetch_first
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.visibility import is_member
from transcribe.jobs.models import Job

# A recording stays ready during a redraft and speaker detection, and if either fails.
IGNORED_JOB_KINDS = (Job.Kind.REDRAFT.value, Job.Kind.DIARIZE.value)


class RecordingStatus(NamedTuple):
    # "queued", "working", "ready" or "failed".
    state: str
    # One translated line for the user. Empty if the recording is ready.
    message: str

    @property
    def is_in_progress(self) -> bool:
        return self.state in ("queued", "working")


def get_recording_status(recording: Recording, user: User | None) -> RecordingStatus:
    sql = "SELECT * FROM jobs_job WHERE recording_id = %s AND kind NOT IN (%s, %s) ORDER BY id DESC"
    job = fetch_first(Job.objects, sql, recording.pk, *IGNORED_JOB_KINDS)
    has_failed = job is not None and job.state == Job.State.FAILED
    return _build_status(job, include_cause=has_failed and is_member(recording.collection, user))


def get_recording_statuses(
    recordings: Sequence[Recording], include_cause: bool
) -> dict[int, RecordingStatus]:
    """Return the status of each recording by its id, in one query."""
    jobs = (
        Job.objects.filter(recording__in=recordings)
        .exclude(kind__in=IGNORED_JOB_KINDS)
        .order_by("pk")
    )
    latest_jobs = {job.recording_id: job for job in jobs}
    return {
        recording.pk: _build_status(latest_jobs.get(recording.pk), include_cause)
        for recording in recordings
    }


def _build_status(job: Job | None, include_cause: bool) -> RecordingStatus:
    """A failure's cause may name files on the server, so it is only for members."""
    if job is None or job.state == Job.State.DONE:
        return RecordingStatus("ready", "")
    if job.state == Job.State.FAILED:
        message = job.status if include_cause else _("This recording could not be processed.")
        return RecordingStatus("failed", message)
    return RecordingStatus("working" if job.state == Job.State.RUNNING else "queued", job.status)
