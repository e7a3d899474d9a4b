"""Makes video copies while the job queue is otherwise empty, and reads their chunks."""

import time
from functools import partial

from django.db import transaction

from audio.video.chunks import redact_chunk
from audio.video.parts import PART_CHUNK_COUNT, read_chunk, transcode_parts, write_part
from audio.video.source import has_video_track
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import (
    REPORT_INTERVAL_SECONDS,
    JobStoppedError,
    ProgressCallback,
    ProgressReporter,
)
from transcribe.jobs.services.queue import enqueue_job
from transcribe.video.models import VideoCopy


def register_video(recording: Recording) -> None:
    """Mark `recording` as needing a video copy, if its original has a video track."""
    if has_video_track(file_storage.get_local_path(recording.original)):
        defaults = {"state": VideoCopy.State.PREPARING}
        VideoCopy.objects.get_or_create(recording=recording, defaults=defaults)


def enqueue_due_video_job() -> None:
    """Enqueue the newest unfinished copy, unless any job is queued or running."""
    unfinished = VideoCopy.objects.filter(state__in=VideoCopy.UNFINISHED)
    copy = unfinished.filter(recording__duration__gt=0).order_by("pk").last()
    if not copy or Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).exists():
        return
    with transaction.atomic():
        if copy.job and copy.job.state == Job.State.FAILED:
            # The job raised an exception, or its process died repeatedly.
            copy.state = VideoCopy.State.FAILED
        else:
            # `Job.recording` stays empty, because the recording is ready without its video.
            options = {"recording": copy.pk}
            copy.job = enqueue_job(Job.Kind.VIDEO, copy.recording.collection, options=options)
        copy.save(update_fields=["state", "job"])


def retry_failed_videos() -> None:
    failed = VideoCopy.objects.filter(state=VideoCopy.State.FAILED)
    failed.update(state=VideoCopy.State.UNKNOWN, job=None)


def run_video_job(job: Job, reporter: ProgressReporter) -> str:
    """Store the missing parts of the copy of the recording whose id is in `job.options`."""
    copy = VideoCopy.objects.filter(pk=job.options["recording"]).first()
    if copy is None:
        return ""
    recording = copy.recording
    report_progress = _start_preemptible_step(reporter)
    original_path = file_storage.get_local_path(recording.original)
    if not has_video_track(original_path):
        copy.delete()
        return ""
    row = VideoCopy.objects.filter(pk=copy.pk)
    row.update(state=VideoCopy.State.PREPARING)
    parts = transcode_parts(original_path, recording.duration, copy.part_count, report_progress)
    for part_index, chunks in enumerate(parts, copy.part_count):
        part_name = copy.get_part_name(part_index)
        file_storage.write_entry(part_name, partial(write_part, chunks))
        if not row.update(part_count=part_index + 1):
            # The recording was deleted meanwhile.
            file_storage.remove_entry(part_name)
            return ""
    row.update(state=VideoCopy.State.READY)
    return ""


def _start_preemptible_step(reporter: ProgressReporter) -> ProgressCallback:
    """Return a progress callback that requeues the job behind any other job that is queued."""
    report_progress = reporter.start_step(JobStep.VIDEO)
    next_check_time = 0.0

    def report_or_requeue(fraction: float) -> None:
        nonlocal next_check_time
        if time.monotonic() < next_check_time:
            return
        next_check_time = time.monotonic() + REPORT_INTERVAL_SECONDS
        if Job.objects.filter(state=Job.State.QUEUED).exclude(kind=Job.Kind.VIDEO).exists():
            reporter.update_job(state=Job.State.QUEUED, position=time.time())
            raise JobStoppedError
        report_progress(fraction)

    return report_or_requeue


def read_redacted_chunk(copy: VideoCopy, chunk_index: int) -> bytes | None:
    """Return a chunk with restricted passages in black, or None if it is not stored yet.

    If its part has been lost from the file storage, the copy is made again from there.
    """
    part_index, index_in_part = divmod(chunk_index, PART_CHUNK_COUNT)
    if part_index >= copy.part_count:
        return None
    try:
        part_path = file_storage.get_local_path(copy.get_part_name(part_index))
        chunk = read_chunk(part_path, index_in_part)
    except FileNotFoundError:
        finished = VideoCopy.objects.filter(pk=copy.pk, state=VideoCopy.State.READY)
        finished.update(state=VideoCopy.State.PREPARING, part_count=part_index)
        return None
    # Fetching the part can take seconds, in which a restriction may have been created.
    copy.recording.refresh_from_db(fields=["restricted"])
    return redact_chunk(chunk, chunk_index, copy.recording.restricted)
