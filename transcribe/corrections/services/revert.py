"""Revert changes, word by word, by appending a new change to the log for each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from timedtext.records import Origin
from timedtext.tokenizer import to_wordform
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.lineage import LineageGraph
from transcribe.corpus.services.change_log import ChangeWriter, open_change_writer
from transcribe.corpus.word_rows import (
    REDACTED_TEXT,
    WordRow,
    compute_row_midpoint,
    get_word_ids,
    join_row_text,
)
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.changes import UNDOABLE_KINDS, is_change_reverted
from transcribe.corrections.services.learning import delete_choices
from transcribe.corrections.services.rebuild import SegmentState, rebuild_segments
from transcribe.corrections.services.structure_undo import (
    Regroupings,
    load_regroupings,
    restore_regrouped_segments,
)
from transcribe.dictionary.models import Choice

# Skipped words that are closer than this are reported as one passage.
MAX_PASSAGE_GAP_SECONDS = 0.5


@dataclass(frozen=True)
class SkippedPassage:
    """Words that an undo did not revert, because a later change replaced or confirmed them."""

    recording: Recording
    start: float
    end: float
    # The current text, which is empty if the words were deleted.
    text: str


@dataclass(frozen=True)
class RevertResult:
    skipped_passages: Sequence[SkippedPassage]
    # The undo affects restricted words, which stay hidden until the restriction is lifted.
    is_restricted: bool

    @property
    def skipped_count(self) -> int:
        return len(self.skipped_passages)


def revert_change(change: Change, user: User | None, *, allow_repeat: bool = False) -> RevertResult:
    """Undo `change`. With `allow_repeat`, complete an earlier undo that left words unreverted."""
    if change.kind not in UNDOABLE_KINDS:
        raise ServiceError("Only what people changed can be undone.")
    with open_change_writer(change.recording_id) as writer:
        is_repeat = is_change_reverted(change)
        if is_repeat and not allow_repeat:
            raise ServiceError("This has already been undone.")
        if regroupings := load_regroupings(change):
            return revert_regrouping(writer, change, regroupings, user)
        return revert_changes(writer, [change], user, is_logged=is_repeat)[0]


def revert_regrouping(
    writer: ChangeWriter, change: Change, regroupings: Regroupings, user: User | None
) -> RevertResult:
    """Undo `change` by the inverse of its `regroupings`, which the replay then reads."""
    for histories in regroupings:
        restore_regrouped_segments(writer, histories)
    writer.commit(Change.Kind.REVERT, user, reverts=change)
    return revert_changes(writer, [change], user, is_logged=True)[0]


def revert_changes(
    writer: ChangeWriter, changes: Sequence[Change], user: User | None, is_logged: bool = False
) -> list[RevertResult]:
    """Undo `changes`, which are newest first, in one replay and a fixed number of queries.

    With `is_logged`, the log already has their undos, so an entry is added only if words change.
    """
    recording, lineages = writer.recording, LineageGraph(writer.recording.pk)
    changes_by_id = {change.pk: change for change in changes}
    patches = list(Patch.objects.filter(change__in=changes_by_id).order_by("-pk"))
    segments = list(Segment.objects.in_bulk({patch.segment_id for patch in patches}).values())
    states = rebuild_segments(recording, segments, changes_by_id.keys(), lineages)

    delete_choices(Choice.objects.filter(edit__change__in=changes_by_id))
    edited_ids = lineages.find_connected_ids(
        patch.segment_id
        for patch in patches
        if changes_by_id[patch.change_id].kind == Change.Kind.EDIT
    )
    removed_rows = [
        row
        for state in states
        if state.segment.pk in edited_ids
        for row in _list_removed_typed_rows(state, state.segment.rows)
    ]
    _delete_word_choices(recording.pk, removed_rows)

    # A segment is written once: with the undo of the oldest change of its text, or else of its
    # oldest change. A neighbor that none of them patched goes with the last undo.
    change_ids = {
        patch.segment_id: patch.change_id for patch in sorted(patches, key=_is_text_change)
    }
    states_by_change_id = defaultdict(list)
    for state in states:
        midpoint = (state.start + state.end) / 2
        state.is_placeholder &= not recording.is_restricted(midpoint, midpoint)
        if state.is_changed:
            change_id = change_ids.get(state.segment.pk, changes[-1].pk)
            states_by_change_id[change_id].append(state)
    for change in changes:
        for state in states_by_change_id[change.pk]:
            state.write_segment(writer)
        if states_by_change_id[change.pk] or not is_logged:
            writer.stage_change(Change.Kind.REVERT, user, None if is_logged else change)
    writer.save_staged()
    Edit.objects.filter(change__in=changes_by_id).update(in_review=False)

    passages = _group_skipped_passages(recording, states, changes_by_id.keys())
    redacted_ids = _get_redacted_change_ids(patches) if recording.restricted else set()
    return [RevertResult(passages[pk], pk in redacted_ids) for pk in changes_by_id]


def delete_removed_word_choices(state: SegmentState, previous_rows: Sequence[WordRow]) -> None:
    """Delete the dictionary choices of typed words that `state` lacks, whichever edit made them."""
    _delete_word_choices(state.segment.recording_id, _list_removed_typed_rows(state, previous_rows))


def _list_removed_typed_rows(
    state: SegmentState, previous_rows: Sequence[WordRow]
) -> list[WordRow]:
    typed_rows = [row for row in previous_rows if row.origin == Origin.TYPED]
    retained_wordforms = (
        {to_wordform(row.occurrence) for row in state.rows} if typed_rows else set()
    )
    return [row for row in typed_rows if to_wordform(row.occurrence) not in retained_wordforms]


def _delete_word_choices(recording_id: int, rows: Iterable[WordRow]) -> None:
    """Delete each choice that has the wordform of one of `rows`, and overlaps it."""
    rows_by_wordform = defaultdict(list)
    for row in rows:
        rows_by_wordform[to_wordform(row.occurrence)].append(row)
    if not rows_by_wordform:
        return
    choices = Choice.objects.filter(
        edit__recording=recording_id, entry__wordform__in=rows_by_wordform
    )
    if choice_ids := [
        pk
        for pk, wordform, start, end in choices.values_list("pk", "entry__wordform", "start", "end")
        if any(start < row.end and end > row.start for row in rows_by_wordform[wordform])
    ]:
        delete_choices(Choice.objects.filter(pk__in=choice_ids))


def _is_text_change(patch: Patch) -> bool:
    return get_word_ids(patch.old) != get_word_ids(patch.new)


def _get_redacted_change_ids(patches: Iterable[Patch]) -> set[int]:
    return {
        patch.change_id
        for patch in patches
        if any(row.occurrence == REDACTED_TEXT for row in (*patch.old, *patch.new))
    }


def _group_skipped_passages(
    recording: Recording, states: Sequence[SegmentState], change_ids: Set[int]
) -> defaultdict[int, list[SkippedPassage]]:
    """Return the passages by change id, for `change_ids`."""
    passages = defaultdict(list)
    for state in states:
        spans_by_change_id: defaultdict[int, list[tuple[float, float]]] = defaultdict(list)
        skipped_words = [word for word in state.superseded if word.change.pk in change_ids]
        for change, start, end in sorted(skipped_words, key=lambda word: (word.start, word.end)):
            spans = spans_by_change_id[change.pk]
            if spans and start - spans[-1][1] < MAX_PASSAGE_GAP_SECONDS:
                spans[-1] = spans[-1][0], max(spans[-1][1], end)
            else:
                spans.append((start, end))
        for change_id, spans in spans_by_change_id.items():
            for start, end in spans:
                rows = [
                    row for row in state.segment.rows if start <= compute_row_midpoint(row) <= end
                ]
                passages[change_id].append(
                    SkippedPassage(recording, start, end, join_row_text(rows))
                )
    return passages
