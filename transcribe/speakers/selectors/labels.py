"""Determines from the change log who gave each segment its speaker, and who set its bounds."""

from enum import IntEnum

from django.db.models import Q

from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.time_spans import TimeSpan
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.vault import load_vault_words

# These changes state a speaker. Any other change only carries one over from another segment.
LABELING_KINDS = (Change.Kind.IMPORT, Change.Kind.OVERWRITE, Change.Kind.REASSIGNMENT)
STRUCTURAL_KINDS = (
    Change.Kind.SPLIT,
    Change.Kind.JOIN,
    Change.Kind.REASSIGNMENT,
    Change.Kind.RETIMING,
)


class LabelSource(IntEnum):
    """A source may replace its own labels, and those of a lower source."""

    DETECTION = 0
    RTTM = 1
    # A transcript or a person.
    MANUAL = 2


def get_replaceable_segments(
    recording: Recording, segments: list[Segment], source: LabelSource
) -> list[Segment]:
    """Return those of `segments` whose speaker `source` may set."""
    labels = _replay_labels(recording)
    return [
        segment
        for segment in segments
        # After an undo, a segment's speaker can differ from that of its last remaining patch.
        if labels.get(segment.pk) in {(segment.speaker_id, other) for other in range(source + 1)}
    ]


def get_unsplittable_ids(recording: Recording, segments: list[Segment]) -> set[int]:
    """Return the ids of those of `segments` that only a person may split.

    A person chose their bounds, they have restricted words, or they are empty and being typed.
    """
    structural_patches = Patch.objects.filter(
        change__recording=recording, change__kind__in=STRUCTURAL_KINDS, change__reverted_by=None
    )
    segment_ids = set(structural_patches.values_list("segment", flat=True))
    segment_ids.update(map(int, load_vault_words(recording)))
    typed_spans = _get_typed_spans(recording)
    return segment_ids | {
        segment.pk
        for segment in segments
        if not segment.rows
        and any(start < segment.end and segment.start < end for start, end in typed_spans)
    }


def _replay_labels(recording: Recording) -> dict[int, tuple[int | None, LabelSource]]:
    """Return each segment's speaker id and its source, ignoring undone changes."""
    patches = Patch.objects.filter(change__recording=recording, change__reverted_by=None)
    rows = patches.order_by("pk").values_list(
        "segment", "speaker", "change__kind", "change__turn_import"
    )
    labels: dict[int, tuple[int | None, LabelSource]] = {}
    # The source that first used each speaker in the recording.
    first_sources: dict[int | None, LabelSource] = {None: LabelSource.DETECTION}
    for segment_id, speaker_id, kind, turn_import_id in rows.iterator():
        if kind == Change.Kind.DIARIZATION:
            source = LabelSource.RTTM if turn_import_id else LabelSource.DETECTION
        elif kind == Change.Kind.SPEAKER:
            source = LabelSource.MANUAL
        elif segment_id in labels and labels[segment_id][0] == speaker_id:
            continue
        elif kind in LABELING_KINDS and speaker_id:
            source = LabelSource.MANUAL
        else:
            source = first_sources.get(speaker_id, LabelSource.MANUAL)
        first_sources.setdefault(speaker_id, source)
        labels[segment_id] = speaker_id, source
    return labels


def _get_typed_spans(recording: Recording) -> list[TimeSpan]:
    """Return the time spans of unsaved drafts, and of edits that may still be applied."""
    edits = recording.edits.filter(Q(change=None, dismissed=False) | Q(state=Edit.State.PENDING))
    draft_ranges = recording.drafts.exclude(editor_state="").values_list("time_ranges", flat=True)
    draft_spans = [(start, end) for ranges in draft_ranges for start, end in ranges]
    return [*edits.values_list("start", "end"), *draft_spans]
