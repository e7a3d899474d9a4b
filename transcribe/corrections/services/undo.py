"""Undo several changes in one action, and summarize the result."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from transcribe.accounts.models import User
from transcribe.core.template_filters import format_timestamp
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corrections.selectors.changes import filter_undoable_changes, is_change_reverted
from transcribe.corrections.services.revert import (
    RevertResult,
    SkippedPassage,
    revert_changes,
    revert_regrouping,
)
from transcribe.corrections.services.structure_undo import find_blocking_segment, load_regroupings
from transcribe.search.services.indexing import index_recording

MAX_LISTED_PASSAGE_COUNT = 10
MAX_PASSAGE_CHARACTER_COUNT = 60


@dataclass(frozen=True)
class UndoSummary:
    change_count: int
    skipped_passages: Sequence[SkippedPassage]
    # The number of changes that affect restricted words.
    restricted_count: int

    @property
    def skipped_count(self) -> int:
        return len(self.skipped_passages)

    def __str__(self) -> str:
        summary = ngettext("%d change was undone.", "%d changes were undone.", self.change_count)
        return " ".join([summary % self.change_count, *self.describe_caveats()])

    def describe_caveats(self) -> list[str]:
        """Return translated sentences about the skipped passages and the restricted words."""
        sentences = []
        if self.skipped_passages:
            message = ngettext(
                "%d place was left alone, because someone has worked on it since.",
                "%d places were left alone, because someone has worked on them since.",
                self.skipped_count,
            )
            labels = list(map(_format_passage, self.skipped_passages[:MAX_LISTED_PASSAGE_COUNT]))
            ending = "…" if self.skipped_count > len(labels) else "."
            sentences += [message % self.skipped_count, "; ".join(labels) + ending]
        if self.restricted_count:
            sentences.append(
                _("Restricted words are undone too, but stay hidden while the restriction lasts.")
            )
        return sentences


def _format_passage(passage: SkippedPassage) -> str:
    values = {
        "title": passage.recording.title,
        "time": format_timestamp(passage.start),
        "text": Truncator(passage.text).chars(MAX_PASSAGE_CHARACTER_COUNT),
    }
    if passage.text:
        return _("“%(text)s” (%(title)s, %(time)s)") % values
    return _("a gap (%(title)s, %(time)s)") % values


def summarize_reverts(
    results: Sequence[RevertResult], blocked_passages: Sequence[SkippedPassage] = ()
) -> UndoSummary:
    """Combine `results`, omitting nested passages and those in withdrawn recordings."""
    passages: list[SkippedPassage] = []
    unmerged = [passage for result in results for passage in result.skipped_passages]
    unmerged += blocked_passages
    for passage in sorted(unmerged, key=lambda item: (item.recording.pk, item.start, -item.end)):
        previous = passages[-1] if passages else None
        is_contained = (
            previous and previous.recording == passage.recording and passage.end <= previous.end
        )
        if not is_contained and not passage.recording.withdrawn:
            passages.append(passage)
    return UndoSummary(len(results), passages, sum(result.is_restricted for result in results))


def undo_changes(changes: QuerySet[Change], user: User | None) -> UndoSummary:
    """Undo `changes`, in one transaction per recording and one per split, join or reassignment."""
    undoable_changes = filter_undoable_changes(changes)
    is_regrouping = Exists(Patch.objects.filter(change=OuterRef("pk"), group__isnull=False))
    recording_ids = set(undoable_changes.values_list("recording", flat=True))
    results, blocked_passages = [], []
    # These go first, because a later retiming or change of speaker blocks a regrouping's undo.
    for recording_id in sorted(recording_ids):
        # Read under the recording's lock, so that a concurrent undo of the same change is seen.
        with open_change_writer(recording_id) as writer:
            if batch := list(undoable_changes.filter(~is_regrouping, recording=recording_id)):
                results += revert_changes(writer, batch, user)
    for change in list(undoable_changes.filter(is_regrouping)):
        with open_change_writer(change.recording_id) as writer:
            if is_change_reverted(change):
                continue
            regroupings = load_regroupings(change)
            if segment := find_blocking_segment(regroupings):
                blocked_passages.append(
                    SkippedPassage(writer.recording, segment.start, segment.end, str(segment))
                )
            else:
                results.append(revert_regrouping(writer, change, regroupings, user))
    for recording_id in recording_ids:
        index_recording(recording_id)
    return summarize_reverts(results, blocked_passages)
