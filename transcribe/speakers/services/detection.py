"""The job that detects a recording's speakers."""

from timedtext.exceptions import Message
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.storage import get_silenced_spans, open_recording_audio
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.search.services.indexing import index_recording
from transcribe.speakers.selectors.labels import LabelSource
from transcribe.speakers.services.labeling import apply_turns
from transcribe.speakers.services.rttm import apply_pending_turns
from transcribe.speakers.services.voiceprints import replace_voiceprints


def run_diarization_job(job: Job, reporter: ProgressReporter) -> str | Message:
    """Apply a pending RTTM file, or else detect. The option "speaker_count" is the user's hint."""
    recording = job.recording
    assert recording
    if recording.withdrawn:
        return ""
    if summary := apply_pending_turns(recording, job.requested_by):
        return summary

    # These import torch and ONNX Runtime.
    from recognizer.diarization.channels import list_channels
    from recognizer.diarization.pipeline import diarize_audio

    progress = reporter.start_step(JobStep.DIARIZE)
    # The playback copy is mono. A recording that was restored from an export may have no original.
    channels = []
    if recording.original:
        original_path = file_storage.get_local_path(recording.original)
        channels = list_channels(original_path, get_silenced_spans(recording))
    diarization = diarize_audio(
        open_recording_audio(recording), channels, job.options.get("speaker_count"), progress
    )
    reporter.update_job(progress=1.0)
    with open_change_writer(recording.pk) as writer:
        if apply_turns(writer, diarization.turns, LabelSource.DETECTION):
            writer.commit(Change.Kind.DIARIZATION, job.requested_by)
        replace_voiceprints(writer.recording, diarization.chunks)
    index_recording(recording.pk)
    speaker_count = len({turn.speaker for turn in diarization.turns})
    if diarization.has_used_channels:
        return Message("Voices found on separate channels: %(count)s.", count=speaker_count)
    return Message("Voices found: %(count)s.", count=speaker_count)
