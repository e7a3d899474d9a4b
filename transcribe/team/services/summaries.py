"""Store the recordings' summaries."""

import time

from django.db import transaction
from django.db.models import QuerySet

from transcribe.accounts.models import User
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.recordings import get_recording_for_update
from transcribe.team.models import CheckedTime, RecordingSummary
from transcribe.team.selectors.summaries import compute_summaries, list_stale_recording_ids

DEFAULT_TIMEOUT_SECONDS = 0.2


def update_stale_summaries(
    timeout: float = DEFAULT_TIMEOUT_SECONDS, recordings: QuerySet[Recording] | None = None
) -> bool:
    """Update the stale summaries of `recordings`, by default all, for about `timeout` seconds.

    Return whether none is left.
    """
    deadline = time.monotonic() + timeout
    stale_ids = list_stale_recording_ids(
        Recording.objects.all() if recordings is None else recordings
    )
    for index, recording_id in enumerate(stale_ids):
        if index and time.monotonic() >= deadline:
            return False
        # Computed outside the transaction, which would delay edits.
        for summary, checked_times in compute_summaries([recording_id]):
            _save_summary(summary, checked_times)
    return True


@transaction.atomic
def _save_summary(summary: RecordingSummary, checked_times: list[CheckedTime]) -> None:
    """Save nothing if the recording has been deleted, or an author merged, since they were read."""
    author_ids = {row.author_id for row in checked_times if row.author_id}
    if not get_recording_for_update(summary.recording_id):
        return
    if User.objects.filter(pk__in=author_ids).count() == len(author_ids):
        summary.save()
        summary.checked_times.all().delete()
        CheckedTime.objects.bulk_create(checked_times)
