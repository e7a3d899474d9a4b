"""Queries behind the lists of collections and recordings."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Count, F, FloatField, Q, QuerySet, Sum
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce, Lower, NullIf, Round
from django.utils.translation import gettext_lazy as _

from transcribe.accounts.models import User
from transcribe.core.regex import build_case_insensitive_pattern
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Bookmark, Recording
from transcribe.corpus.selectors.visibility import (
    get_all_visible_recordings,
    get_visible_recordings,
)

MAX_BOOKMARK_COUNT = 3
# A bookmark this close to the end means that the user has finished the recording.
END_MARGIN_SECONDS = 10


class ListOption(NamedTuple):
    label: Any
    # The argument of `filter` or `order_by`.
    expression: Any


# `progress` is the query alias of `Recording.checked_fraction`.
STATE_FILTERS = {
    "": ListOption(_("All"), Q()),
    "new": ListOption(_("Not started"), Q(progress__lte=0)),
    "started": ListOption(_("Partly checked"), Q(progress__gt=0, progress__lt=1)),
    "done": ListOption(_("Fully checked"), Q(progress__gte=1)),
    "locked": ListOption(_("Locked"), Q(locked=True)),
    **{status.value: ListOption(status.label, Q(status=status)) for status in Recording.Status},
}
ORDERINGS = {
    "": ListOption(_("Title"), Lower("title")),
    "newest": ListOption(_("Newest first"), F("created").desc()),
    "recorded": ListOption(_("By date of recording"), F("date").asc(nulls_last=True)),
    "shortest": ListOption(_("Shortest first"), F("duration").asc()),
    "unchecked": ListOption(_("Least checked first"), F("progress").asc()),
}


def annotate_collection_totals(
    collections: QuerySet[Collection], user: User | None
) -> QuerySet[Collection]:
    """Add `recording_count`, `duration` (seconds) and `checked_fraction`, and sort by name.

    They cover the recordings that `user` may see.
    """
    is_visible = Q(recordings__in=get_all_visible_recordings(user))
    manual_seconds, flagged_seconds, speech_seconds = (
        Sum(f"recordings__{name}_seconds", filter=is_visible)
        for name in ("manual", "flagged", "speech")
    )
    return collections.annotate(
        recording_count=Count("recordings", filter=is_visible),
        duration=Sum("recordings__duration", filter=is_visible),
        checked_fraction=_build_fraction(manual_seconds - flagged_seconds, speech_seconds),
    ).order_by(Lower("name"), "pk")


def get_unfinished_bookmarks(
    user: User | None, collections: Iterable[Collection]
) -> list[Bookmark]:
    """Return the user's most recent bookmarks in recordings that they have not finished."""
    if user is None:
        return []
    bookmarks = user.bookmarks.filter(
        recording__collection__in=collections,
        recording__in=get_all_visible_recordings(user),
        position__gt=0,
        position__lt=F("recording__duration") - END_MARGIN_SECONDS,
    )
    return list(
        bookmarks.select_related("recording__collection").order_by("-updated")[:MAX_BOOKMARK_COUNT]
    )


def get_tag_combinations(collection: Collection, user: User | None) -> list[list[str]]:
    """Return the distinct values of `Recording.tags` in the recordings that `user` may see."""
    recordings = get_visible_recordings(collection, user)
    return list(recordings.values_list("tags", flat=True).distinct())


def filter_recordings(
    collection: Collection,
    user: User | None,
    title: str = "",
    state: str = "",
    tag: str = "",
    order: str = "",
) -> QuerySet[Recording]:
    """Return the recordings visible to `user` that have `tag` and every word of `title`.

    `state` is a key of STATE_FILTERS, and `order` a key of ORDERINGS.
    """
    fraction = _build_fraction(F("manual_seconds") - F("flagged_seconds"), F("speech_seconds"))
    recordings = get_visible_recordings(collection, user, include_withdrawn=True)
    recordings = recordings.alias(progress=fraction).filter(STATE_FILTERS[state].expression)
    for word in title.split():
        recordings = recordings.filter(title__regex=build_case_insensitive_pattern(word))
    if tag:
        # SQLite has no `contains` lookup for JSON arrays.
        combinations = [tags for tags in get_tag_combinations(collection, user) if tag in tags]
        recordings = recordings.filter(tags__in=combinations)
    return recordings.order_by(ORDERINGS[order].expression, "pk")


def is_language_fixed(collection: Collection) -> bool:
    """Return whether stored phones or models depend on the collection's phone inventory."""
    if collection.pk is None:
        return False
    unfinished_jobs = collection.jobs.filter(finished=None)
    dependents = (collection.recordings, collection.entries, collection.aligners, unfinished_jobs)
    return any(queryset.exists() for queryset in (*dependents, collection.letter_tables))


def _build_fraction(numerator: Combinable, denominator: F | Sum) -> Coalesce:
    """Return the quotient, or 0. It is rounded, because edits and undos accumulate float error."""
    return Coalesce(Round(numerator / NullIf(denominator, 0.0), 6), 0.0, output_field=FloatField())
