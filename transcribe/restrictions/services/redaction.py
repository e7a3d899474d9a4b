"""Redact restricted words in every table other than the transcript's.

A new table that stores transcript text has to be added to `redact_related_rows`.
"""

from django.db.models import Q

from audio.redaction import REDACTION_MARGIN_SECONDS
from transcribe.chapters.services import update_restricted_chapters
from transcribe.corpus.models.change import Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.lineage import get_lineage_ids
from transcribe.corpus.services.collections import increment_dictionary_version
from transcribe.corpus.word_rows import REDACTED_TEXT, WordRow
from transcribe.corrections.models import Edit, Vault
from transcribe.corrections.selectors.review_queue import get_flagged_rows
from transcribe.corrections.services.learning import delete_choices
from transcribe.corrections.services.vault import redact_fields, restore_row
from transcribe.corrections.services.verdicts import finalize_edit
from transcribe.dictionary.models import Choice
from transcribe.drafts.services.redaction import redact_drafts
from transcribe.evaluation.models import Clip, Submission
from transcribe.moderation.models import SpellingChange
from transcribe.restrictions.services.dictionary import redact_dictionary_entries
from transcribe.restrictions.spans import MAX_TIMING_ERROR_SECONDS, build_overlap_filter
from transcribe.suggestions.services.queries import delete_collection_queries
from transcribe.tiers.services.following import update_restricted_annotations


def redact_related_rows(recording: Recording, vault: Vault, private_wordforms: set[str]) -> None:
    if recording.restricted:
        _redact_patches(recording, vault)
        _redact_edits(recording, vault)
        redact_dictionary_entries(recording, vault, private_wordforms)
        redact_drafts(recording, vault, recording.drafts.all())
        _redact_test_sets(recording, vault)
    _redact_spelling_changes(recording, vault)
    update_restricted_annotations(recording)
    update_restricted_chapters(recording)
    _update_restricted_comments(recording)
    increment_dictionary_version(recording.collection_id)
    delete_collection_queries(recording.collection_id)


def reapply_undos(recording: Recording) -> None:
    """Apply to the restored rows the undos that were made while those rows were in the vault."""
    delete_choices(
        Choice.objects.filter(edit__recording=recording, edit__change__reverted_by__isnull=False)
    )
    is_closed = Q(change__reverted_by__isnull=False) | Q(state=Edit.State.REJECTED)
    for edit in recording.edits.filter(is_closed, in_review=True).select_related("segment"):
        if not get_flagged_rows(edit):
            Edit.objects.filter(pk=edit.pk).update(in_review=False)


def _update_restricted_comments(recording: Recording) -> None:
    recording.comments.update(is_restricted=False)
    if recording.restricted:
        is_restricted = build_overlap_filter(recording.restricted)
        recording.comments.filter(is_restricted).update(is_restricted=True)


def _redact_patches(recording: Recording, vault: Vault) -> None:
    """Skip words that are still in the transcript, so that replaying the log reproduces it."""
    is_near = build_overlap_filter(recording.restricted, MAX_TIMING_ERROR_SECONDS)
    nearby_patches = Patch.objects.filter(is_near, change__recording=recording)
    segment_ids = get_lineage_ids(recording.pk, nearby_patches.values_list("segment", flat=True))
    segments = recording.segments.filter(pk__in=segment_ids)
    current_ids = {row.id for rows in segments.values_list("rows", flat=True) for row in rows}
    patches = list(Patch.objects.filter(segment__in=segments))
    redacted_ids = {
        row.id
        for patch in patches
        for row in (*patch.old, *patch.new)
        if recording.is_restricted(
            row.start - MAX_TIMING_ERROR_SECONDS, row.end + MAX_TIMING_ERROR_SECONDS
        )
    }
    redacted_ids = (
        redacted_ids.union(row.id for rows in vault.words.values() for row in rows) - current_ids
    )
    for patch in patches:
        old_rows = _redact_word_rows(patch.old, redacted_ids)
        redact_fields(vault, patch, old=old_rows, new=_redact_word_rows(patch.new, redacted_ids))


def _redact_word_rows(rows: list[WordRow], word_ids: set[int]) -> list[WordRow]:
    return [
        row._replace(occurrence=REDACTED_TEXT, spoken="", phones="") if row.id in word_ids else row
        for row in rows
    ]


def _redact_edits(recording: Recording, vault: Vault) -> None:
    vault_edit_ids = {row.edit for rows in vault.words.values() for row in rows}
    vault_segment_ids = get_lineage_ids(recording.pk, map(int, vault.words))
    for edit in recording.edits.select_related("segment"):
        if edit.pk in vault_edit_ids or recording.is_restricted(edit.start, edit.end):
            # This affects only a pending edit, which must not be applied.
            finalize_edit(edit, Edit.State.CONFLICT)
            redact_fields(
                vault,
                edit,
                current_text="",
                text=REDACTED_TEXT if edit.text else "",
                old_text=REDACTED_TEXT if edit.old_text else "",
                sounds_like={},
                problem=None,
                # Its flagged words outside the passage still await review.
                in_review=edit.in_review and bool(get_flagged_rows(edit)),
                dismissed=True,
            )
        elif edit.current_text and (
            edit.segment_id is None or not vault_segment_ids.isdisjoint(edit.segment_ids)
        ):
            redact_fields(vault, edit, current_text=REDACTED_TEXT)


def _redact_spelling_changes(recording: Recording, vault: Vault) -> None:
    """Redact a spelling change only while every word that it changed is restricted."""
    for spelling_change in SpellingChange.objects.filter(changes__recording=recording):
        changes = spelling_change.changes.all()
        other_vaults = Vault.objects.filter(recording__in=changes.values("recording"))
        if spelling_change.old == REDACTED_TEXT:
            for other_vault in other_vaults.exclude(pk=vault.pk):
                restore_row(other_vault, spelling_change)
        patches = Patch.objects.filter(change__in=changes).values_list("old", "new")
        if all(
            new.occurrence == REDACTED_TEXT
            for old_rows, new_rows in patches
            for old, new in zip(old_rows, new_rows, strict=False)
            if old.id != new.id
        ):
            redact_fields(vault, spelling_change, old=REDACTED_TEXT, new=REDACTED_TEXT)


def _redact_test_sets(recording: Recording, vault: Vault) -> None:
    is_silenced = build_overlap_filter(recording.restricted, REDACTION_MARGIN_SECONDS)
    clips = list(Clip.objects.filter(is_silenced, recording=recording))
    for clip in clips:
        redact_fields(vault, clip, text="", spoken=[], restricted=True)
    clip_keys = {clip.key for clip in clips}
    for submission in Submission.objects.filter(test_set__in={clip.test_set_id for clip in clips}):
        hypotheses = {
            key: text for key, text in submission.hypotheses.items() if key not in clip_keys
        }
        redact_fields(vault, submission, hypotheses=hypotheses)
