"""Replay the logs of several segments together, because splits and joins move words between them.

A regrouping is never skipped: its undo is another regrouping, which restores the earlier segments.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from transcribe.corpus.time_spans import assign_to_spans
from transcribe.corpus.word_rows import compute_row_midpoint
from transcribe.corrections.replay.segment_replay import (
    SegmentAttributes,
    SegmentReplay,
    TrackedWord,
)
from transcribe.corrections.replay.steps import LogStep


class GroupSnapshot(NamedTuple):
    """The replayed state around a regrouping, by the ids of the segments that existed."""

    old_attributes: dict[int, SegmentAttributes]
    new_attributes: dict[int, SegmentAttributes]
    old_segment_ids_by_word: dict[int, int]


def replay_logs(logs: Mapping[int, Sequence[LogStep]]) -> dict[int, SegmentReplay]:
    """Return replays by segment id. `logs` must cover whole lineages."""
    steps = sorted((step for log in logs.values() for step in log), key=lambda step: step.patch.pk)
    edit_steps = {step.edit.pk: step for step in steps if step.edit}
    replays = {
        pk: SegmentReplay(log[0].before if log else [], edit_steps) for pk, log in logs.items()
    }
    snapshots: dict[tuple[int | None, int], GroupSnapshot] = {}
    for (change, group_id), group in groupby(
        steps, lambda step: (step.change, step.patch.group_id)
    ):
        if group_id is None:
            for step in group:
                replays[step.patch.segment_id].apply_step(step)
        else:
            snapshot = snapshots.get((change.reverts_id, group_id))
            snapshots[change.pk, group_id] = _regroup(list(group), replays, snapshot)
    return replays


def _regroup(
    steps: Sequence[LogStep], replays: Mapping[int, SegmentReplay], restored: GroupSnapshot | None
) -> GroupSnapshot:
    """Apply one group's `steps`, which undo a regrouping if `restored` is its snapshot."""
    members = {step.patch.segment_id: replays[step.patch.segment_id] for step in steps}
    sources = {pk: replay for pk, replay in members.items() if replay.is_in_transcript}
    if restored:
        attributes = _restore_attributes(restored, members)
    else:
        attributes = _inherit_attributes(steps, list(sources.values()))
    words_by_segment = {pk: replay.take_words() for pk, replay in members.items()}
    snapshot = GroupSnapshot(
        {pk: replay.get_attributes() for pk, replay in sources.items()},
        attributes,
        {word.logged_row.id: pk for pk, words in words_by_segment.items() for word in words},
    )

    words = [word for words in words_by_segment.values() for word in words]
    target_ids = list(attributes)
    spans = [(target.start, target.end) for target in attributes.values()]
    owner_ids = _find_owner_ids(steps, words, restored)
    indexes = assign_to_spans(
        [compute_row_midpoint(word.logged_row) for word in words],
        [target_ids.index(pk) if pk in attributes else None for pk in owner_ids],
        spans,
    )
    new_words = defaultdict(list)
    for word, index in zip(words, indexes, strict=True):
        new_words[target_ids[index]].append(word)
    if not restored:
        _fit_inner_boundaries(attributes, new_words)
    superseded = set().union(*(replay.superseded for replay in members.values()))
    for step in steps:
        pk = step.patch.segment_id
        members[pk].reset_segment(step.patch, new_words[pk], attributes.get(pk))
    for reverted in superseded:
        (index,) = assign_to_spans([(reverted.start + reverted.end) / 2], [None], spans)
        members[target_ids[index]].superseded.add(reverted)
    return snapshot


def _find_owner_ids(
    steps: Sequence[LogStep], words: Sequence[TrackedWord], restored: GroupSnapshot | None
) -> list[int | None]:
    """Return the segment of each word, or None for a removed word that only its time locates."""
    logged = {row.id: step.patch.segment_id for step in steps for row in step.after}
    replaced = {
        replaced_id: logged[word.logged_row.id]
        for word in words
        if word.logged_row.id in logged
        for replaced_id in word.replaced_ids
    }
    # The inverse regrouping knows only the time of a word that an undo has restored since.
    owner_ids = replaced | logged | (restored.old_segment_ids_by_word if restored else {})
    return [owner_ids.get(word.logged_row.id) for word in words]


def _inherit_attributes(
    steps: Sequence[LogStep], sources: Sequence[SegmentReplay]
) -> dict[int, SegmentAttributes]:
    """Return the logged attributes, with each value taken from a source replaced by its replay."""
    patches = [(source.last_patch, source) for source in reversed(sources) if source.last_patch]
    starts = {patch.start: source.start for patch, source in patches}
    ends = {patch.end: source.end for patch, source in patches}
    speaker_ids = {patch.speaker_id: source.speaker_id for patch, source in patches}
    return {
        patch.segment_id: SegmentAttributes(
            starts.get(patch.start, patch.start),
            ends.get(patch.end, patch.end),
            speaker_ids.get(patch.speaker_id, patch.speaker_id),
            any(source.is_placeholder for source in sources),
        )
        for patch in (step.patch for step in steps)
        if not patch.removed
    }


def _fit_inner_boundaries(
    attributes: dict[int, SegmentAttributes], words: Mapping[int, Sequence[TrackedWord]]
) -> None:
    """Put the inner boundaries at the replayed words, which an undo may have moved."""
    for index, pk in enumerate(attributes):
        rows = [word.replayed_row for word in words[pk] if word.replayed_row]
        if rows and index > 0:
            attributes[pk] = attributes[pk]._replace(start=rows[0].start)
        if rows and index < len(attributes) - 1:
            attributes[pk] = attributes[pk]._replace(end=rows[-1].end)


def _restore_attributes(
    snapshot: GroupSnapshot, members: Mapping[int, SegmentReplay]
) -> dict[int, SegmentAttributes]:
    """Return the snapshot's old attributes, with any outer boundary that has moved since."""
    sources = [
        (members[pk], regrouped)
        for pk, regrouped in snapshot.new_attributes.items()
        if members[pk].get_rows() or members[pk].is_placeholder
    ]
    has_placeholder = any(source.is_placeholder for source, _regrouped in sources)
    attributes = {
        pk: old._replace(is_placeholder=old.is_placeholder and has_placeholder)
        for pk, old in snapshot.old_attributes.items()
    }
    for source, regrouped in sources[:1]:
        pk, first = next(iter(attributes.items()))
        if source.start != regrouped.start:
            attributes[pk] = first._replace(start=min(source.start, first.end))
    for source, regrouped in sources[-1:]:
        pk, last = next(reversed(attributes.items()))
        if source.end != regrouped.end:
            attributes[pk] = last._replace(end=max(source.end, last.start))
    return attributes
