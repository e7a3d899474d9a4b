"""Summaries of logged changes and of edits, with their diffs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, F, Prefetch, QuerySet, prefetch_related_objects

from timedtext.records import Word
from timedtext.tokenizer import tokenize
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.word_rows import WordRow, pack_words
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.anchoring import get_edit_selection
from transcribe.corrections.selectors.changes import UNDOABLE_KINDS
from transcribe.corrections.selectors.selections import find_word_range
from transcribe.moderation.excerpts import Excerpt, build_excerpt

# Enough for an edit, which patches its own segment and can move the boundaries of nearby ones.
MAX_EXCERPT_COUNT = 5
# Other changes, such as imports and alignments, are listed without a diff.
KINDS_WITH_EXCERPTS = (*UNDOABLE_KINDS, Change.Kind.REVERT)


@dataclass(frozen=True)
class ChangeSummary:
    change: Change
    excerpts: list[Excerpt]
    # The changed segments beyond the first MAX_EXCERPT_COUNT.
    omitted_segment_count: int
    speaker_name: str


class SegmentVersions(NamedTuple):
    """All words of a segment before and after one patch."""

    old_rows: list[WordRow]
    new_rows: list[WordRow]


def order_for_history(changes: QuerySet[Change]) -> QuerySet[Change]:
    """Return `changes` newest first, with the related rows that a summary displays."""
    changes = changes.select_related("author", "recording", "edit", "reverted_by__author")
    return changes.order_by("-pk")


def summarize_changes(changes: Iterable[Change]) -> list[ChangeSummary]:
    """Summarize `changes` in three queries."""
    changes = list(changes)
    diffed_changes = [change for change in changes if change.kind in KINDS_WITH_EXCERPTS]
    first_patches = Patch.objects.select_related("speaker").order_by("pk")[:MAX_EXCERPT_COUNT]
    prefetch_related_objects(diffed_changes, Prefetch("patches", first_patches, "first_patches"))
    patches_by_change = {change.pk: getattr(change, "first_patches", []) for change in changes}
    all_patches = Patch.objects.filter(change__in=diffed_changes)
    patch_counts = dict(all_patches.values_list("change").annotate(Count("pk")))
    versions = _load_segment_versions(
        [patch for patches in patches_by_change.values() for patch in patches]
    )
    summaries = []
    for change in changes:
        patches = patches_by_change[change.pk]
        excerpts = [
            build_excerpt(*versions[patch.pk], patch.start, patch.end)
            for patch in list(filter(_has_visible_change, patches)) or patches
        ]
        omitted_count = patch_counts.get(change.pk, 0) - len(patches)
        speaker_name = str(patches[0].speaker or "") if patches else ""
        summaries.append(ChangeSummary(change, excerpts, omitted_count, speaker_name))
    return summaries


def build_edit_excerpts(edits: Sequence[Edit]) -> list[Excerpt]:
    """Return the logged diff of each applied edit, and the proposed diff of every other edit."""
    edits_by_change = {edit.change_id: edit for edit in edits if edit.change_id}
    patches = [
        patch
        for patch in Patch.objects.filter(change__in=list(edits_by_change)).order_by("start")
        if patch.segment_id in edits_by_change[patch.change_id].segment_ids
    ]
    versions, excerpts = _load_segment_versions(patches), []
    for edit in edits:
        if edit_patches := [patch for patch in patches if patch.change_id == edit.change_id]:
            old_rows = [row for patch in edit_patches for row in versions[patch.pk].old_rows]
            new_rows = [row for patch in edit_patches for row in versions[patch.pk].new_rows]
            start, end = min(edit_patches[0].start, edit.start), max(edit_patches[-1].end, edit.end)
            excerpts.append(build_excerpt(old_rows, new_rows, start, end))
        else:
            excerpts.append(_build_proposed_excerpt(edit))
    return excerpts


def _load_segment_versions(patches: Sequence[Patch]) -> dict[int, SegmentVersions]:
    """Return versions by patch id, reconstructed backward from the current rows in one query."""
    if not patches:
        return {}
    recent_patches = Patch.objects.filter(
        segment__in={patch.segment_id for patch in patches},
        pk__gte=min(patch.pk for patch in patches),
    ).annotate(current_rows=F("segment__rows"))
    versions = {}
    rows_by_segment: dict[int, list[WordRow]] = {}
    for patch in recent_patches.order_by("-pk"):
        new_rows = rows_by_segment.setdefault(patch.segment_id, patch.current_rows)
        old_rows = rows_by_segment[patch.segment_id] = patch.get_previous_rows(new_rows)
        versions[patch.pk] = SegmentVersions(old_rows, new_rows)
    return versions


def _has_visible_change(patch: Patch) -> bool:
    """Return False for a patch that changes only alignment data, such as times."""
    old_values = [(row.occurrence, row.origin, row.check) for row in patch.old]
    return old_values != [(row.occurrence, row.origin, row.check) for row in patch.new]


def _build_proposed_excerpt(edit: Edit) -> Excerpt:
    """Return the diff against the current segment or, failing that, against `edit.old_text`."""
    segment = edit.segment
    if segment and edit.is_imported:
        return build_excerpt(segment.rows, segment.rows, segment.start, segment.end)
    edit_rows = _build_rows(edit, edit.text)
    word_range = find_word_range(get_edit_selection(edit), segment.rows) if segment else None
    if segment is None or word_range is None:
        return build_excerpt(_build_rows(edit, edit.old_text), edit_rows, edit.start, edit.end)
    new_rows = [*segment.rows[: word_range.start], *edit_rows, *segment.rows[word_range.stop :]]
    return build_excerpt(segment.rows, new_rows, segment.start, segment.end)


def _build_rows(edit: Edit, text: str) -> list[WordRow]:
    return pack_words(Word(occurrence, edit.start, edit.end) for occurrence in tokenize(text))
