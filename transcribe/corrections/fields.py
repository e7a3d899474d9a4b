"""Model fields for the JSON columns of `Vault`."""

from typing import Any, NamedTuple

from django.db.models import Model

from transcribe.corpus.fields import DecodedJSONField
from transcribe.corpus.models.change import Patch
from transcribe.corpus.word_rows import WordRow, load_word_rows

# Word rows by segment id. The key is a string, as JSON requires.
type VaultWords = dict[str, list[WordRow]]


class FieldRedaction(NamedTuple):
    """The fields that a restriction overwrote in one row. Stored as a JSON array in this order."""

    model_label: str
    pk: int
    original_values: dict[str, Any]
    redacted_values: dict[str, Any]

    def is_for_row(self, row: Model) -> bool:
        return (self.model_label, self.pk) == (row._meta.label, row.pk)


class VaultWordsField(DecodedJSONField):
    def decode(self, value: Any) -> VaultWords:
        return {segment_id: load_word_rows(rows) for segment_id, rows in value.items()}


class VaultChangesField(DecodedJSONField):
    def decode(self, value: Any) -> list[FieldRedaction]:
        redactions = [FieldRedaction(*columns) for columns in value]
        for redaction in redactions:
            # A patch's `old` and `new` must load as word rows to compare equal to its own fields.
            if redaction.model_label == Patch._meta.label:
                for values in (redaction.original_values, redaction.redacted_values):
                    values.update({name: load_word_rows(rows) for name, rows in values.items()})
        return redactions
