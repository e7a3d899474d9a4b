"""Computes emissions around a user's playback position, so that their edits hit the cache."""

from transcribe.core.celery import queue_task
from transcribe.corpus.selectors.recordings import get_recording_by_id
from transcribe.model_registry.inference.emissions import build_recording_emissions
from transcribe.model_registry.inference.encoders import (
    EncoderUnavailableError,
    require_model_files,
)
from transcribe.model_registry.selectors import get_active_aligner

LOOKBEHIND_SECONDS = 15
LOOKAHEAD_SECONDS = 90
STEP_SECONDS = 15


def prefetch_emissions(recording_id: int, position: float) -> None:
    """Compute the first uncached step near `position`, in seconds, and requeue the task.

    Each task computes one step, so that an edit in the same queue waits for at most one.
    """
    recording = get_recording_by_id(recording_id)
    if recording is None or not recording.playback:
        return
    version = get_active_aligner(recording.collection)
    if version is None:
        return
    emissions = build_recording_emissions(recording, version)
    for offset in [*range(0, LOOKAHEAD_SECONDS, STEP_SECONDS), -LOOKBEHIND_SECONDS]:
        start = max(position + offset, 0)
        end = min(start + STEP_SECONDS, recording.duration)
        if start < end and emissions.has_missing_blocks(start, end):
            try:
                require_model_files(emissions.model)
            except EncoderUnavailableError:
                # An edit that needs these emissions reports the error.
                return
            emissions.prefetch_emissions(start, end)
            queue_task("listening.ahead", recording_id, position, expires=LOOKAHEAD_SECONDS)
            return
