"""The redraft job: it recognizes a recording again and replaces only the automatic words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db import transaction

from timedtext.exceptions import Message
from timedtext.records import Segment, Transcript, Word
from timedtext.segmentation.sentences import split_into_sentences
from timedtext.spans import compute_overlap_seconds, get_midpoint
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.storage import open_recording_audio
from transcribe.corrections.services.undo import undo_changes
from transcribe.exchange.selectors import build_named_record, get_current_segments
from transcribe.imports.overlay import get_overlap_index_range
from transcribe.imports.services.text_replacement import replace_automatic_words
from transcribe.jobs.models import Job
from transcribe.jobs.progress import ProgressReporter
from transcribe.model_registry.inference.recognition import recognize_audio
from transcribe.model_registry.selectors import get_active_recognizer
from transcribe.model_registry.services.scheduling import enqueue_retiming
from transcribe.search.services.indexing import index_recording
from transcribe.training.services.alignment import align_with_active_model

# A word within this distance of an existing segment is assigned to it.
SEGMENT_TOLERANCE_SECONDS = 0.3


def run_redraft_job(job: Job, reporter: ProgressReporter) -> str | Message:
    """Redraft the job's recording or, with the option "undo", revert the change with that id."""
    recording = job.recording
    assert recording
    version = get_active_recognizer(job.collection)
    message: str | Message = ""
    if "undo" in job.options:
        changes = recording.changes.filter(pk=job.options["undo"])
        message = str(undo_changes(changes, job.requested_by))
    # The option "change" means that an earlier attempt of this job has applied its draft.
    elif version and "change" not in job.options:
        audio = open_recording_audio(recording)
        draft = recognize_audio(version, audio, recording.playback, reporter.start_step)
        aligned_draft = align_with_active_model(recording, draft, reporter)
        message = _apply_redraft(job, recording, aligned_draft, reporter)
    index_recording(recording.pk)
    return message


def resegment_draft(draft: Transcript, current_segments: Sequence[Segment]) -> Iterator[Segment]:
    """Yield the words of `draft` grouped by the existing segmentation.

    This preserves the speaker labels, and the segments to which pending edits are anchored.
    """
    words_by_segment: list[list[Word]] = [[] for _segment in current_segments]
    unassigned_segments = []
    for word in draft.iter_words():
        index = _find_segment_index(word, current_segments)
        if index is None:
            unassigned_segments.append(Segment(word.start, word.end, (word,)))
        else:
            words_by_segment[index].append(word)
    yield from split_into_sentences(Transcript(tuple(unassigned_segments))).segments

    untranscribed_segments = [segment for segment in draft.segments if not segment.words]
    for segment, words in zip(current_segments, words_by_segment, strict=True):
        current_words = segment.words
        if current_words and all(word.manual for word in current_words):
            # The boundaries of an entirely manual segment are trusted too.
            start, end = current_words[0].start, current_words[-1].end
            words = [word for word in words if start <= get_midpoint(word) <= end]
        if words:
            yield replace(segment, start=words[0].start, end=words[-1].end, words=tuple(words))
        elif current_words and _find_overlapping_indexes(segment, untranscribed_segments):
            # The recognizer detected speech but produced no text, so the current text is kept.
            yield segment


@transaction.atomic
def _apply_redraft(
    job: Job, recording: Recording, draft: Transcript, reporter: ProgressReporter
) -> str | Message:
    if Recording.objects.select_for_update(no_key=True).get(pk=recording.pk).locked:
        return "It was locked meanwhile, and is left as it is."
    current_segments = list(map(build_named_record, get_current_segments(recording)))
    segments = tuple(resegment_draft(draft, current_segments))
    if not segments:
        return "The recogniser heard nothing new."
    message = replace_automatic_words(recording, Transcript(segments), None, Change.Kind.REDRAFT)
    reporter.update_job(options=job.options | {"change": recording.changes.latest("revision").pk})
    enqueue_retiming(job.collection, recording)
    return message


def _find_segment_index(word: Word, segments: Sequence[Segment]) -> int | None:
    """Return the index of the segment that overlaps `word` most, or None if none is near."""
    padded_word = replace(
        word, start=word.start - SEGMENT_TOLERANCE_SECONDS, end=word.end + SEGMENT_TOLERANCE_SECONDS
    )
    return max(
        _find_overlapping_indexes(padded_word, segments),
        key=lambda index: compute_overlap_seconds(segments[index], word),
        default=None,
    )


def _find_overlapping_indexes(span: Word | Segment, segments: Sequence[Segment]) -> list[int]:
    return [
        index
        for index in range(*get_overlap_index_range(span, segments))
        if compute_overlap_seconds(segments[index], span) > 0
    ]
