"""Comparison of a file's tiers with the stored ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from timedtext.records import Transcript
from timedtext.spans import Span
from timedtext.tiers.roles import get_tier_label
from transcribe.corpus.models.recording import Recording
from transcribe.tiers.anchoring import AnchoredAnnotation, AnchoredTier, SegmentSpan, anchor_tiers
from transcribe.tiers.models import Annotation


@dataclass(frozen=True)
class AnnotationGroup:
    """The annotations of one tier label on one segment, or outside every segment."""

    label: str
    stored: list[Annotation] = field(default_factory=list)
    # Each with the name of its tier.
    imported: list[tuple[str, AnchoredAnnotation]] = field(default_factory=list)

    @property
    def start(self) -> float:
        return self.imported[0][1].start if self.imported else self.stored[0].start

    @property
    def end(self) -> float:
        return self.imported[-1][1].end if self.imported else self.stored[-1].end

    @property
    def stored_texts(self) -> list[str]:
        return [annotation.text for annotation in self.stored if annotation.text]

    @property
    def imported_texts(self) -> list[str]:
        return [annotation.text for _, annotation in self.imported if annotation.text]

    @property
    def has_text_difference(self) -> bool:
        """A joined sentence is exported with its annotations joined, which is no difference."""
        return self.imported_texts not in (self.stored_texts, [" ".join(self.stored_texts)])


def anchor_transcript_tiers(recording: Recording, transcript: Transcript) -> list[AnchoredTier]:
    if not transcript.tiers:
        return []
    rows = recording.segments.filter(removed=False).values_list(
        "start", "end", "speaker__name", "pk"
    )
    stored_spans = [SegmentSpan(start, end, name or "", pk) for start, end, name, pk in rows]
    file_spans = [SegmentSpan(item.start, item.end, item.speaker) for item in transcript.segments]
    return anchor_tiers(transcript.tiers, file_spans or stored_spans, stored_spans)


def iter_annotation_groups(
    recording: Recording, transcript: Transcript, tiers: Sequence[AnchoredTier]
) -> Iterator[AnnotationGroup]:
    """Yield the groups that the file covers. `tiers` are those of `transcript`, anchored."""
    groups: dict[tuple[str, int | None], AnnotationGroup] = {}

    def get_group(label: str, segment_id: int | None) -> AnnotationGroup:
        return groups.setdefault((label, segment_id), AnnotationGroup(label))

    names_by_label = defaultdict(set)
    for tier in tiers:
        label = get_tier_label(tier.record)
        names_by_label[label].add(tier.record.name)
        for imported in tier.annotations:
            get_group(label, imported.segment_id).imported.append((tier.record.name, imported))
    if not tiers:
        return
    spans: list[Span] = [
        *transcript.segments,
        *(item for tier in tiers for item in tier.annotations),
    ]
    file_start = min((span.start for span in spans), default=0)
    file_end = max((span.end for span in spans), default=0)
    annotations = Annotation.objects.filter(tier__recording=recording, is_removed=False)
    for stored in annotations.select_related("tier").order_by("start", "pk"):
        label = stored.tier.label
        is_in_file = stored.tier.name in names_by_label[label] and (
            stored.end >= file_start and stored.start <= file_end
        )
        if is_in_file or (stored.segment_id and (label, stored.segment_id) in groups):
            get_group(label, stored.segment_id).stored.append(stored)
    for group in groups.values():
        group.imported.sort(key=lambda pair: pair[1].start)
        yield group
