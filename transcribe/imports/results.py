"""What a submission reports about each file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from timedtext.exceptions import DoslovaError, Message
from timedtext.report import ReadReport
from transcribe.corpus.models.recording import Recording
from transcribe.jobs.models import Job

EMPTY_MESSAGE = Message("")


@dataclass(frozen=True)
class UploadResult:
    # "applied" is for a file that needs no job. "skipped" is for an unused one that was not named.
    outcome: Literal["queued", "applied", "duplicate", "skipped", "failed"]
    # Includes the messages of `report`.
    detail: Message = EMPTY_MESSAGE
    recording: Recording | None = None
    job: Job | None = None
    report: ReadReport | None = None
    transcript_name: str = ""
    # The name under which the file was uploaded, if it was one of several.
    filename: str = ""


def build_queued_result(job: Job, path: Path | None, report: ReadReport | None) -> UploadResult:
    """Return the result for an import job and for its transcript file at `path`, if it has one."""
    if not (path and report):
        return UploadResult("queued", EMPTY_MESSAGE, job.recording, job)
    detail = prefix_filename(path, Message.join(report.messages))
    return UploadResult("queued", detail, job.recording, job, report, path.name)


def serialize_stored_report(path: Path, report: ReadReport) -> list[dict[str, Any]]:
    """Return the job option `report`. It has no excerpts, which a restriction could not redact."""
    omissions = tuple(replace(omission, excerpts=()) for omission in report.omissions)
    summary, *details = replace(report, omissions=omissions).messages
    return [message.to_json() for message in (prefix_filename(path, summary), *details)]


def prefix_filename(path: Path, message: Message | DoslovaError) -> Message:
    return Message("%(name)s: %(message)s", name=path.name, message=message)
