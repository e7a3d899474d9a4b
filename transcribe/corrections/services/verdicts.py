"""Save an edit's verdict, its words and its dictionary entries in one transaction."""

import logging
from typing import Any

from django.db import transaction
from django.utils import timezone

from aligner.types import Verdict, VerificationResult
from timedtext.spans import get_midpoint
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corrections.models import Edit
from transcribe.corrections.policy import PolicyDecision, PolicyInput, apply_review_policy
from transcribe.corrections.problems import (
    EditProblem,
    EditProblemKind,
    build_verification_problem,
    build_word_problem,
)
from transcribe.corrections.selectors.anchoring import Anchor
from transcribe.corrections.selectors.author_trust import load_author_trust
from transcribe.corrections.selectors.edits import lock_pending_edit
from transcribe.corrections.selectors.verification_input import VerificationInput
from transcribe.corrections.services.learning import record_heard_words, record_selected_entries
from transcribe.corrections.services.queueing import requeue_edits
from transcribe.corrections.services.segment_updates import write_edit_words
from transcribe.model_registry.models import AlignerVersion

logger = logging.getLogger(__name__)

# Keeps the stored score finite, because the API returns it as JSON.
MAX_STORED_SCORE = 1e9


@transaction.atomic(savepoint=False)
def finalize_edit(edit: Edit, state: Edit.State, **fields: Any) -> None:
    """Set `state` and `fields` if the edit is still pending, and queue the edits built on it."""
    now = timezone.now()
    pending_edit = Edit.objects.filter(pk=edit.pk, state=Edit.State.PENDING)
    if pending_edit.update(state=state, settled=now, **fields):
        latency = (now - edit.created).total_seconds()
        transaction.on_commit(lambda: logger.info("%s is %s after %.3f s", edit, state, latency))
    requeue_edits(edit.followers.all())


def save_verdict(
    edit: Edit,
    anchor: Anchor,
    verification_input: VerificationInput,
    result: VerificationResult,
    aligner_version: AlignerVersion,
) -> bool:
    """Reject or apply `edit`. Return False, and write nothing, if `verification_input` is stale."""
    context = verification_input.context
    language = load_collection_language(edit.recording.collection)
    fields = {"score": min(float(result.score), MAX_STORED_SCORE), "aligner": aligner_version}
    with open_change_writer(edit.recording_id) as writer:
        if not lock_pending_edit(edit.pk):
            return True
        if _is_input_stale(edit, anchor, verification_input):
            return False
        if result.verdict is Verdict.REJECTED and not edit.overturned:
            problem = build_verification_problem(result, verification_input.passage, language)
            finalize_edit(
                edit, Edit.State.REJECTED, problem=problem, rejected_for=problem["kind"], **fields
            )
            return True
        if restriction_problem := _find_restriction_problem(writer.recording, result):
            finalize_edit(edit, Edit.State.REJECTED, problem=restriction_problem, **fields)
            return True

        trust = load_author_trust(edit, context.old_words)
        decision = _update_dictionary_and_apply_policy(
            PolicyInput(edit, trust, verification_input, result, language)
        )
        segments = write_edit_words(writer, edit, anchor, verification_input, result, decision)
        word_ids = [word.id for word in decision.words]
        is_confirmation = word_ids and word_ids == [word.id for word in context.old_words]
        kind = Change.Kind.CONFIRMATION if is_confirmation else Change.Kind.EDIT
        change = writer.commit(kind, edit.author)
        finalize_edit(
            edit,
            Edit.State.FLAGGED if decision.problem else Edit.State.ACCEPTED,
            problem=decision.problem,
            in_review=decision.needs_review,
            change=change,
            segment=segments[0] if segments else None,
            next_segment_ids=[segment.pk for segment in segments[1:]],
            **fields,
        )
    return True


def _is_input_stale(edit: Edit, anchor: Anchor, verification_input: VerificationInput) -> bool:
    """Return whether a segment that was read, or that overlaps the passage, has since changed."""
    passage, context = verification_input.passage, verification_input.context
    read_ids = {part.segment.pk for part in anchor.parts}
    read_ids.update(segment.pk for segment in context.nearby_segments)
    # `edit.recording` was loaded before any of the segments.
    changed_segments = Segment.objects.filter(
        recording=edit.recording_id, revision__gt=edit.recording.revision
    )
    return any(
        pk in read_ids or (start < passage.end and end > passage.start)
        for pk, start, end in changed_segments.values_list("pk", "start", "end")
    )


def _find_restriction_problem(
    recording: Recording, result: VerificationResult
) -> EditProblem | None:
    """Report a new word in a restricted passage, which the change log would silently drop."""
    for index, word in enumerate(result.words):
        midpoint = get_midpoint(word)
        if not word.id and recording.is_restricted(midpoint, midpoint):
            return build_word_problem(EditProblemKind.RESTRICTED, index, result.words)
    return None


def _update_dictionary_and_apply_policy(policy_input: PolicyInput) -> PolicyDecision:
    # Entries come first, because one that this edit confirms no longer flags its word.
    selections = record_selected_entries(policy_input)
    decision = apply_review_policy(policy_input, selections.unconfirmed_indexes)
    if decision.problem is None:
        edit = policy_input.edit
        unrecorded_words = [
            word
            for index, word in enumerate(decision.words)
            if word.edit == edit.pk and index not in selections.recorded_indexes
        ]
        record_heard_words(edit, unrecorded_words)
    return decision
