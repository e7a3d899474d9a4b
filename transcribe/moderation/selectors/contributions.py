"""Queries for one user's changes and edits."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from transcribe.accounts.models import User
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.visibility import (
    get_all_visible_recordings,
    get_member_collections,
)
from transcribe.corpus.word_rows import REDACTED_TEXT
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.changes import UNDOABLE_KINDS, filter_undoable_changes
from transcribe.team.selectors.progress import sum_checked_seconds


@dataclass(frozen=True)
class ContributionTotals:
    collection_name: str
    collection_slug: str
    edit_count: int
    confirmation_count: int
    # The checked speech that the user typed or confirmed, as on the People page.
    duration_seconds: float


def get_visible_contributions(viewer: User | None, author: User) -> QuerySet[Change]:
    """Return the changes in the viewer's collections, and their own in any visible recording."""
    recordings = get_all_visible_recordings(viewer)
    if viewer != author:
        recordings = recordings.filter(collection__in=get_member_collections(viewer))
    return author.changes.filter(recording__in=recordings, kind__in=UNDOABLE_KINDS)


def compute_contribution_totals(changes: QuerySet[Change]) -> list[ContributionTotals]:
    """Return each collection's totals over the `changes` of one author that are not undone."""
    changes = filter_undoable_changes(changes)
    recordings = Recording.objects.filter(pk__in=changes.values("recording"))
    slugs_by_id = dict(recordings.values_list("pk", "collection__slug"))
    totals = sum_checked_seconds(recordings, "summary_id", "author_id")
    seconds_by_slug_and_author = defaultdict[tuple[str | None, int], float](float)
    for (recording_id, author_id), seconds in totals.seconds.items():
        seconds_by_slug_and_author[slugs_by_id.get(recording_id), author_id] += seconds
    rows = (
        changes.values_list("recording__collection__name", "recording__collection__slug", "author")
        .annotate(
            edit_count=Count("pk", filter=Q(kind=Change.Kind.EDIT)),
            confirmation_count=Count("pk", filter=Q(kind=Change.Kind.CONFIRMATION)),
        )
        .order_by("recording__collection__name")
    )
    return [
        ContributionTotals(
            name, slug, edit_count, confirmation_count, seconds_by_slug_and_author[slug, author_id]
        )
        for name, slug, author_id, edit_count, confirmation_count in rows
    ]


def get_undoable_changes(author: User, collection: Collection) -> QuerySet[Change]:
    """Include withdrawn recordings, whose text returns when the restriction is lifted."""
    return filter_undoable_changes(author.changes.filter(recording__collection=collection))


def get_visible_undoable_changes(author: User, collection: Collection) -> QuerySet[Change]:
    """Return the part of `get_undoable_changes` that a reviewer may see."""
    return get_undoable_changes(author, collection).filter(recording__withdrawn=False)


def get_unapplied_edits(author: User, collection: Collection) -> QuerySet[Edit]:
    """Return the pending and disputed edits that could still be applied."""
    # A restriction removes a dispute from the queue only until it is lifted.
    awaits_review = Q(in_review=True) | Q(text=REDACTED_TEXT) | Q(old_text=REDACTED_TEXT)
    is_open = Q(state=Edit.State.PENDING) | (Q(state=Edit.State.DISPUTED) & awaits_review)
    return author.edits.filter(is_open, recording__collection=collection)
