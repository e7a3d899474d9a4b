"""Compute a segment's words by replaying its log without the reverted changes.

The result depends only on which changes are reverted, not on the order of the reverts, and
restriction entries are skipped. Undoing a change and lifting a restriction both write this
result to the transcript.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from timedtext.records import Check, Origin
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.word_rows import (
    WordRow,
    compute_row_midpoint,
    get_word_ids,
    is_flagged,
)
from transcribe.corrections.replay.steps import LogStep
from transcribe.corrections.replay.word_pairs import DRAFT_KINDS, WordPair, is_covered, pair_words

ALIGNMENT_COLUMNS = ("start", "end", "confidence", "spoken", "timed", "phones")


class RevertedWord(NamedTuple):
    """The time span of a word that a reverted change wrote, removed or confirmed."""

    change: Change
    start: float
    end: float


class SegmentAttributes(NamedTuple):
    start: float
    end: float
    speaker_id: int | None
    is_placeholder: bool


class TrackedWord(NamedTuple):
    """A word's entries in the fields of `SegmentReplay`, which move with it to another segment."""

    logged_row: WordRow
    replayed_row: WordRow | None
    created_revision: int
    removal: RevertedWord | None
    dependencies: set[RevertedWord]
    replaced_ids: set[int]
    id_before_spelling_change: int | None


