"""Which changes can be undone."""

from django.db.models import QuerySet

from transcribe.corpus.models.change import Change

UNDOABLE_KINDS = (
    Change.Kind.EDIT,
    Change.Kind.CONFIRMATION,
    Change.Kind.SPELLING,
    Change.Kind.SPEAKER,
    Change.Kind.REDRAFT,
    Change.Kind.OVERWRITE,
    Change.Kind.SPLIT,
    Change.Kind.JOIN,
    Change.Kind.REASSIGNMENT,
    Change.Kind.RETIMING,
)


def filter_undoable_changes(changes: QuerySet[Change]) -> QuerySet[Change]:
    """Return the `changes` of an undoable kind that are not yet undone, newest first."""
    return changes.filter(kind__in=UNDOABLE_KINDS, reverted_by=None).order_by("-pk")


def is_change_reverted(change: Change) -> bool:
    """Query the database, because `change.reverted_by` may be cached from before a lock."""
    return Change.objects.filter(reverts=change).exists()
