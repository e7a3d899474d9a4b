"""Checked speech by author and by day."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import accumulate
from typing import Any, NamedTuple

from django.db.models import Max, OuterRef, QuerySet, Subquery, Sum
from django.utils import timezone

from transcribe.accounts.models import User
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corrections.selectors.changes import filter_undoable_changes
from transcribe.team.models import CheckedTime
from transcribe.team.selectors.summaries import compute_summaries, list_stale_recording_ids

# A request computes at most this many stale summaries itself. The scheduler stores them all.
MAX_COMPUTED_SUMMARY_COUNT = 5
RECENT_DAY_COUNT = 30
MAX_RECENT_RECORDING_COUNT = 10


class CheckedTotals(NamedTuple):
    # By the tuple of the grouping fields' values.
    seconds: dict[tuple[Any, ...], float]
    # The number of recordings that are counted from a stale summary, or not at all.
    pending_count: int


class ProgressPoint(NamedTuple):
    day: date
    # Cumulative, at the end of `day`.
    checked_seconds: float


class Progress(NamedTuple):
    # One for each day on which the total grew, in order.
    points: list[ProgressPoint]
    speech_seconds: float
    pending_count: int


@dataclass
class UserActivity:
    checked_seconds: float = 0
    # The part of `checked_seconds` from the last RECENT_DAY_COUNT days.
    recent_seconds: float = 0
    # The newest change that is not undone.
    last_change: Change | None = None


class TeamActivity(NamedTuple):
    by_user_id: dict[int, UserActivity]
    pending_count: int


class RecordingActivity(NamedTuple):
    recording: Recording
    last_changed: datetime
    checked_seconds: float


def sum_checked_seconds(recordings: QuerySet[Recording], *field_names: str) -> CheckedTotals:
    """Sum the checked speech of `recordings`, grouped by these attributes of `CheckedTime`.

    The first stale summaries are computed here, so the result does not lag behind an undo.
    """
    stale_ids = list_stale_recording_ids(recordings)
    computed_ids = stale_ids[:MAX_COMPUTED_SUMMARY_COUNT]
    stored_rows = CheckedTime.objects.filter(summary__in=recordings.values("pk"))
    stored_rows = stored_rows.exclude(summary__in=computed_ids)
    seconds = defaultdict[tuple[Any, ...], float](float)
    for *key, total in stored_rows.values_list(*field_names).annotate(Sum("seconds")):
        seconds[tuple(key)] = total
    for _summary, checked_times in compute_summaries(computed_ids):
        for row in checked_times:
            seconds[tuple(getattr(row, name) for name in field_names)] += row.seconds
    return CheckedTotals(dict(seconds), len(stale_ids) - len(computed_ids))


def compute_progress(recordings: QuerySet[Recording]) -> Progress:
    totals = sum_checked_seconds(recordings, "day")
    days = sorted(day for (day,) in totals.seconds)
    cumulative_seconds = accumulate(totals.seconds[day,] for day in days)
    speech_seconds = recordings.aggregate(total=Sum("speech_seconds", default=0))["total"]
    points = list(map(ProgressPoint, days, cumulative_seconds, strict=True))
    return Progress(points, speech_seconds, totals.pending_count)


def compute_team_activity(recordings: QuerySet[Recording], users: Sequence[User]) -> TeamActivity:
    """Return the work of each of `users` in `recordings`."""
    activities = {user.pk: UserActivity() for user in users}
    totals = sum_checked_seconds(recordings, "author_id", "day")
    cutoff_day = timezone.localdate() - timedelta(days=RECENT_DAY_COUNT)
    for (author_id, day), seconds in totals.seconds.items():
        if activity := activities.get(author_id):
            activity.checked_seconds += seconds
            activity.recent_seconds += seconds if day > cutoff_day else 0
    changes = filter_undoable_changes(Change.objects.filter(recording__in=recordings))
    last_change_id = Subquery(changes.filter(author=OuterRef("pk")).values("pk")[:1])
    last_change_ids = User.objects.filter(pk__in=activities).values(change_id=last_change_id)
    for change in Change.objects.filter(pk__in=last_change_ids).select_related("recording"):
        activities[change.author_id or 0].last_change = change
    return TeamActivity(activities, totals.pending_count)


def list_recent_work(recordings: QuerySet[Recording], user: User) -> list[RecordingActivity]:
    """Return the work of `user` in those of `recordings` that they changed last, newest first."""
    changes = filter_undoable_changes(user.changes.filter(recording__in=recordings))
    change_times = changes.values_list("recording").annotate(last_changed=Max("created"))
    times_by_id = dict(change_times.order_by("-last_changed")[:MAX_RECENT_RECORDING_COUNT])
    recent_recordings = Recording.objects.filter(pk__in=times_by_id)
    seconds = sum_checked_seconds(recent_recordings, "summary_id", "author_id").seconds
    recordings_by_id = recent_recordings.in_bulk()
    return [
        RecordingActivity(recordings_by_id[pk], time, seconds.get((pk, user.pk), 0))
        for pk, time in times_by_id.items()
    ]
