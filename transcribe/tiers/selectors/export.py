"""Reading a recording's tiers as records, at the current times of their segments."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from timedtext import records
from transcribe.corpus.models.recording import Recording
from transcribe.tiers.models import Annotation, TierSet
from transcribe.tiers.selectors.annotations import get_readable_annotations

# Start and end seconds, by the ids of a segment and of an original segment that it includes.
Parts = dict[tuple[int | None, int | None], tuple[float, float]]


def get_elan_template(recording: Recording) -> str:
    templates = TierSet.objects.filter(recording=recording).values_list("elan_template", flat=True)
    return templates.first() or ""


def build_tier_records(
    recording: Recording, segments: Mapping[int, records.Segment]
) -> tuple[records.Tier, ...]:
    """Return the recording's tiers. `segments` are its current ones by id, with speakers' names."""
    tiers = list(recording.annotation_tiers.all())
    if not tiers:
        return ()
    annotations = list(get_readable_annotations().filter(tier__in=recording.annotation_tiers.all()))
    segments_by_id: dict[int | None, records.Segment] = dict(segments.items())
    parts = _divide_joined_segments(recording, annotations, segments_by_id)
    records_by_tier = defaultdict(list)
    for annotation in sorted(annotations, key=lambda annotation: annotation.pk):
        segment = segments_by_id.get(annotation.segment_id)
        speaker = segment.speaker if segment else None
        record = records.Annotation(*_get_times(annotation, parts), annotation.text, speaker)
        records_by_tier[annotation.tier_id].append(record)
    return tuple(
        records.Tier(
            tier.name,
            tuple(sorted(records_by_tier[tier.pk], key=lambda record: record.start)),
            tier.speaker,
            tier.constraint,
            tier.parent,
            tier.kind,
            tier.language,
            tier.points,
        )
        for tier in tiers
    )


def _divide_joined_segments(
    recording: Recording,
    annotations: Sequence[Annotation],
    segments: Mapping[int | None, records.Segment],
) -> Parts:
    """Give each annotated segment that was joined into another its part of that one's time."""
    original_ids: defaultdict[int | None, set[int | None]] = defaultdict(set)
    for annotation in annotations:
        if annotation.segment_id in segments and annotation.start_fraction is not None:
            original_ids[annotation.segment_id].add(annotation.original_segment_id)
    start_by_id = dict(recording.segments.values_list("pk", "start"))
    parts: Parts = {}
    for segment_id, ids in original_ids.items():
        segment = segments[segment_id]
        originals = sorted((start_by_id.get(pk or 0, 0.0), pk) for pk in ids)
        times = [segment.start, *(start for start, _ in originals[1:]), segment.end]
        if any(start >= end for start, end in pairwise(times)):
            step = (segment.end - segment.start) / len(ids)
            times = [segment.start + index * step for index in range(len(times))]
        for (_, original_id), span in zip(originals, pairwise(times), strict=True):
            parts[segment_id, original_id] = span
    return parts


def _get_times(annotation: Annotation, parts: Parts) -> tuple[float, float]:
    part = parts.get((annotation.segment_id, annotation.original_segment_id))
    if part is None or annotation.start_fraction is None or annotation.end_fraction is None:
        return annotation.start, annotation.end
    start, end = part
    return (
        round(start + annotation.start_fraction * (end - start), 3),
        round(start + annotation.end_fraction * (end - start), 3),
    )
