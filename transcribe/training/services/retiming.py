"""The job that replaces a recording's word and phone times with MFA's."""

from aligner.exceptions import MfaError
from aligner.mfa.retiming import retime_transcript
from timedtext.records import Transcript
from transcribe.corpus.models.change import Change
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.storage import open_recording_audio
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.model_registry.inference.mfa import load_mfa_engine
from transcribe.model_registry.selectors import get_active_mfa_version
from transcribe.search.services.indexing import index_recording


def run_retiming_job(job: Job, reporter: ProgressReporter) -> str:
    recording = job.recording
    assert recording
    version = get_active_mfa_version(job.collection_id)
    segments = list(recording.segments.filter(removed=False).order_by("start", "pk"))
    if not version or not segments:
        return ""
    original = Transcript(tuple(segment.to_record() for segment in segments))
    lexicon = get_shared_lexicon(job.collection)
    progress = reporter.start_step(JobStep.RETIME)
    try:
        retimed, skipped_segments = retime_transcript(
            load_mfa_engine(version), open_recording_audio(recording), original, lexicon, progress
        )
    except MfaError as error:
        return f"The aligner's times were kept. {error}"

    with open_change_writer(recording.pk) as writer:
        current_revisions = dict(recording.segments.values_list("pk", "revision"))
        updates = [
            (segment, retimed_record.words)
            for segment, original_record, retimed_record in zip(
                segments, original.segments, retimed.segments, strict=True
            )
            # A concurrent edit takes precedence.
            if retimed_record != original_record
            and current_revisions[segment.pk] == segment.revision
        ]
        for segment, words in updates:
            writer.update_segment(segment, words)
        if updates:
            writer.commit(Change.Kind.ALIGNMENT)
    index_recording(recording.pk)
    total_count = sum(bool(segment.words) for segment in retimed.segments)
    return f"{total_count - len(skipped_segments)} of {total_count} segments have MFA's times."
