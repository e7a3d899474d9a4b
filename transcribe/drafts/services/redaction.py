"""Move the text of drafts in restricted passages into the recording's vault."""

from collections.abc import Iterable

from transcribe.corpus.models.recording import Recording
from transcribe.corpus.word_rows import REDACTED_TEXT
from transcribe.corrections.models import Vault
from transcribe.corrections.services.vault import redact_fields, remove_row_redactions
from transcribe.drafts.models import Draft


def is_draft_restricted(recording: Recording, draft: Draft) -> bool:
    return any(recording.is_restricted(start, end) for start, end in draft.time_ranges)


def redact_drafts(recording: Recording, vault: Vault, drafts: Iterable[Draft]) -> None:
    """Redact those `drafts` that a restriction applies to. The caller saves `vault`."""
    for draft in drafts:
        if is_draft_restricted(recording, draft):
            redact_fields(vault, draft, text=REDACTED_TEXT, editor_state=REDACTED_TEXT)


def purge_from_vault(draft: Draft) -> None:
    """Erase the vault's copy of `draft`. The caller holds the lock on its recording."""
    if draft.is_redacted:
        remove_row_redactions(Vault.objects.get(recording=draft.recording_id), draft)
