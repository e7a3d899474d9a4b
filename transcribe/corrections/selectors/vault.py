"""Queries for the text that restrictions have moved into a recording's vault."""

from transcribe.corpus.models.change import Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.word_rows import WordRow
from transcribe.corrections.fields import VaultWords
from transcribe.corrections.models import Vault


def load_vault_words(recording: Recording) -> VaultWords:
    return Vault.objects.filter(recording=recording).values_list("words", flat=True).first() or {}


def load_unredacted_patch_fields(recording: Recording) -> dict[int, dict[str, list[WordRow]]]:
    """Return the original `old` and `new` of each redacted patch, by patch id."""
    if not recording.restricted:
        return {}
    redactions = Vault.objects.filter(recording=recording).values_list("changed", flat=True).first()
    return {
        redaction.pk: redaction.original_values
        for redaction in redactions or []
        if redaction.model_label == Patch._meta.label
    }
