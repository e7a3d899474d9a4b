"""Load the complete logs of many segments in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import batched

from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.change_log import BATCH_SIZE
from transcribe.corrections.replay.steps import LogStep
from transcribe.corrections.selectors.vault import load_unredacted_patch_fields


@dataclass(frozen=True)
class SegmentLog:
    # Oldest first, including the text that restrictions have redacted.
    steps: list[LogStep]
    # Words whose text must not be written back to the transcript.
    redacted_ids: set[int]


def load_segment_logs(
    recording: Recording, segments: Sequence[Segment], reverted_ids: Set[int]
) -> dict[int, SegmentLog]:
    """Return logs by segment id. `reverted_ids` are the changes whose undo is in progress."""
    patches: defaultdict[int, list[Patch]] = defaultdict(list)
    for batch in batched(segments, BATCH_SIZE, strict=False):
        for patch in Patch.objects.filter(segment__in=batch).order_by("-pk"):
            patches[patch.segment_id].append(patch)
    change_ids = {patch.change_id for group in patches.values() for patch in group}
    changes = Change.objects.select_related("author", "edit", "reverted_by").in_bulk(change_ids)
    unredacted_fields = load_unredacted_patch_fields(recording)

    logs = {}
    for segment in segments:
        # Reconstruct each earlier version from the current rows, newest first.
        steps, redacted_ids, new_rows = [], set(), segment.rows
        for patch in patches[segment.pk]:
            for field_name, rows in unredacted_fields.get(patch.pk, {}).items():
                stored_rows = getattr(patch, field_name)
                redacted_ids |= {row.id for row in rows if row not in stored_rows}
                setattr(patch, field_name, rows)
            change, old_rows = changes[patch.change_id], patch.get_previous_rows(new_rows)
            edit = getattr(change, "edit", None)
            edit = edit if edit and segment.pk in edit.segment_ids else None
            is_reverted = change.pk in reverted_ids or hasattr(change, "reverted_by")
            steps.append(LogStep(change, old_rows, new_rows, patch, edit, is_reverted))
            new_rows = old_rows
        logs[segment.pk] = SegmentLog(steps[::-1], redacted_ids)
    return logs
