"""The append-only change log, through which every write to a transcript goes."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction

from timedtext.records import Origin, Word
from transcribe.accounts.models import User
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.recordings import get_recording_for_update
from transcribe.corpus.services.sign_off import revoke_sign_off
from transcribe.corpus.signals import changes_created, segments_changed
from transcribe.corpus.word_rows import WordRow, compute_row_midpoint, is_flagged, pack_words

# The resolution of `Segment.place`.
SORT_KEYS_PER_SECOND = 100
BATCH_SIZE = 500
SEGMENT_STATE_FIELDS = ["start", "end", "speaker", "rows", "revision", "removed"]
RECORDING_TOTAL_FIELDS = [
    "revision",
    "last_word_id",
    "speech_seconds",
    "manual_seconds",
    "flagged_seconds",
]


class SegmentPart(NamedTuple):
    """One of the segments that result from `ChangeWriter.regroup_segments`."""

    words: Sequence[Word]
    span: tuple[float, float]
    speaker_id: int | None


class ChangeWriter:
    """Collects segment updates, and commits them as one `Change`.

    Load the segments inside `open_change_writer`, so that they cannot be stale.
    """

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        # Each updated segment with its previous rows.
        self._changed_segments: list[tuple[Segment, list[WordRow]]] = []
        # Each staged change, with its part of `_changed_segments`.
        self._staged: list[tuple[Change, list[tuple[Segment, list[WordRow]]]]] = []
        self._used_sort_keys: set[int] | None = None
        # The value of `Patch.group`, by the sort key of a regrouped segment.
        self._groups: dict[int, Segment] = {}
        self._moved_word_ids: set[int] = set()

    def add_segment(
        self,
        start: float,
        end: float,
        words: Iterable[Word],
        speaker_id: int | None,
        starts_paragraph: bool = False,
    ) -> Segment:
        """Return a new segment, which `commit` saves."""
        segment = Segment(
            recording=self.recording,
            place=self._allocate_sort_key(start),
            speaker_id=speaker_id,
            starts_paragraph=starts_paragraph,
            start=0,
            end=0,
            removed=True,
        )
        self.update_segment(segment, words, span=(start, end))
        return segment

    def regroup_segments(
        self, sources: Sequence[Segment], parts: Sequence[SegmentPart | None]
    ) -> None:
        """Redistribute the words of `sources` to `parts`.

        `parts` must have exactly the words of `sources`, whose history follows them. Each part
        replaces the source at its index, or else becomes a new segment. A source without a part
        is removed.
        """
        self._moved_word_ids.update(row.id for source in sources for row in source.rows)
        for index in range(max(len(sources), len(parts))):
            part = parts[index] if index < len(parts) else None
            if part is None:
                self.update_segment(segment := sources[index], (), removed=True)
            elif index < len(sources):
                segment = sources[index]
                segment.speaker_id = part.speaker_id
                self.update_segment(segment, part.words, part.span)
            else:
                segment = self.add_segment(part.span[0], part.span[1], part.words, part.speaker_id)
            self._groups[segment.place] = sources[0]

    def update_segment(
        self,
        segment: Segment,
        words: Iterable[Word],
        span: tuple[float, float] | None = None,
        removed: bool = False,
    ) -> None:
        """Replace the words of `segment`. Call it at most once per segment and change.

        Words without an id get one. The segment's times become `span` (default: its current
        times), extended to cover the words.
        """
        self._update_totals(segment, sign=-1)
        self._changed_segments.append((segment, segment.rows))
        existing_ids = {row.id for row in segment.rows}
        rows = pack_words(word if word.id else self._assign_word_id(word) for word in words)
        # No import, draft or undo may add a word to a restricted passage.
        segment.rows = [
            row
            for row in rows
            if row.id in existing_ids
            or row.id in self._moved_word_ids
            or not self._is_restricted(row)
        ]
        start, end = span or (segment.start, segment.end)
        segment.start = round(min([start, *(row.start for row in segment.rows)]), 3)
        segment.end = round(max([end, *(row.end for row in segment.rows)]), 3)
        segment.removed = removed or (bool(rows) and not segment.rows)
        self._update_totals(segment, sign=+1)

    def commit(
        self, kind: Change.Kind, author: User | None = None, reverts: Change | None = None
    ) -> Change:
        """Save the updated segments and their patches as the recording's next revision."""
        change = self.stage_change(kind, author, reverts)
        self.save_staged()
        return change

    def stage_change(
        self, kind: Change.Kind, author: User | None = None, reverts: Change | None = None
    ) -> Change:
        """Assign the updated segments to the next revision, whose change is not saved yet.

        A segment may be in only one of the changes that are saved together.
        """
        self.recording.revision += 1
        change = Change(
            recording=self.recording,
            revision=self.recording.revision,
            kind=kind,
            author=author,
            reverts=reverts,
        )
        for segment, _old_rows in self._changed_segments:
            segment.revision = change.revision
        self._staged.append((change, self._changed_segments))
        self._changed_segments = []
        return change

    def save_staged(self) -> None:
        """Save the staged changes, their segments and their patches, in bulk."""
        staged, self._staged = self._staged, []
        if not staged:
            return
        updated_fields = set(RECORDING_TOTAL_FIELDS)
        for change, _pairs in staged:
            updated_fields.update(revoke_sign_off(self.recording, change.kind, change.author))
        self.recording.save(update_fields=updated_fields)
        changes = Change.objects.bulk_create([change for change, _pairs in staged], BATCH_SIZE)
        changes_created.send(sender=Change, changes=changes)
        changed_segments = [pair for _change, pairs in staged for pair in pairs]
        segments = [segment for segment, _old_rows in changed_segments]
        Segment.objects.bulk_create(
            segments,
            BATCH_SIZE,
            update_conflicts=True,
            update_fields=SEGMENT_STATE_FIELDS,
            unique_fields=["id"],
        )
        patches = [_build_patch(change, *pair) for change, pairs in staged for pair in pairs]
        for patch in patches:
            patch.group = self._groups.pop(patch.segment.place, None)
        Patch.objects.bulk_create(patches, BATCH_SIZE)
        segments_changed.send(sender=Change, changed_segments=changed_segments)

    def _allocate_sort_key(self, start: float) -> int:
        """Return the first unused value of `Segment.place` at or after `start` seconds."""
        if self._used_sort_keys is None:
            self._used_sort_keys = set(self.recording.segments.values_list("place", flat=True))
        sort_key = int(max(start, 0) * SORT_KEYS_PER_SECOND)
        while sort_key in self._used_sort_keys:
            sort_key += 1
        self._used_sort_keys.add(sort_key)
        return sort_key

    def _assign_word_id(self, word: Word) -> Word:
        self.recording.last_word_id += 1
        return replace(word, id=self.recording.last_word_id)

    def _is_restricted(self, row: WordRow) -> bool:
        midpoint = compute_row_midpoint(row)
        return self.recording.is_restricted(midpoint, midpoint)

    def _update_totals(self, segment: Segment, sign: int) -> None:
        """Add the duration of `segment` to the recording's totals, or subtract it (`sign` -1)."""
        if segment.removed:
            return
        seconds = sign * (segment.end - segment.start)
        manual_rows = [row for row in segment.rows if row.origin != Origin.MACHINE]
        seconds_per_word = seconds / max(len(segment.rows), 1)
        self.recording.speech_seconds += seconds
        self.recording.manual_seconds += seconds_per_word * len(manual_rows)
        self.recording.flagged_seconds += seconds_per_word * sum(map(is_flagged, manual_rows))


