"""Keeping annotations with their sentences through splits, joins, restrictions and undos."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Q

from timedtext.spans import Span, compute_overlap_seconds
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.word_rows import WordRow
from transcribe.tiers.models import Annotation
from transcribe.tiers.services.writer import AnnotationWriter, is_annotation_restricted

# Each segment of the changes that were saved together, in their order, with its previous rows.
ChangedSegments = Sequence[tuple[Segment, list[WordRow]]]


def move_annotations(changed_segments: ChangedSegments) -> None:
    """Reattach annotations after a change that removed, restored or added a segment."""
    if all(previous_rows and not segment.removed for segment, previous_rows in changed_segments):
        return
    revision, recording_id = changed_segments[0][0].revision, changed_segments[0][0].recording_id
    is_affected = (
        Q(segment__revision__gte=revision)
        | Q(original_segment__revision__gte=revision)
        | Q(segment=None, original_segment__isnull=False)
    )
    annotations = Annotation.objects.filter(is_affected, tier__recording=recording_id)
    moved_annotations, regrouping = [], _Regrouping(changed_segments)
    for annotation in annotations.select_related("segment", "original_segment"):
        if (segment := regrouping.find_segment(annotation)) != annotation.segment:
            annotation.segment = segment
            moved_annotations.append(annotation)
    if moved_annotations:
        _save_annotations(Recording.objects.get(pk=recording_id), moved_annotations)


class _Regrouping:
    """Where one change has put the words of each segment."""

    def __init__(self, changed_segments: ChangedSegments) -> None:
        self._previous_rows = {segment.pk: rows for segment, rows in changed_segments}
        self._segments_by_word = {
            row.id: segment for segment, _ in changed_segments for row in segment.rows
        }
        self._successors: dict[int, Segment | None] = {}

    def find_segment(self, annotation: Annotation) -> Segment | None:
        current, original = annotation.segment, annotation.original_segment
        if original and not original.removed and self._previous_rows.get(original.pk) == []:
            return original
        if current is None:
            return original and self._find_successor(original)
        word_counts = Counter(
            self._segments_by_word[row.id]
            for row in self._previous_rows.get(current.pk, ())
            if row.id in self._segments_by_word
        )
        if not word_counts:
            return self._find_successor(current)
        parts = [segment for segment, _ in word_counts.most_common()]
        if annotation.start_fraction is None:
            return _select_most_overlapping(parts, annotation)
        if original and original.removed:
            return _select_most_overlapping(parts, original)
        # A split leaves it with the first part. Words given to another speaker do not take it.
        is_split = current in parts and len({part.speaker_id for part in parts}) == 1
        return current if is_split else parts[0]

    def _find_successor(self, segment: Segment) -> Segment | None:
        if not segment.removed:
            return segment
        if segment.pk not in self._successors:
            self._successors[segment.pk] = find_successor(segment)
        return self._successors[segment.pk]


def find_successor(removed_segment: Segment) -> Segment | None:
    """Return the current segment that has replaced `removed_segment`, if there is one."""
    start, end = removed_segment.start, removed_segment.end
    overlapping = Segment.objects.filter(
        recording=removed_segment.recording_id, removed=False, start__lt=end, end__gt=start
    )
    candidates = [
        segment
        for segment in overlapping
        # Another speaker's segment is a replacement only if the same change wrote it.
        if segment.speaker_id == removed_segment.speaker_id
        or segment.revision == removed_segment.revision
        if compute_overlap_seconds(segment, removed_segment)
        > min(end - start, segment.end - segment.start) / 2
    ]
    return _select_most_overlapping(candidates, removed_segment) if candidates else None


def _select_most_overlapping(segments: Sequence[Segment], span: Span) -> Segment:
    return max(segments, key=lambda segment: compute_overlap_seconds(segment, span))


def update_restricted_annotations(recording: Recording) -> None:
    """Hide the annotations of restricted passages, and show those of lifted ones."""
    annotations = Annotation.objects.filter(tier__recording=recording)
    changed_annotations = [
        annotation
        for annotation in annotations.select_related("segment", "original_segment")
        if annotation.is_restricted != is_annotation_restricted(recording, annotation)
    ]
    if changed_annotations:
        _save_annotations(recording, changed_annotations)


def _save_annotations(recording: Recording, annotations: Sequence[Annotation]) -> None:
    writer = AnnotationWriter(recording)
    for annotation in annotations:
        writer.add(annotation)
    writer.commit()
