"""The output of `doslova import`: lines as results arrive, or one JSON document at the end."""

import json
from pathlib import Path
from typing import Any

import click

from transcribe.cli.progress import ProgressBar
from transcribe.imports.results import UploadResult
from transcribe.imports.serializers import ReadReportSerializer
from transcribe.jobs.models import Job


class ImportOutput:
    def __init__(self, bar: ProgressBar, as_json: bool) -> None:
        self._bar, self._as_json = bar, as_json
        self._entries: list[dict[str, Any]] = []
        # The first entry of each recording, to which its jobs' messages are added.
        self.entries_by_recording_id: dict[int, dict[str, Any]] = {}

    @property
    def has_failures(self) -> bool:
        return any(entry["outcome"] == "failed" for entry in self._entries)

    def add_result(self, path: Path, result: UploadResult) -> None:
        entry: dict[str, Any] = {
            "path": str(path),
            "outcome": result.outcome,
            "recording": result.recording.pk if result.recording else None,
            "messages": [],
            "report": ReadReportSerializer(result).data if result.report else None,
        }
        self._entries.append(entry)
        if result.recording:
            self.entries_by_recording_id.setdefault(result.recording.pk, entry)
        if result.outcome == "skipped":
            self._add_message(entry, str(result.detail), prefix="skipped. ", is_warning=True)
        else:
            self._add_message(entry, str(result.detail), is_warning=result.outcome == "failed")

    def add_finished_job(self, job: Job) -> None:
        assert job.recording_id
        entry = self.entries_by_recording_id[job.recording_id]
        has_failed = job.state == Job.State.FAILED
        # The transcript is usable without detected speakers.
        if has_failed and job.kind != Job.Kind.DIARIZE:
            entry["outcome"] = "failed"
        elif job.state == Job.State.DONE and entry["outcome"] == "queued":
            entry["outcome"] = "imported"
        is_complete = job.kind == Job.Kind.ALIGN and not has_failed
        prefix = f"imported as recording {job.recording_id}. " if is_complete else ""
        self._add_message(entry, job.message, prefix, is_warning=has_failed)

    def print_json(self) -> None:
        if self._as_json:
            click.echo(json.dumps(self._entries, ensure_ascii=False, indent=1))

    def _add_message(
        self, entry: dict[str, Any], message: str, prefix: str = "", is_warning: bool = False
    ) -> None:
        if message:
            entry["messages"].append(message)
        if (message or prefix) and not self._as_json:
            self._bar.print_line(f"{entry['path']}: {prefix}{message}".strip(), err=is_warning)
