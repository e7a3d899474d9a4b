"""Aggregates the hit counts of a search by recording and by speaker."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from django.db.models import QuerySet

from transcribe.corpus.models import Collection, Speaker
from transcribe.search.backends.base import RecordingSpeaker
from transcribe.search.selectors.scope import SearchScope


@dataclass(frozen=True)
class HitCount:
    """The number of hits of one recording or one speaker."""

    # None for the segments that have no speaker.
    id: int | None
    name: str
    hit_count: int
    # Set for a speaker that is an unnamed label, and therefore local to this recording.
    recording_id: int | None = None


def get_hit_collections(hit_counts: Counter[RecordingSpeaker]) -> QuerySet[Collection]:
    recording_ids = {key.recording_id for key in hit_counts}
    return Collection.objects.filter(recordings__in=recording_ids).distinct()


def get_recording_counts(
    hit_counts: Counter[RecordingSpeaker], scope: SearchScope
) -> list[HitCount]:
    totals = sum_hit_counts(hit_counts, "recording_id")
    recordings = scope.get_recordings().values_list("pk", "title")
    return _sort_descending(
        [HitCount(pk, title, totals[pk]) for pk, title in recordings if pk in totals]
    )


def get_speaker_counts(hit_counts: Counter[RecordingSpeaker], scope: SearchScope) -> list[HitCount]:
    totals = sum_hit_counts(hit_counts, "speaker_id")
    speakers = Speaker.objects.filter(collection__in=scope.collections)
    counts = [
        HitCount(pk, name, totals.pop(pk), recording_id)
        for pk, name, recording_id in speakers.values_list("pk", "name", "recording")
        if pk in totals
    ]
    if totals:
        counts.append(HitCount(None, "", totals.total()))
    return _sort_descending(counts)


def build_count_table(
    hit_counts: Counter[RecordingSpeaker], scope: SearchScope
) -> list[tuple[object, ...]]:
    """Return a header row, and a row for each speaker in each recording."""
    titles = {count.id: count.name for count in get_recording_counts(hit_counts, scope)}
    speaker_names = {count.id: count.name for count in get_speaker_counts(hit_counts, scope)}
    rows = (
        (recording_id, titles.get(recording_id), speaker_names.get(speaker_id), hit_count)
        for (recording_id, speaker_id), hit_count in sorted(hit_counts.items())
    )
    return [("recording", "title", "speaker", "hits"), *rows]


def sum_hit_counts(
    hit_counts: Counter[RecordingSpeaker], group_field: Literal["recording_id", "speaker_id"]
) -> Counter[int]:
    totals: Counter[int] = Counter()
    for group, hit_count in hit_counts.items():
        totals[getattr(group, group_field)] += hit_count
    return totals


def _sort_descending(counts: list[HitCount]) -> list[HitCount]:
    return sorted(counts, key=lambda count: (-count.hit_count, count.name, count.id or 0))
