"""The stored report of a recording's latest import.

It has no text of the transcript, because a restriction does not redact jobs.
"""

from typing import NamedTuple

from timedtext.exceptions import Message
from transcribe.corpus.models.recording import Recording
from transcribe.jobs.models import Job


class ImportReport(NamedTuple):
    job: Job
    # How the transcript file was read, and the result of the check once there is one.
    messages: list[Message]


def find_import_report(recording: Recording) -> ImportReport | None:
    jobs = recording.jobs.order_by("pk")
    if not (job := jobs.filter(kind=Job.Kind.IMPORT).last()):
        return None
    messages = list(map(Message.from_json, job.options.get("report", ())))
    # An import over an existing transcript has no alignment job.
    alignment_job = jobs.filter(kind=Job.Kind.ALIGN, pk__gt=job.pk).first()
    if alignment_job and alignment_job.message and "over" not in job.options:
        messages.append(alignment_job.get_message())
    return ImportReport(job, messages)
