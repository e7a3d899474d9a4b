"""Record the infrastructure errors that keep an edit pending."""

from contextlib import suppress

from django.db import OperationalError

from transcribe.core.disk import is_disk_full_error
from transcribe.corrections.models import Edit, EditDelay
from transcribe.model_registry.inference.encoders import EncoderUnavailableError


def record_delay(edit: Edit, error: Exception) -> None:
    if is_disk_full_error(error):
        cause = EditDelay.Cause.DISK
    elif isinstance(error, OperationalError):
        return
    elif isinstance(error, EncoderUnavailableError):
        cause = EditDelay.Cause.MODEL
    else:
        cause = EditDelay.Cause.STORAGE
    # On a full disk this write fails too, and `describe_delay` checks the disk itself.
    with suppress(OperationalError):
        fields = {"cause": cause, "error_message": str(error).partition("\n")[0]}
        EditDelay.objects.update_or_create(edit=edit, defaults=fields)


def delete_resolved_delays() -> None:
    resolved_delays = EditDelay.objects.exclude(edit__state=Edit.State.PENDING)
    # A DELETE takes SQLite's write lock even when it matches no row.
    if resolved_delays.exists():
        resolved_delays.delete()
