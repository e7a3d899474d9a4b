"""Release 0.1.0 indexed only the first 2,048 entries of a segment. Mark those recordings stale."""

from typing import Any

from django.db import migrations

MAX_ENTRY_COUNT = 2048
# Columns of a stored word row.
OCCURRENCE, SPOKEN = 1, 7


def mark_long_segments_stale(apps: Any, schema_editor: Any) -> None:
    segments = apps.get_model("corpus", "Segment").objects.filter(removed=False)
    recording_ids = {
        recording_id
        for recording_id, rows in segments.values_list("recording", "rows").iterator(100)
        # An upper bound: every entry is a word or takes at least one character of a word.
        if sum(1 + len(row[OCCURRENCE]) + len(row[SPOKEN]) for row in rows) > MAX_ENTRY_COUNT
    }
    for recording_id in recording_ids:
        apps.get_model("search", "Indexed").objects.filter(recording=recording_id).update(
            revision=0
        )


class Migration(migrations.Migration):
    dependencies = [("corpus", "0001_initial"), ("search", "0001_initial")]

    operations = [migrations.RunPython(mark_long_segments_stale, migrations.RunPython.noop)]
