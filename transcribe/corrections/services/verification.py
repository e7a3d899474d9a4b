"""The edit worker's task: anchor an edit, verify it against the audio, and save the verdict."""

import logging

from django.db import OperationalError
from django.utils import timezone

from aligner.verification.verifier import get_context_window, verify_passage
from transcribe.core.celery import queue_task
from transcribe.corrections.limits import MAX_ATTEMPT_COUNT, STALL_TIMEOUT
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.anchoring import Conflict, find_anchor
from transcribe.corrections.selectors.edit_context import build_edit_context
from transcribe.corrections.selectors.edits import find_pending_edit, is_edit_pending
from transcribe.corrections.selectors.verification_input import build_verification_input
from transcribe.corrections.services.delays import record_delay
from transcribe.corrections.services.verdicts import finalize_edit, save_verdict
from transcribe.model_registry.inference.emissions import build_recording_emissions
from transcribe.model_registry.inference.encoders import EncoderUnavailableError, require_encoder
from transcribe.model_registry.inference.mfa import apply_mfa_times
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.model_registry.services.scheduling import enqueue_bootstrap_training

logger = logging.getLogger(__name__)


def verify_edit(edit_id: int, can_compute_emissions: bool = False) -> None:
    """Give a pending edit its final state. Calling this repeatedly or concurrently is safe.

    The edit stays pending while it depends on an earlier edit, a model, emissions or an unavailable
    resource. It is queued again when that dependency completes, or else after STALL_TIMEOUT.
    """
    edit_row = Edit.objects.filter(pk=edit_id)
    while edit := find_pending_edit(edit_id):
        if edit.attempts >= MAX_ATTEMPT_COUNT:
            finalize_edit(edit, Edit.State.FAILED)
            return
        if edit.builds_on and edit.builds_on.state == Edit.State.PENDING:
            return
        # Count the attempt in advance, in case it crashes the worker. An edit that has caused a
        # crash is older than STALL_TIMEOUT, so a new edit can skip this write.
        if timezone.now() - edit.created > STALL_TIMEOUT:
            edit_row.update(attempts=edit.attempts + 1)
        try:
            is_finished = _attempt_verification(edit, can_compute_emissions)
        except (EncoderUnavailableError, OperationalError, OSError) as error:
            # A full disk or an unreachable server does not count as an attempt.
            logger.warning("%s stays pending: %s", edit, error)
            record_delay(edit, error)
            is_finished = True
        except Exception:
            logger.exception("%s could not be checked", edit)
            edit_row.update(attempts=edit.attempts + 1)
            continue
        # The worker did not crash, so take back the attempt that was counted in advance.
        if is_edit_pending(edit_id):
            edit_row.update(attempts=edit.attempts)
        if is_finished:
            return


def compute_emissions_and_verify_edit(edit_id: int) -> None:
    verify_edit(edit_id, can_compute_emissions=True)


def _attempt_verification(edit: Edit, can_compute_emissions: bool) -> bool:
    """Return False if the transcript changed during verification, which must then be repeated."""
    anchor = find_anchor(edit)
    if isinstance(anchor, Conflict):
        finalize_edit(edit, Edit.State.CONFLICT, current_text=anchor.current_text)
        return True
    aligner_version = get_active_aligner(edit.recording.collection)
    if aligner_version is None:
        enqueue_bootstrap_training(edit.recording.collection)
        return True
    verification_input = build_verification_input(edit, build_edit_context(edit, anchor))
    passage = verification_input.passage
    emissions = build_recording_emissions(edit.recording, aligner_version)
    has_missing_blocks = emissions.has_missing_blocks(*get_context_window(passage))
    if has_missing_blocks and not can_compute_emissions:
        queue_task("listening.for_edit", edit.pk)
        return True
    if has_missing_blocks:
        require_encoder(emissions.model.encoder)
    if emissions.model.transducer:
        require_encoder(emissions.model.transducer)
    result = apply_mfa_times(edit.recording, passage, verify_passage(emissions, passage))
    return save_verdict(edit, anchor, verification_input, result, aligner_version)
