"""Queries over the change log."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scoring.diff import Hunk, compute_hunks
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.word_rows import WordRow, get_word_ids, join_row_text


@dataclass(frozen=True)
class SegmentTransition:
    """One segment's rows before and after a change."""

    change: Change
    before: list[WordRow]
    after: list[WordRow]
    patch: Patch

    @property
    def hunks(self) -> list[Hunk]:
        """The text differences. Ids suffice, since a word gets a new id when its text changes."""
        return compute_hunks(get_word_ids(self.before), get_word_ids(self.after))


class SegmentHistory(NamedTuple):
    segment: Segment
    transitions: list[SegmentTransition]


class WordChange(NamedTuple):
    change: Change
    old_text: str
    new_text: str


def get_segment_transitions(segment: Segment, since: int = 0) -> list[SegmentTransition]:
    """Return the transitions of `segment` after revision `since`, oldest first."""
    if segment.revision <= since:
        return []
    patches = Patch.objects.filter(
        segment=segment.pk, change__revision__gt=since, change__revision__lte=segment.revision
    )
    transitions, after = [], segment.rows
    for patch in patches.select_related("change__author").order_by("-pk"):
        before = patch.get_previous_rows(after)
        transitions.append(SegmentTransition(patch.change, before, after, patch))
        after = before
    return transitions[::-1]


def load_group_histories(patch: Patch) -> list[SegmentHistory]:
    """Return the segments that were regrouped with `patch`, with their transitions from then on."""
    members = Patch.objects.filter(change=patch.change_id, group=patch.group_id).order_by("pk")
    return [
        SegmentHistory(
            member.segment, get_segment_transitions(member.segment, patch.change.revision - 1)
        )
        for member in members.select_related("segment")
    ]


def iter_word_history(segment: Segment, word_id: int) -> Iterator[WordChange]:
    """Yield each change that wrote or confirmed the word or those it replaced, newest first."""
    tracked_ids = {word_id}
    transitions = get_segment_transitions(segment)
    while transitions:
        transition = transitions.pop()
        if transition.patch.group_id:
            transitions = _get_source_transitions(transition.patch, tracked_ids)
            continue
        before, after = transition.before, transition.after
        hunks = [
            hunk
            for hunk in transition.hunks
            if any(after[index].id in tracked_ids for index in hunk.new)
        ]
        if hunks:
            old_rows = [before[index] for hunk in hunks for index in hunk.old]
            new_rows = [after[index] for hunk in hunks for index in hunk.new]
            if not before:
                # The change created the whole segment.
                new_rows = [row for row in new_rows if row.id in tracked_ids]
            tracked_ids.update(get_word_ids(old_rows))
        else:
            old_rows = [row for row in before if row.id in tracked_ids]
            new_rows = [row for row in after if row.id in tracked_ids]
            if not transition.change.author_id or _list_checks(old_rows) == _list_checks(new_rows):
                continue
        yield WordChange(transition.change, join_row_text(old_rows), join_row_text(new_rows))


def replay_change_log(recording: Recording) -> dict[int, Segment]:
    """Rebuild the segments from the patches alone. Return unsaved instances by segment id."""
    segments: dict[int, Segment] = {}
    for patch in Patch.objects.filter(change__recording=recording).order_by("pk").iterator():
        rows = segments[patch.segment_id].rows if patch.segment_id in segments else []
        rows[patch.at : patch.at + len(patch.old)] = patch.new
        segments[patch.segment_id] = Segment(
            rows=rows,
            start=patch.start,
            end=patch.end,
            speaker_id=patch.speaker_id,
            removed=patch.removed,
        )
    return segments


def is_consistent_with_log(recording: Recording) -> bool:
    """Return whether the stored segments equal the replayed log.

    Segments that were changed concurrently, after `recording.revision`, are skipped.
    """
    replayed_segments = replay_change_log(recording)
    stored_segments = list(recording.segments.all())
    return replayed_segments.keys() <= {segment.pk for segment in stored_segments} and all(
        segment.pk in replayed_segments
        and _get_state(segment) == _get_state(replayed_segments[segment.pk])
        for segment in stored_segments
        if segment.revision <= recording.revision
    )


def _get_source_transitions(patch: Patch, word_ids: set[int]) -> list[SegmentTransition]:
    """Return the transitions before a regrouping, of the segment that had one of `word_ids`."""
    for segment, transitions in load_group_histories(patch):
        if not word_ids.isdisjoint(get_word_ids(transitions[0].before)):
            return get_segment_transitions(segment)[: -len(transitions)]
    return []


def _list_checks(rows: list[WordRow]) -> list[tuple[str, str]]:
    return [(row.origin, row.check) for row in rows]


def _get_state(segment: Segment) -> tuple[object, ...]:
    return segment.rows, segment.start, segment.end, segment.speaker_id, segment.removed
