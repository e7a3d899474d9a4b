"""Derive each recording's summary from its current words, so that it reflects every undo."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import NamedTuple

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from timedtext.records import Origin
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.word_rows import WordRow, is_flagged
from transcribe.corrections.models import Edit
from transcribe.team.models import CheckedTime, RecordingSummary

# The editor marks the same words: see `isUncertain` in frontend/src/editor/model/words.ts.
LOW_CONFIDENCE_THRESHOLD = 0.5

# A segment's start, end and words.
type SegmentValues = tuple[float, float, list[WordRow]]
# An author's id, which is None for imported text, and a day.
type Attribution = tuple[int | None, date]


class ComputedSummary(NamedTuple):
    """Unsaved rows."""

    summary: RecordingSummary
    checked_times: list[CheckedTime]


def list_stale_recording_ids(recordings: QuerySet[Recording]) -> list[int]:
    """Return those of `recordings` whose summary is stale, with those that have none last."""
    stale_recordings = recordings.alias(summary_revision=Coalesce("summary__revision", 0))
    stale_recordings = stale_recordings.filter(summary_revision__lt=F("revision"))
    ordering = F("summary__revision").asc(nulls_last=True), "pk"
    return list(stale_recordings.order_by(*ordering).values_list("pk", flat=True))


def compute_summaries(recording_ids: Iterable[int]) -> list[ComputedSummary]:
    """Compute the summaries in three queries, without saving them.

    The order of the queries makes a lock unnecessary: the words are at least as new as the
    revision, and the edit that a word refers to exists before the word does.
    """
    recording_ids = list(recording_ids)
    imports = Change.objects.filter(
        recording=OuterRef("pk"),
        kind__in=[Change.Kind.IMPORT, Change.Kind.OVERWRITE],
        reverted_by=None,
    )
    import_time = Coalesce(Subquery(imports.order_by("-revision").values("created")[:1]), "created")
    recordings = Recording.objects.filter(pk__in=recording_ids)
    recording_rows = list(recordings.values_list("pk", "revision", import_time))

    segments_by_recording = defaultdict[int, list[SegmentValues]](list)
    segments = Segment.objects.filter(recording__in=recording_ids, removed=False)
    for recording_id, start, end, rows in segments.values_list("recording", "start", "end", "rows"):
        segments_by_recording[recording_id].append((start, end, rows))

    edits = Edit.objects.filter(recording__in=recording_ids).values_list("pk", "author", "created")
    attributions = {pk: (author_id, timezone.localdate(time)) for pk, author_id, time in edits}
    return [
        _compute_summary(pk, revision, imported, segments_by_recording[pk], attributions)
        for pk, revision, imported in recording_rows
    ]


def _compute_summary(
    recording_id: int,
    revision: int,
    import_time: datetime,
    segments: Iterable[SegmentValues],
    attributions_by_edit_id: Mapping[int, Attribution],
) -> ComputedSummary:
    import_attribution = None, timezone.localdate(import_time)
    seconds_by_attribution = defaultdict[Attribution, float](float)
    uncertain_starts = []
    for start, end, rows in segments:
        for row in rows:
            if row.origin == Origin.MACHINE:
                if row.confidence is not None and row.confidence < LOW_CONFIDENCE_THRESHOLD:
                    uncertain_starts.append(row.start)
            elif not is_flagged(row):
                # As in the recording's totals, a segment's words have equal parts of its duration.
                attribution = attributions_by_edit_id.get(row.edit, import_attribution)
                seconds_by_attribution[attribution] += (end - start) / len(rows)
    summary = RecordingSummary(
        recording_id=recording_id,
        revision=revision,
        uncertain_word_count=len(uncertain_starts),
        first_uncertain_start=min(uncertain_starts, default=None),
    )
    checked_times = [
        CheckedTime(summary=summary, author_id=author_id, day=day, seconds=seconds)
        for (author_id, day), seconds in seconds_by_attribution.items()
    ]
    return ComputedSummary(summary, checked_times)
