"""Why a pending edit is not being verified, for its author and for `doslova doctor`."""

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from transcribe.core.celery import EDITS_QUEUE, EMISSIONS_QUEUE
from transcribe.core.disk import is_disk_full
from transcribe.core.process_roles import get_running_roles
from transcribe.corrections.limits import STALL_TIMEOUT
from transcribe.corrections.models import Edit, EditDelay


def describe_delay(edit: Edit) -> str:
    """Return the translated cause of a pending edit's delay, or "" if no fault is known."""
    if delay := EditDelay.objects.filter(edit=edit.pk).first():
        return delay.get_cause_display()
    if timezone.now() - edit.created < STALL_TIMEOUT:
        return ""
    if is_disk_full():
        return str(EditDelay.Cause.DISK.label)
    # On one machine, the workers run whenever the web server does.
    if settings.IS_CLUSTER and not {EDITS_QUEUE, EMISSIONS_QUEUE} <= set(get_running_roles()):
        return _("The part of the server that checks them is not running. Tell the site's admin.")
    return ""


def get_current_delays() -> QuerySet[EditDelay]:
    return EditDelay.objects.filter(edit__state=Edit.State.PENDING)
