"""Undo a split, a join or a reassignment, by restoring the segments that it regrouped."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from timedtext.spans import get_midpoint
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.history import SegmentHistory, load_group_histories
from transcribe.corpus.services.change_log import ChangeWriter, SegmentPart
from transcribe.corpus.time_spans import assign_to_spans

type Regroupings = list[list[SegmentHistory]]


def load_regroupings(change: Change) -> Regroupings:
    """Return the histories, from `change` on, of each group of segments that it regrouped."""
    patches = {patch.group_id: patch for patch in change.patches.filter(group__isnull=False)}
    return [load_group_histories(patch) for patch in patches.values()]


def find_blocking_segment(regroupings: Regroupings) -> Segment | None:
    """Return a regrouped segment whose later structure, times or speaker an undo would discard."""
    for histories in regroupings:
        for segment, transitions in histories:
            for previous, transition in pairwise(transitions):
                later, patch = transition.change, transition.patch
                if later.kind in (Change.Kind.REVERT, Change.Kind.RESTRICTION):
                    continue
                if (
                    patch.group_id
                    or later.kind == Change.Kind.RETIMING
                    or patch.speaker_id != previous.patch.speaker_id
                ) and not hasattr(later, "reverted_by"):
                    return segment
    return None


def restore_regrouped_segments(writer: ChangeWriter, histories: Sequence[SegmentHistory]) -> None:
    """Return the group's current words to the segments that it had before the regrouping."""
    segments = [history.segment for history in histories]
    old_patches = dict(_iter_old_patches(histories))
    old_ids = list(old_patches)
    indexes_by_word = {
        row.id: old_ids.index(segment.pk)
        for segment, transitions in histories
        for row in transitions[0].before
    }
    words = [word for segment in segments for word in segment.words]
    indexes = assign_to_spans(
        [get_midpoint(word) for word in words],
        [indexes_by_word.get(word.id) for word in words],
        [(patch.start, patch.end) for patch in old_patches.values()],
    )
    spans = [[patch.start, patch.end] for patch in old_patches.values()]
    if current_segments := [segment for segment in segments if not segment.removed]:
        spans[0][0], spans[-1][1] = current_segments[0].start, current_segments[-1].end
    parts: dict[int, SegmentPart] = {}
    for part_index, (pk, patch) in enumerate(old_patches.items()):
        part_words = [
            word for word, index in zip(words, indexes, strict=True) if index == part_index
        ]
        if part_words:
            start, end = spans[part_index]
            parts[pk] = SegmentPart(part_words, (start, end), patch.speaker_id)
    writer.regroup_segments(segments, [parts.get(segment.pk) for segment in segments])


def _iter_old_patches(histories: Sequence[SegmentHistory]) -> Iterator[tuple[int, Patch]]:
    """Yield the id and the last earlier patch of each segment that existed before the change."""
    for segment, transitions in histories:
        patch = segment.patches.filter(pk__lt=transitions[0].patch.pk).order_by("pk").last()
        if patch and not patch.removed:
            yield segment.pk, patch
