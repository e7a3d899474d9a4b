"""Attachment of a file's annotations to stored segments. It makes no queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from timedtext import records
from timedtext.spans import Span, compute_overlap_seconds
from timedtext.tiers.hierarchy import ASSOCIATION, INCLUDED_IN, SYMBOLIC_CONSTRAINTS, find_roots
from timedtext.tiers.roles import (
    BOUNDARY_TOLERANCE_SECONDS,
    MIN_MATCH_FRACTION,
    get_tier_label,
    infer_speaker,
    is_reference_tier,
)
from timedtext.tiers.span_index import SpanIndex, compute_overlap_ratio

# A tier with more annotations than this per annotated segment is not sentence-level.
MAX_EDITABLE_DENSITY = 2


class SegmentSpan(NamedTuple):
    start: float
    end: float
    speaker: str
    # None for a segment of the file.
    id: int | None = None


@dataclass(frozen=True, slots=True)
class AnchoredAnnotation:
    """The fields of `models.Annotation` that a file determines."""

    start: float
    end: float
    text: str
    segment_id: int | None
    start_fraction: float | None = None
    end_fraction: float | None = None


@dataclass(frozen=True, slots=True)
class AnchoredTier:
    record: records.Tier
    is_editable: bool
    annotations: list[AnchoredAnnotation]

    @property
    def fields(self) -> dict[str, str | bool]:
        """The fields of `models.AnnotationTier`."""
        names = ("name", "speaker", "constraint", "parent", "kind", "language", "points")
        values = {name: getattr(self.record, name) for name in names}
        return values | {"label": get_tier_label(self.record), "is_editable": self.is_editable}


def anchor_tiers(
    tiers: Sequence[records.Tier],
    file_spans: Sequence[SegmentSpan],
    stored_spans: Sequence[SegmentSpan],
) -> list[AnchoredTier]:
    """Find each annotation's segment in the file, and then the stored segment at its time."""
    file_index, stored_index = SpanIndex(file_spans), SpanIndex(stored_spans)
    speakers = {span.speaker for span in file_spans}
    tiers_by_name = {tier.name: tier for tier in tiers}
    anchored: dict[str, AnchoredTier] = {}
    # The tiers whose annotations move with their segments, and those that divide sentences.
    moving_names, subdivided_names = {""}, set()
    for name in find_roots({tier.name: tier.parent for tier in tiers}):
        tier = tiers_by_name[name]
        speaker = infer_speaker(tier) if infer_speaker(tier) in speakers else None
        sources = [_find_source(item, speaker, file_index) for item in tier.annotations]
        if (
            tier.parent in moving_names
            if tier.constraint in SYMBOLIC_CONSTRAINTS
            else _has_segment_boundaries(tier, sources)
        ):
            moving_names.add(name)
        if tier.parent in subdivided_names or tier.constraint not in ("", ASSOCIATION, INCLUDED_IN):
            subdivided_names.add(name)
        annotations = [
            _anchor_annotation(annotation, source, stored_index, name in moving_names)
            for annotation, source in zip(tier.annotations, sources, strict=True)
        ]
        is_editable = name not in subdivided_names and _is_sentence_level(tier, sources)
        if not is_editable and not is_reference_tier(tier):
            subdivided_names.add(name)
        anchored[name] = AnchoredTier(tier, is_editable, annotations)
    return [anchored[name] for name in tiers_by_name]


def _find_source(
    annotation: records.Annotation, tier_speaker: str | None, index: SpanIndex[SegmentSpan]
) -> SegmentSpan | None:
    """Return the file's segment that `annotation` overlaps most. It must be its speaker's."""
    speaker = tier_speaker if annotation.speaker is None else annotation.speaker
    spans = index.find_overlapping(annotation)
    return max(
        (span for span in spans if speaker is None or span.speaker == speaker),
        key=lambda span: compute_overlap_ratio(span, annotation),
        default=None,
    )


def _has_segment_boundaries(tier: records.Tier, sources: Sequence[SegmentSpan | None]) -> bool:
    matches = [
        max(abs(source.start - annotation.start), abs(source.end - annotation.end))
        < BOUNDARY_TOLERANCE_SECONDS
        for annotation, source in zip(tier.annotations, sources, strict=True)
        if source
    ]
    return sum(matches) > MIN_MATCH_FRACTION * len(matches)


def _is_sentence_level(tier: records.Tier, sources: Sequence[SegmentSpan | None]) -> bool:
    annotated = list(filter(None, sources))
    is_dense = len(annotated) > MAX_EDITABLE_DENSITY * len(set(annotated))
    return not (is_dense or tier.points or is_reference_tier(tier))


def _anchor_annotation(
    annotation: records.Annotation,
    source: SegmentSpan | None,
    stored_index: SpanIndex[SegmentSpan],
    moves_with_segment: bool,
) -> AnchoredAnnotation:
    fields = (annotation.start, annotation.end, annotation.text)
    if source is None:
        return AnchoredAnnotation(*fields, None)
    span: Span = source if moves_with_segment else annotation

    def rank_stored(stored: SegmentSpan) -> tuple[bool, float]:
        covered_seconds = compute_overlap_seconds(stored, span)
        is_major = covered_seconds >= min(span.end - span.start, stored.end - stored.start) / 2
        return is_major and stored.speaker == source.speaker, compute_overlap_ratio(stored, source)

    stored = max(stored_index.find_overlapping(span), key=rank_stored, default=None)
    if stored is None or not moves_with_segment or source.end <= source.start:
        return AnchoredAnnotation(*fields, stored.id if stored else None)
    start_fraction, end_fraction = (
        min(max((time - source.start) / (source.end - source.start), 0), 1)
        for time in (annotation.start, annotation.end)
    )
    return AnchoredAnnotation(*fields, stored.id, start_fraction, end_fraction)
