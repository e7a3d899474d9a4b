"""Queue pending edits for verification, which is idempotent, so duplicate messages are harmless."""

from django.db.models import QuerySet
from django.utils import timezone

from transcribe.core.celery import queue_task
from transcribe.corpus.models.collection import Collection
from transcribe.corrections.limits import STALL_TIMEOUT
from transcribe.corrections.models import Edit, Operation


def queue_verification(edit_id: int) -> None:
    queue_task("edits.validate", edit_id)


def queue_alignment(operation_id: int) -> None:
    queue_task("listening.for_operation", operation_id)


def requeue_edits(edits: QuerySet[Edit]) -> None:
    """Queue those `edits` that are pending, oldest first."""
    pending_edits = edits.filter(state=Edit.State.PENDING)
    if edit_ids := list(pending_edits.order_by("pk").values_list("pk", flat=True)):
        pending_edits.update(queued=timezone.now())
        for edit_id in edit_ids:
            queue_verification(edit_id)


def requeue_stalled_edits() -> None:
    """Queue the edits and operations that have been pending for longer than STALL_TIMEOUT."""
    now = timezone.now()
    requeue_edits(Edit.objects.filter(queued__lt=now - STALL_TIMEOUT))
    operations = Operation.objects.filter(state=Operation.State.PENDING)
    for operation_id in operations.filter(queued__lt=now - STALL_TIMEOUT).values_list(
        "pk", flat=True
    ):
        operations.filter(pk=operation_id).update(queued=now)
        queue_alignment(operation_id)


def requeue_pending_edits(collection: Collection) -> None:
    requeue_edits(Edit.objects.filter(recording__collection=collection))
