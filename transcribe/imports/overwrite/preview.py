"""The preview of an overwrite, and its confirmation."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from django.core import signing
from django.db.models import Max

from aligner.stated_times.clipping import clip_transcript
from timedtext.exceptions import FormatError, Message
from timedtext.formats.registry import get_format, read_transcript
from timedtext.options import ReadOptions
from timedtext.records import Segment, Transcript
from timedtext.report import build_read_report
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.storage import get_storage_prefix, store_file_copy
from transcribe.exchange.selectors import build_named_record, get_current_segments
from transcribe.imports.overwrite.differences import Difference, StoredSegment, find_differences
from transcribe.imports.results import prefix_filename
from transcribe.imports.source_transcript import check_unrestricted, clear_alignment
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import enqueue_job
from transcribe.tiers.models import AnnotationRevision
from transcribe.tiers.selectors.differences import anchor_transcript_tiers, iter_annotation_groups

TOKEN_SALT = "overwrite"


@dataclass(frozen=True)
class PreviewRow:
    start: float
    end: float
    # The label of an annotation tier, or "" for the speech.
    tier: str
    # One line for each segment or annotation.
    old_lines: list[str]
    new_lines: list[str]
    # A person wrote or confirmed some of the old text.
    is_manual: bool


@dataclass(frozen=True)
class Preview:
    rows: list[PreviewRow]
    # How the file was read.
    messages: list[Message]
    # Confirms this preview. Empty if there are no rows.
    token: str = ""
    storage_name: str = ""


def read_overwrite_file(recording: Recording, path: Path, options: ReadOptions) -> Transcript:
    check_unrestricted(recording)
    transcript = read_transcript(path, options)
    if not transcript.timed:
        raise ServiceError("The text has no times, so it cannot be compared sentence by sentence.")
    transcript = clear_alignment(clip_transcript(transcript, recording.duration))
    if not any(transcript.iter_words()):
        raise ServiceError("It has no text.")
    return transcript


def compare_segments(recording: Recording, transcript: Transcript) -> list[Difference]:
    stored_segments = [
        StoredSegment(segment.start, segment.end, segment.pk, build_named_record(segment))
        for segment in get_current_segments(recording)
    ]
    return find_differences(stored_segments, transcript.segments)


def create_preview(recording: Recording, path: Path, options: ReadOptions) -> Preview:
    """Compare the file at `path` with the transcript. If they differ, store a copy of the file."""
    # Read before the comparison, so that a concurrent edit counts as later than the preview.
    recording.refresh_from_db()
    revisions = AnnotationRevision.objects.filter(annotation__tier__recording=recording)
    last_revision_id = revisions.aggregate(id=Max("pk"))["id"] or 0
    if not recording.revision:
        raise ServiceError("This recording has no transcript yet.")
    recording_name = options.recording or Path(recording.filename).stem
    options = replace(options, recording=recording_name, media=recording.filename)
    try:
        transcript = read_overwrite_file(recording, path, options)
    except (ServiceError, FormatError) as error:
        raise ServiceError(prefix_filename(path, error)) from error
    rows, messages = _list_rows(recording, transcript), build_read_report(transcript).messages
    if not rows:
        return Preview(rows, messages)
    suffix = f"-transcript{get_format(path).extension}"
    storage_name = store_file_copy(path, get_storage_prefix(recording), suffix)
    job_options = {
        "over": storage_name,
        "choices": asdict(options),
        "overwrite": {"revision": recording.revision, "annotation_revision": last_revision_id},
    }
    token = signing.dumps(job_options, salt=f"{TOKEN_SALT}:{recording.pk}")
    return Preview(rows, messages, token, storage_name)


def _list_rows(recording: Recording, transcript: Transcript) -> list[PreviewRow]:
    rows = [
        PreviewRow(
            difference.start,
            difference.end,
            "",
            _format_lines(old.record for old in difference.old),
            _format_lines(difference.new),
            any(word.manual for old in difference.old for word in old.record.words),
        )
        for difference in compare_segments(recording, transcript)
    ]
    tiers = anchor_transcript_tiers(recording, transcript)
    rows += (
        PreviewRow(
            group.start,
            group.end,
            group.label,
            group.stored_texts,
            group.imported_texts,
            bool(group.stored_texts),
        )
        for group in iter_annotation_groups(recording, transcript, tiers)
        if group.has_text_difference
    )
    return sorted(rows, key=lambda row: row.start)


def _format_lines(segments: Iterable[Segment]) -> list[str]:
    return [
        f"{segment.speaker}: {segment.text}" if segment.speaker else segment.text
        for segment in segments
        if segment.words
    ]


def confirm_preview(recording: Recording, token: str, user: User | None) -> Job:
    """Queue the overwrite that `token` identifies, unless it is queued or was applied."""
    try:
        options = signing.loads(token, salt=f"{TOKEN_SALT}:{recording.pk}")
    except signing.BadSignature as error:
        raise ServiceError("This is no preview of this recording. Make a new one.") from error
    check_unrestricted(recording)
    jobs = recording.jobs.filter(options__over=options["over"]).exclude(state=Job.State.FAILED)
    return jobs.first() or enqueue_job(
        Job.Kind.IMPORT,
        recording.collection,
        recording=recording,
        requested_by=user,
        options={"draft": False, "manual": True, **options},
    )
