"""Queries for the jobs on which speaker labels depend."""

from transcribe.corpus.models.recording import Recording
from transcribe.jobs.models import Job


def get_latest_detection_job(recording: Recording) -> Job | None:
    return recording.jobs.filter(kind=Job.Kind.DIARIZE).order_by("-pk").first()


def is_awaiting_alignment(recording: Recording) -> bool:
    """Return whether the recording has no text yet, or its words may still get new times."""
    jobs = recording.jobs.filter(kind=Job.Kind.ALIGN, state__in=Job.UNFINISHED)
    return not recording.changes.exists() or jobs.exists()