class SegmentReplay:
    """The state of one segment after the applied steps. "Logged" rows are those in the steps."""

    def __init__(self, initial_rows: Sequence[WordRow], edit_steps: Mapping[int, LogStep]) -> None:
        """`edit_steps` has a step of each edit in the segment's lineage, by edit id."""
        self.last_patch: Patch | None = None
        self.start = self.end = 0.0
        self.speaker_id: int | None = None
        # The segment marks untranscribed speech, so it exists even with no words.
        self.is_placeholder = False
        # By word id: the revision that created it.
        self.created_revisions: dict[int, int] = {}
        # By id of a replayed word that the logged text lacks: its reverted removal.
        self.removed_by: dict[int, RevertedWord] = {}
        # Word changes that stay in effect, because a later change relies on them.
        self.superseded: set[RevertedWord] = set()

        self._rows = {row.id: row for row in initial_rows}
        # Every word that the segment ever had, in text order.
        self._ordered_rows = list(initial_rows)
        # By logged word id: the reverted changes that created it or set its state.
        self._dependencies: defaultdict[int, set[RevertedWord]] = defaultdict(set)
        # By logged word id: the replayed words that it replaced in a reverted change.
        self._replaced_ids: defaultdict[int, set[int]] = defaultdict(set)
        # By logged word id: its id before a reverted spelling change.
        self._ids_before_spelling_change: dict[int, int] = {}
        self._edit_steps = edit_steps

    @property
    def is_in_transcript(self) -> bool:
        """Whether the segment exists after the last step, according to the log."""
        return bool(self.last_patch and not self.last_patch.removed)

    def apply_step(self, step: LogStep) -> None:
        self._insert_new_words(step)
        if step.change.kind == Change.Kind.REVERT:
            for row in step.after:
                self.removed_by.pop(row.id, None)
        elif step.is_reverted:
            self._skip_step(step)
        elif step.change.kind != Change.Kind.RESTRICTION:
            self._apply_words(step)
            self._apply_attributes(step, self.last_patch)
        patch = step.patch
        if self.last_patch is None:
            self.start, self.end, self.speaker_id = patch.start, patch.end, patch.speaker_id
        self.last_patch = patch

    def get_rows(self) -> list[WordRow]:
        return [self._rows[row.id] for row in self._ordered_rows if row.id in self._rows]

    def get_attributes(self) -> SegmentAttributes:
        return SegmentAttributes(self.start, self.end, self.speaker_id, self.is_placeholder)

    def take_words(self) -> list[TrackedWord]:
        """Remove and return every word that the segment ever had, in text order."""
        rows, self._ordered_rows = self._ordered_rows, []
        return [
            TrackedWord(
                row,
                self._rows.pop(row.id, None),
                self.created_revisions.pop(row.id, 0),
                self.removed_by.pop(row.id, None),
                self._dependencies.pop(row.id, set()),
                self._replaced_ids.pop(row.id, set()),
                self._ids_before_spelling_change.pop(row.id, None),
            )
            for row in rows
        ]

    def reset_segment(
        self, patch: Patch, words: Sequence[TrackedWord], attributes: SegmentAttributes | None
    ) -> None:
        """Set the state after a regrouping. `attributes` is None if it removed the segment."""
        self.last_patch, self.superseded, self.is_placeholder = patch, set(), False
        if attributes:
            self.start, self.end, self.speaker_id, self.is_placeholder = attributes
        for word in words:
            word_id = word.logged_row.id
            self._ordered_rows.append(word.logged_row)
            self.created_revisions[word_id] = word.created_revision
            self._dependencies[word_id] = word.dependencies
            self._replaced_ids[word_id] = word.replaced_ids
            if word.replayed_row:
                self._rows[word_id] = word.replayed_row
            if word.removal:
                self.removed_by[word_id] = word.removal
            if word.id_before_spelling_change:
                self._ids_before_spelling_change[word_id] = word.id_before_spelling_change

    def _get_replayed_id(self, logged_id: int) -> int:
        return self._ids_before_spelling_change.get(logged_id, logged_id)

    def _insert_new_words(self, step: LogStep) -> None:
        """Order each new word by its neighbors, and among removed words by time."""
        ordered_ids = get_word_ids(self._ordered_rows)
        known_ids, after_ids = set(ordered_ids), set(get_word_ids(step.after))
        index = 0
        for row in step.after:
            if row.id in known_ids:
                index = ordered_ids.index(row.id) + 1
                self._ordered_rows[index - 1] = row
                continue
            while (
                index < len(ordered_ids)
                and ordered_ids[index] not in after_ids
                and compute_row_midpoint(self._ordered_rows[index]) <= compute_row_midpoint(row)
            ):
                index += 1
            ordered_ids.insert(index, row.id)
            self._ordered_rows.insert(index, row)
            self.created_revisions[row.id] = step.change.revision
            index += 1

    def _skip_step(self, step: LogStep) -> None:
        """Leave the replayed words unchanged, and record how the logged ones differ."""
        for hunk in step.hunks:
            for row in step.before[hunk.old.start : hunk.old.stop]:
                self.removed_by[row.id] = _build_reverted_word(step, row)
            for row in step.after[hunk.new.start : hunk.new.stop]:
                self._dependencies[row.id].add(_build_reverted_word(step, row))
        for pair in pair_words(step):
            old_id, new_id = pair.old.id, pair.new.id
            if old_id != new_id:
                self._replaced_ids[new_id] |= {old_id, *self._replaced_ids[old_id]}
                if pair.is_same_word:
                    self._dependencies[new_id] |= self._dependencies[old_id]
                if step.change.kind == Change.Kind.SPELLING:
                    self._ids_before_spelling_change[new_id] = self._get_replayed_id(old_id)
            elif _get_review_state(pair.old) != _get_review_state(pair.new):
                self._dependencies[new_id].add(_build_reverted_word(step, pair.new))

    def _apply_words(self, step: LogStep) -> None:
        same_word_pairs = [pair for pair in pair_words(step) if pair.is_same_word]
        old_ids = {pair.old.id for pair in same_word_pairs}
        new_ids = {pair.new.id for pair in same_word_pairs}
        for row in step.before:
            if row.id not in old_ids:
                self._remove_word(row.id)
        written_rows = [row for row in step.after if row.id not in new_ids]
        for pair in same_word_pairs:
            if self._is_endorsement(step, pair):
                self._remove_word(pair.old.id)
                written_rows.append(self._reassign_edit(step, pair.new))
            else:
                self._rebase_word(step, pair)

        is_draft = step.change.kind in DRAFT_KINDS
        logged_ids = set(get_word_ids(step.before))
        for word_id, removal in list(self.removed_by.items()):
            if word_id in self._rows and word_id not in logged_ids:
                is_redrafted = is_draft and removal.change.kind == Change.Kind.REDRAFT
                if is_redrafted or is_covered(self._rows[word_id], written_rows):
                    del self._rows[word_id]
                    self.superseded.add(removal)
        self._rows.update({row.id: row for row in written_rows})

    def _remove_word(self, word_id: int) -> None:
        """Remove a logged word and the replayed words that it replaced."""
        self.superseded |= self._dependencies.pop(word_id, set())
        self._ids_before_spelling_change.pop(word_id, None)
        self._rows.pop(word_id, None)
        for replaced_id in self._replaced_ids.pop(word_id, set()):
            if replaced_id in self.removed_by:
                self._rows.pop(replaced_id, None)

    def _is_endorsement(self, step: LogStep, pair: WordPair) -> bool:
        """Return whether `step` asserts the word independently of the reverted changes to it."""
        row, edit, author = pair.new, step.edit, step.change.author
        if step.change.kind in DRAFT_KINDS:
            return row.origin == Origin.MACHINE and not row.edit
        if edit is None or not _is_in_edit_text(step, pair):
            return False
        if any(word.change.author == author for word in self._dependencies[pair.old.id]):
            return False
        if self._is_own_flagged_word(step, pair):
            return False
        is_second_user = author is not None and not author.is_guest and not is_flagged(row)
        return bool(row.edit == edit.pk or is_second_user)

    def _is_own_flagged_word(self, step: LogStep, pair: WordPair) -> bool:
        """Return whether the replayed word is flagged, and `step` has the same author as the word.

        Such a step must not clear the flag after a second user's confirmation has been reverted.
        """
        row = self._rows.get(self._get_replayed_id(pair.old.id))
        if row is None or not is_flagged(row) or row.edit not in self._edit_steps:
            return False
        author_id = self._edit_steps[row.edit].change.author_id
        return author_id == step.change.author_id and not (step.edit and step.edit.overturned)

    def _reassign_edit(self, step: LogStep, row: WordRow) -> WordRow:
        edit_step = self._edit_steps.get(row.edit)
        if step.edit and edit_step and edit_step.is_reverted:
            return row._replace(edit=step.edit.pk)
        return row

    def _rebase_word(self, step: LogStep, pair: WordPair) -> None:
        """Apply to the replayed word, if there is one, the columns that `step` changed."""
        old, new = pair.old, pair.new
        replayed_id = self._get_replayed_id(old.id)
        if old.id != new.id:
            self._dependencies[new.id] |= self._dependencies[old.id]
            self._replaced_ids[new.id] |= self._replaced_ids[old.id]
        if replayed_id not in self._rows:
            return
        row = self._rows[replayed_id]
        if any(getattr(old, column) != getattr(new, column) for column in ALIGNMENT_COLUMNS):
            row = row._replace(**{column: getattr(new, column) for column in ALIGNMENT_COLUMNS})
        is_assigned = step.edit is not None and new.edit == step.edit.pk
        is_current = row.edit == old.edit and (
            row.check == old.check
            or (step.change.kind == Change.Kind.ALIGNMENT and old.check != new.check)
        )
        if is_current or (is_assigned and not self._is_own_flagged_word(step, pair)):
            row = row._replace(check=new.check, edit=new.edit)
            if old.origin != new.origin or (is_assigned and _is_in_edit_text(step, pair)):
                row = row._replace(origin=new.origin)
            if row.origin == Origin.MACHINE != new.origin and not is_flagged(row):
                row = row._replace(check=Check.UNCHECKED.value)
        if old.id != new.id:
            if replayed_id != old.id:
                dependencies = self._dependencies[old.id]
                self.superseded |= {
                    word for word in dependencies if word.change.kind == Change.Kind.SPELLING
                }
            del self._rows[replayed_id]
            row = row._replace(id=new.id, occurrence=new.occurrence)
        self._rows[row.id] = row

    def _apply_attributes(self, step: LogStep, previous: Patch | None) -> None:
        """Apply the changes that `step` made to the segment's span, speaker and removal."""
        patch = step.patch
        if previous is None or patch.start != previous.start:
            self.start = patch.start
        if previous is None or patch.end != previous.end:
            self.end = patch.end
        if step.change.kind == Change.Kind.SPEAKER or (
            previous and patch.speaker_id != previous.speaker_id
        ):
            self.speaker_id = patch.speaker_id
        if previous is None:
            self.is_placeholder = not step.after and not patch.removed
        elif patch.removed and not previous.removed:
            self.is_placeholder = False


def _get_review_state(row: WordRow) -> tuple[str, str, int]:
    return row.origin, row.check, row.edit


def _build_reverted_word(step: LogStep, row: WordRow) -> RevertedWord:
    return RevertedWord(step.change, row.start, row.end)


def _is_in_edit_text(step: LogStep, pair: WordPair) -> bool:
    """Return False for a word that the edit only retimed, or flagged for an adjacent deletion."""
    edit, row = step.edit, pair.new
    if edit is None or not edit.text.strip():
        return False
    return row.id != pair.old.id or row.id in edit.word_ids or row.edit == edit.pk
