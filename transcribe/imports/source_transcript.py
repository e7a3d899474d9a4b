"""Loading and validating the transcript file that was uploaded for a recording."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from aligner.stated_times.clipping import clip_transcript
from timedtext.formats.registry import read_transcript
from timedtext.options import ReadOptions
from timedtext.records import Check, Transcript
from timedtext.segmentation.sentences import split_into_sentences
from timedtext.tokenizer import tokenize
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.imports.transcript_cache import load_cached_transcript

DURATION_TOLERANCE_SECONDS = 0.1


def get_source_name(recording: Recording, job_options: Mapping[str, Any]) -> str:
    """Return the storage name of an import job's transcript file, or "" if it has none."""
    return str(job_options.get("over") or recording.transcript_file)


def load_source_transcript(
    recording: Recording,
    job_options: Mapping[str, Any],
    correct_times: Callable[[Transcript], Transcript] | None = None,
) -> Transcript | None:
    """Return an import job's transcript, or None if it has none or the file has no segments.

    The words have ids only if Doslova exported them for this audio. They then need no alignment.
    The notes and omissions are only those that depend on the audio: the upload reported the others.
    """
    if not (source_name := get_source_name(recording, job_options)):
        return None
    check_unrestricted(recording)
    transcript = load_cached_transcript(source_name) or read_transcript(
        file_storage.get_local_path(source_name), ReadOptions(**job_options.get("choices", {}))
    )
    if not transcript.segments:
        return None
    transcript = replace(transcript, notes=(), omissions=())
    has_stated_times, is_native = transcript.timed, _is_native_export(transcript, recording)
    if correct_times and has_stated_times and not (is_native or job_options.get("keep_times")):
        transcript = correct_times(transcript)
    transcript = clip_transcript(transcript, recording.duration)
    has_manual_words = any(word.manual for word in transcript.iter_words())
    # A file that distinguishes manual words from automatic ones overrides the option.
    if job_options["manual"] and not has_manual_words:
        return clear_alignment(transcript.mark_words_imported())
    if is_native:
        return transcript.map_words(lambda word: replace(word, edit=0))
    # Segments are preserved if a person made them, or if a tier may depend on them.
    if transcript.timed and not (transcript.tiers or transcript.elan_template or has_manual_words):
        transcript = split_into_sentences(transcript)
    return clear_alignment(transcript)


def check_unrestricted(recording: Recording) -> None:
    """Reject a recording with restrictions: alignment would move their words out of the silence."""
    if recording.restricted:
        raise ServiceError("Lift the recording's restrictions before you import text over it.")


def clear_alignment(transcript: Transcript) -> Transcript:
    """Remove ids, phones and checks, which are meaningless if another tool wrote them."""
    return transcript.map_words(
        lambda word: replace(word, id=0, edit=0, phones=(), check=Check.UNCHECKED)
    )


def _is_native_export(transcript: Transcript, recording: Recording) -> bool:
    """Return whether it is valid Doslova JSON for the duration and language of `recording`."""
    words = list(transcript.iter_words())
    inventory = set(load_collection_language(recording.collection).inventory)
    return (
        abs(transcript.duration - recording.duration) < DURATION_TOLERANCE_SECONDS
        and transcript.language == recording.collection.language
        and len({word.id for word in words} - {0}) == len(words)
        and all(phone.symbol in inventory for word in words for phone in word.phones)
        and all(len(tokenize(word.occurrence)) == 1 for word in words)
    )
