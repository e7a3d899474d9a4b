"""The import job, which turns a stored original into a playback copy and a transcript."""

from dataclasses import replace

from audio.playback import PLAYBACK_SUFFIX, create_playback_copy
from audio.tracks import describe_track_selection, select_tracks
from recognizer.vad import segment_at_pauses
from timedtext.exceptions import Message
from timedtext.records import Transcript
from timedtext.report import describe_omission
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.corpus.services.splits import assign_splits
from transcribe.corpus.storage import get_storage_prefix, open_recording_audio
from transcribe.exchange.selectors import filter_unset_metadata
from transcribe.exchange.services import save_recording_metadata
from transcribe.imports.services.overwrite import run_overwrite_job
from transcribe.imports.services.text_replacement import replace_automatic_words
from transcribe.imports.services.timing import TranscriptTimer
from transcribe.imports.source_transcript import (
    clear_alignment,
    get_source_name,
    load_source_transcript,
)
from transcribe.imports.transcript_cache import remove_cached_transcript
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.jobs.services.queue import enqueue_job
from transcribe.model_registry.inference.recognition import recognize_audio
from transcribe.model_registry.selectors import get_active_recognizer
from transcribe.search.services.indexing import index_recording
from transcribe.tiers.services.importing import save_extra_tiers
from transcribe.training.services.alignment import align_with_active_model
from transcribe.video.services import register_video


def run_import_job(job: Job, reporter: ProgressReporter) -> Message:
    """Import `job.recording`, skipping the steps that an interrupted run completed.

    `submission.py` describes `job.options`.
    """
    recording = job.recording
    assert recording
    if not recording.playback:
        _create_playback_files(recording, reporter)
    messages: list[Message] = []
    if is_first_import := not recording.revision:
        messages = _describe_tracks(recording) + _import_first_transcript(recording, job, reporter)
    elif "overwrite" in job.options:
        messages = [run_overwrite_job(recording, job, reporter)]
    elif job.options.get("over") and (
        transcript := load_source_transcript(
            recording, job.options, TranscriptTimer(recording, reporter).correct_times
        )
    ):
        messages = _describe_changes(transcript)
        if not _has_word_ids(transcript):
            transcript = align_with_active_model(recording, clear_alignment(transcript), reporter)
        messages.append(replace_automatic_words(recording, transcript, job.requested_by))
    # Indexing a language for the first time takes seconds, which would delay the first verdict.
    if not is_first_import:
        index_recording(recording.pk)
    if source_name := get_source_name(recording, job.options):
        remove_cached_transcript(source_name)
    return Message.join(messages)


def _has_word_ids(transcript: Transcript) -> bool:
    """Return whether Doslova exported it for this audio, so that it needs no alignment."""
    return all(word.id for word in transcript.iter_words())


def _describe_changes(transcript: Transcript) -> list[Message]:
    """Return the notes and omissions. Excerpts are left out: a restriction cannot redact a job."""
    omissions = (replace(omission, excerpts=()) for omission in transcript.omissions)
    return [*transcript.notes, *map(describe_omission, omissions)]


def _describe_tracks(recording: Recording) -> list[Message]:
    return describe_track_selection(select_tracks(file_storage.get_local_path(recording.original)))


def _create_playback_files(recording: Recording, reporter: ProgressReporter) -> None:
    """Write the playback copy and its waveform peaks, and save the recording's duration."""
    storage_prefix = get_storage_prefix(recording)
    playback_name = f"{storage_prefix}/playback{PLAYBACK_SUFFIX}"
    peaks_name = f"{storage_prefix}/peaks"
    report_progress = reporter.start_step(JobStep.COPY)
    original_path = file_storage.get_local_path(recording.original)
    playback = file_storage.write_entry(
        playback_name, lambda path: create_playback_copy(original_path, path, report_progress)
    )
    file_storage.write_entry(peaks_name, lambda path: path.write_bytes(playback.peaks))
    recording.playback, recording.peaks = playback_name, peaks_name
    recording.duration = playback.duration
    register_video(recording)
    recording.save(update_fields=["playback", "peaks", "duration"])


def _import_first_transcript(
    recording: Recording, job: Job, reporter: ProgressReporter
) -> list[Message]:
    """Store the job's transcript or a draft, and return what the user must be told about it."""
    timer = TranscriptTimer(recording, reporter)
    if transcript := load_source_transcript(recording, job.options, timer.correct_times):
        if not (transcript.timed and (job.options.get("keep_times") or _has_word_ids(transcript))):
            transcript = timer.time_words(transcript)
        _save_first_transcript(recording, transcript, Change.Kind.IMPORT, job)
        return _describe_changes(transcript)
    draft = _create_draft(recording, job.options["draft"], reporter)
    _save_first_transcript(recording, draft, Change.Kind.DRAFT, job)
    return []


def _create_draft(
    recording: Recording, use_recognizer: bool, reporter: ProgressReporter
) -> Transcript:
    """Return recognized text or, without a recognizer, empty segments split at pauses."""
    audio = open_recording_audio(recording)
    if use_recognizer and (recognizer := get_active_recognizer(recording.collection)):
        return recognize_audio(recognizer, audio, audio.name, reporter.start_step)
    return segment_at_pauses(audio, reporter.start_step(JobStep.SEGMENT))


def _save_first_transcript(
    recording: Recording, transcript: Transcript, kind: Change.Kind, job: Job
) -> None:
    """Store `transcript` with its current times, so that it can be read, and queue alignment."""
    with open_change_writer(recording.pk) as writer:
        if writer.recording.revision:
            return
        speaker_names = sorted({segment.speaker for segment in transcript.segments})
        speakers = {name: get_or_create_speaker(recording, name) for name in speaker_names}
        word_ids = (word.id for word in transcript.iter_words())
        writer.recording.last_word_id = max(word_ids, default=0)
        for segment in transcript.segments:
            speaker = speakers[segment.speaker]
            end = min(segment.end, recording.duration)
            speaker_id = speaker.pk if speaker else None
            writer.add_segment(
                segment.start, end, segment.words, speaker_id, segment.starts_paragraph
            )
        assign_splits(recording, transcript.segments)
        metadata = filter_unset_metadata(writer.recording, transcript.metadata)
        save_recording_metadata(writer.recording, metadata)
        writer.commit(kind, job.requested_by)
        save_extra_tiers(recording, transcript)
        # A draft's alignment reuses its cached features. Verifying imported text waits for the
        # other imports, which make their recordings editable in a fraction of that time.
        position = job.position if kind == Change.Kind.DRAFT else None
        enqueue_job(Job.Kind.ALIGN, job.collection, position, recording=recording)
