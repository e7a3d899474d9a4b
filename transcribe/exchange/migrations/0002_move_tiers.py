"""Turn each tier that was stored as one JSON document into annotations on segments."""

from dataclasses import asdict
from typing import Any

from django.db import migrations

from transcribe.tiers.anchoring import SegmentSpan, anchor_tiers
from transcribe.tiers.search_text import build_search_text


def move_tiers(apps: Any, schema_editor: Any) -> None:
    # Imported here because every command loads the migrations, and this module is slow to import.
    from timedtext.formats.native import deserialize_tier

    recordings = apps.get_model("corpus.Recording").objects.filter(kept_tiers__isnull=False)
    annotation_model = apps.get_model("tiers.Annotation")
    for recording in recordings.distinct():
        # A segment that is wholly restricted counts as removed, but returns with its annotations.
        rows = recording.segments.values_list("start", "end", "speaker__name", "pk", "removed")
        spans = {
            pk: SegmentSpan(start, end, name or "", pk)
            for start, end, name, pk, removed in rows
            if not removed or is_restricted(recording, start, end)
        }
        records = [deserialize_tier(row.content) for row in recording.kept_tiers.order_by("pk")]
        apps.get_model("tiers.TierSet").objects.create(recording=recording, version=1)
        for anchored in anchor_tiers(records, list(spans.values()), list(spans.values())):
            tier = recording.annotation_tiers.create(**anchored.fields)
            annotations = [
                annotation_model(
                    tier=tier,
                    original_segment_id=item.segment_id,
                    search_text=build_search_text(item.text),
                    is_restricted=any(
                        is_restricted(recording, span.start, span.end)
                        for span in (item, spans.get(item.segment_id, item))
                    ),
                    version=1,
                    **asdict(item),
                )
                for item in anchored.annotations
            ]
            annotation_model.objects.bulk_create(annotations, batch_size=500)


def is_restricted(recording: Any, start: float, end: float) -> bool:
    return any(start < last and first < end for first, last in recording.restricted)


class Migration(migrations.Migration):
    dependencies = [("exchange", "0001_initial"), ("tiers", "0001_initial")]

    operations = [migrations.RunPython(move_tiers, migrations.RunPython.noop)]