@contextmanager
def open_change_writer(recording_id: int) -> Iterator[ChangeWriter]:
    """Start a transaction that locks the recording. Nothing is logged until `commit` is called."""
    with transaction.atomic():
        if not (recording := get_recording_for_update(recording_id)):
            raise Recording.DoesNotExist
        yield ChangeWriter(recording)


def _build_patch(change: Change, segment: Segment, old_rows: list[WordRow]) -> Patch:
    """Return a patch that omits the common prefix and suffix of the old and the new rows."""
    new_rows = segment.rows
    prefix_length = _count_common_prefix(old_rows, new_rows)
    suffix_length = _count_common_prefix(
        old_rows[prefix_length:][::-1], new_rows[prefix_length:][::-1]
    )
    return Patch(
        change=change,
        segment=segment,
        at=prefix_length,
        old=old_rows[prefix_length : len(old_rows) - suffix_length],
        new=new_rows[prefix_length : len(new_rows) - suffix_length],
        start=segment.start,
        end=segment.end,
        speaker_id=segment.speaker_id,
        removed=segment.removed,
    )


def _count_common_prefix(old_rows: Sequence[WordRow], new_rows: Sequence[WordRow]) -> int:
    for index, (old_row, new_row) in enumerate(zip(old_rows, new_rows, strict=False)):
        if old_row != new_row:
            return index
    return min(len(old_rows), len(new_rows))
