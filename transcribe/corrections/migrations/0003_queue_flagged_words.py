"""Derive the review queue and `Recording.flagged_seconds` from the stored words."""

import uuid
from typing import Any

from django.db import migrations
from django.db.models import Q

# Columns of a word row.
START, END, ORIGIN, CHECK, EDIT = 2, 3, 4, 5, 8


def queue_flagged_words(apps: Any, schema_editor: Any) -> None:
    edits = apps.get_model("corrections", "Edit").objects
    recordings = apps.get_model("corpus", "Recording").objects
    has_manual_work = Q(manual_seconds__gt=0) | Q(pk__in=edits.values("recording"))
    for recording in recordings.filter(has_manual_work).only("pk"):
        flagged_seconds = 0.0
        flagged_edit_ids: set[int] = set()
        for segment in recording.segments.filter(removed=False):
            rows = [row for row in segment.rows if row[CHECK] in ("flagged", "failed")]
            manual_count = sum(row[ORIGIN] != "machine" for row in rows)
            duration = segment.end - segment.start
            flagged_seconds += duration * manual_count / max(len(segment.rows), 1)
            flagged_edit_ids.update(row[EDIT] for row in rows)
            if imported_rows := [row for row in rows if not row[EDIT]]:
                edits.create(
                    key=uuid.uuid4(),
                    recording=recording,
                    segment=segment,
                    base_revision=segment.revision,
                    start=imported_rows[0][START],
                    end=imported_rows[-1][END],
                    state="flagged",
                    in_review=True,
                    is_imported=True,
                )
        recordings.filter(pk=recording.pk).update(flagged_seconds=flagged_seconds)
        # An author's confirmation of their own flagged word was queued as a second item.
        is_duplicate = Q(problem__kind="own") | Q(change__kind="confirmation")
        edits.filter(is_duplicate, recording=recording, in_review=True).update(in_review=False)
        unqueued = edits.filter(pk__in=flagged_edit_ids, recording=recording, in_review=False)
        unqueued.update(in_review=True, reviewer=None)


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0002_flagged_seconds"),
        ("corrections", "0002_imported_review_items"),
    ]

    operations = [migrations.RunPython(queue_flagged_words, migrations.RunPython.noop)]
