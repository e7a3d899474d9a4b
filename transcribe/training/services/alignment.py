"""The alignment job, which times and verifies the text that no edit has touched."""

from collections.abc import Sequence

from aligner.acoustic.cache import CachedEmissions
from aligner.transcript import align_transcript
from timedtext import records
from timedtext.records import Check, Transcript
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.collections import get_guide_fillers
from transcribe.corpus.selectors.overlaps import get_overlaps
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.model_registry.inference.emissions import build_recording_emissions
from transcribe.model_registry.inference.encoders import require_model_files
from transcribe.model_registry.services.scheduling import enqueue_retiming
from transcribe.search.services.indexing import index_recording
from transcribe.training.selectors.manual_spans import is_failed_import
from transcribe.training.services.bootstrap import enable_deferred_transducer, ensure_active_aligner
from transcribe.training.signals import recording_aligned


def build_active_emissions(recording: Recording, reporter: ProgressReporter) -> CachedEmissions:
    version = ensure_active_aligner(recording.collection, reporter)
    emissions = build_recording_emissions(recording, version)
    require_model_files(emissions.model)
    return emissions


def align_with_active_model(
    recording: Recording, transcript: Transcript, reporter: ProgressReporter
) -> Transcript:
    emissions = build_active_emissions(recording, reporter)
    lexicon = get_shared_lexicon(recording.collection)
    progress, fillers = reporter.start_step(JobStep.ALIGN), get_guide_fillers(recording.collection)
    overlaps = get_overlaps(recording.pk, 0, recording.duration)
    return align_transcript(emissions, transcript, lexicon, progress, fillers, overlaps)


def run_alignment_job(job: Job, reporter: ProgressReporter) -> str:
    """Align the unaligned segments or, with the option "again", the failed imported ones."""
    recording = job.recording
    assert recording
    if recording.manual_seconds:
        enable_deferred_transducer(recording, reporter)
    summary = _align_segments(job, recording, reporter)
    enable_deferred_transducer(recording, reporter)
    recording_aligned.send(sender=Job, job=job)
    return summary


def _align_segments(job: Job, recording: Recording, reporter: ProgressReporter) -> str:
    # Runs even if there is no text, because the first edit will need an aligner.
    ensure_active_aligner(job.collection, reporter)
    needs_alignment = is_failed_import if job.options.get("again") else _is_unaligned
    current_segments = recording.segments.filter(removed=False).order_by("start", "pk")
    segments = list(filter(needs_alignment, current_segments))
    if not segments:
        return ""
    transcript = Transcript(tuple(segment.to_record() for segment in segments))
    aligned_records = align_with_active_model(recording, transcript, reporter).segments

    with open_change_writer(recording.pk) as writer:
        current_revisions = dict(recording.segments.values_list("pk", "revision"))
        for segment, record in zip(segments, aligned_records, strict=True):
            # A concurrent edit takes precedence.
            if current_revisions[segment.pk] == segment.revision:
                writer.update_segment(segment, record.words, span=(record.start, record.end))
        writer.commit(Change.Kind.ALIGNMENT)
    index_recording(recording.pk)
    enqueue_retiming(job.collection, recording)
    return _summarize_verification(aligned_records)


def _is_unaligned(segment: Segment) -> bool:
    """Return whether the segment has words, none of which was edited or aligned."""
    words = segment.words
    return bool(words) and not any(
        word.edit or word.phones or word.check != Check.UNCHECKED for word in words
    )


def _summarize_verification(segments: Sequence[records.Segment]) -> str:
    manual_checks = [[word.check for word in segment.words if word.manual] for segment in segments]
    has_passed = [set(checks) == {Check.ACCEPTED} for checks in manual_checks if checks]
    if not has_passed:
        return ""
    return f"{sum(has_passed)} of {len(has_passed)} imported segments passed the check."
