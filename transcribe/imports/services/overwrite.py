"""Replacing a recording's words, manual ones included, with those of a previewed file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from timedtext.exceptions import Message
from timedtext.options import ReadOptions
from timedtext.records import Annotation, Segment, Transcript, Word
from timedtext.tiers.span_index import SpanIndex
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import ChangeWriter, open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.imports.overwrite.differences import (
    Difference,
    is_overlapping,
    match_words,
    pair_segments,
    set_origins,
)
from transcribe.imports.overwrite.preview import compare_segments, read_overwrite_file
from transcribe.imports.services.text_replacement import format_times
from transcribe.imports.source_transcript import check_unrestricted
from transcribe.jobs.models import Job
from transcribe.jobs.progress import ProgressReporter
from transcribe.tiers.models import AnnotationRevision
from transcribe.tiers.services.importing import save_extra_tiers
from transcribe.training.services.alignment import align_with_active_model


def run_overwrite_job(recording: Recording, job: Job, reporter: ProgressReporter) -> Message:
    """Apply the file's differences as one change, except where someone worked after the preview.

    The option `overwrite` has the recording's revision, and the id of its last annotation revision,
    at the time of the preview.
    """
    preview_state = job.options["overwrite"]
    path = file_storage.get_local_path(job.options["over"])
    transcript = read_overwrite_file(recording, path, ReadOptions(**job.options["choices"]))
    differences = _align_differences(recording, compare_segments(recording, transcript), reporter)
    with open_change_writer(recording.pk) as writer:
        check_unrestricted(writer.recording)
        changed_index = _index_changed_spans(recording, preview_state["revision"])
        skipped_times = []
        for difference in differences:
            if _overlaps_any(difference, changed_index):
                skipped_times.append(difference.start)
            else:
                _apply_difference(writer, difference)
        replaced_count = len(differences) - len(skipped_times)
        later_revisions = AnnotationRevision.objects.filter(
            annotation__tier__recording=recording, pk__gt=preview_state["annotation_revision"]
        )
        changed_ids = set(later_revisions.values_list("annotation", flat=True))
        change = writer.commit(Change.Kind.OVERWRITE, job.requested_by)
        tier_result = save_extra_tiers(
            writer.recording, transcript, change, lambda annotation: annotation.pk in changed_ids
        )
    parts = [
        Message(
            "Passages replaced from the file: %(speech)d. Translations and notes: %(notes)d.",
            speech=replaced_count,
            notes=len(tier_result.replaced_times),
        )
    ]
    if times := sorted(skipped_times + tier_result.protected_times):
        parts.append(
            Message(
                "Left as it is, because someone changed it after the preview: %(times)s.",
                times=format_times(times),
            )
        )
    return Message.join(parts)


def _align_differences(
    recording: Recording, differences: Sequence[Difference], reporter: ProgressReporter
) -> list[Difference]:
    """Return `differences` with their new segments timed and verified."""
    segment_lists = list(map(set_origins, differences))
    segments = tuple(segment for group in segment_lists for segment in group if segment.words)
    if segments:
        segments = align_with_active_model(recording, Transcript(segments), reporter).segments
    aligned = iter(segments)
    return [
        replace(difference, new=[next(aligned) if item.words else item for item in group])
        for difference, group in zip(differences, segment_lists, strict=True)
    ]


def _index_changed_spans(recording: Recording, revision: int) -> SpanIndex[Annotation]:
    """Index every time range that a segment has had, if its content changed after `revision`."""
    patches = Patch.objects.filter(change__recording=recording, change__revision__gt=revision)
    segments = patches.exclude(change__kind=Change.Kind.ALIGNMENT).values("segment")
    spans = Patch.objects.filter(segment__in=segments).values_list("start", "end").distinct()
    return SpanIndex(Annotation(start, end, "") for start, end in spans)


def _overlaps_any(difference: Difference, index: SpanIndex[Annotation]) -> bool:
    return any(
        is_overlapping(span, changed_span)
        for span in difference.spans
        for changed_span in index.find_overlapping(span)
    )


def _apply_difference(writer: ChangeWriter, difference: Difference) -> None:
    recording = writer.recording
    stored_by_id = recording.segments.in_bulk([old.id for old in difference.old])
    for segment, target, old_words in zip(
        difference.new, pair_segments(difference), match_words(difference), strict=True
    ):
        speaker = get_or_create_speaker(recording, segment.speaker)
        span = segment.start, min(segment.end, recording.duration)
        if target is None:
            if segment.words:
                writer.add_segment(*span, segment.words, speaker.pk if speaker else None)
            continue
        stored = stored_by_id.pop(target.id)
        stored.speaker = speaker or stored.speaker
        words = _retain_words(segment, old_words, {row.id for row in stored.rows})
        writer.update_segment(stored, words, span)
    for stored in stored_by_id.values():
        writer.update_segment(stored, (), removed=True)


def _retain_words(
    segment: Segment, old_words: Sequence[Word | None], stored_ids: set[int]
) -> Iterator[Word]:
    """Give each word that stays in its segment its id, its author's edit and its review state."""
    for word, old in zip(segment.words, old_words, strict=True):
        if old and old.id in stored_ids:
            yield replace(word, id=old.id, origin=old.origin, check=old.check, edit=old.edit)
        else:
            yield word
