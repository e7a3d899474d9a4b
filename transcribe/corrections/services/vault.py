"""Move field values and whole rows into a vault, and restore them.

The caller holds the lock on the vault's recording.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.apps import apps
from django.core import serializers
from django.db import IntegrityError, transaction
from django.db.models import ForeignKey, Model

from transcribe.corrections.fields import FieldRedaction
from transcribe.corrections.models import Vault


def redact_fields(vault: Vault, row: Model, **values: Any) -> None:
    """Write `values` to the row's table, and keep the originals in `vault`.

    The instance `row` is unchanged. The caller saves `vault`.
    """
    redacted_values = {name: value for name, value in values.items() if getattr(row, name) != value}
    if redacted_values:
        original_values = {name: getattr(row, name) for name in redacted_values}
        vault.changed.append(
            FieldRedaction(row._meta.label, row.pk, original_values, redacted_values)
        )
        type(row)._base_manager.filter(pk=row.pk).update(**redacted_values)


def move_rows_to_vault(vault: Vault, rows: Sequence[Model]) -> None:
    """Delete `rows`, and replace `vault.deleted` with them. The caller saves `vault`.

    Each row must come after the rows that it references.
    """
    vault.deleted = serializers.serialize("json", rows)
    for row in reversed(rows):
        row.delete()


def remove_row_redactions(vault: Vault, row: Model) -> list[FieldRedaction]:
    """Remove the redactions of `row` from the stored vault, and return them."""
    redactions = [redaction for redaction in vault.changed if redaction.is_for_row(row)]
    if redactions:
        vault.changed = [redaction for redaction in vault.changed if not redaction.is_for_row(row)]
        vault.save(update_fields=["changed"])
    return redactions


def restore_row(vault: Vault, row: Model) -> None:
    """Restore the fields of `row`, in the database and in the instance, and save `vault`."""
    if redactions := remove_row_redactions(vault, row):
        _restore_fields(redactions)
        row.refresh_from_db()


def restore_all_rows(vault: Vault) -> None:
    """Restore every redacted field and deleted row. The caller saves `vault`."""
    _restore_fields(vault.changed)
    for deserialized in serializers.deserialize("json", vault.deleted):
        _clear_dangling_references(deserialized.object)
        # Skip the row if an equal one has been created since, or if a required parent is gone.
        with suppress(IntegrityError), transaction.atomic():
            deserialized.save()
    vault.changed, vault.deleted = [], "[]"


def _restore_fields(redactions: Sequence[FieldRedaction]) -> None:
    """Restore each field that still has its redacted value, so that later writes are preserved."""
    for model_label, pk, original_values, redacted_values in reversed(redactions):
        queryset = apps.get_model(model_label)._base_manager.filter(pk=pk)
        for current_values in queryset.values(*redacted_values):
            names = [
                name for name, value in redacted_values.items() if current_values[name] == value
            ]
            queryset.update(**{name: original_values[name] for name in names})


def _clear_dangling_references(row: Model) -> None:
    for field in row._meta.concrete_fields:
        if isinstance(field, ForeignKey):
            targets = field.related_model._base_manager.filter(pk=getattr(row, field.attname))
            if not targets.exists():
                setattr(row, field.attname, None)
