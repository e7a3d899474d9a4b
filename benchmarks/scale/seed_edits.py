"""Bulk-inserts the rows that editing would create. That is much faster than submitting edits."""

import uuid

from django.db import connection

from timedtext.records import Check, Origin
from transcribe.accounts.models import User
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.word_rows import WordRow, get_phone_symbols
from transcribe.corrections.models import Edit
from transcribe.dictionary.models import Choice, Entry

# With these, 1,100 recordings have 8 million words, 1,000 hours and 130,000 edits.
WORDS_PER_RECORDING = 7273
EDITS_PER_RECORDING = 119
EDITS_PER_FLAGGED_EDIT = 20


def seed_edits(recording: Recording, author: User, entry_ids: dict[str, int]) -> None:
    """Confirm the first segments of `recording`, each with its first word retyped.

    `entry_ids` caches the id of each dictionary entry by wordform, across calls.
    """
    segments = list(recording.segments.order_by("start")[:EDITS_PER_RECORDING])
    changes = Change.objects.bulk_create(
        Change(recording=recording, author=author, revision=revision, kind="edit")
        for revision in range(2, len(segments) + 2)
    )
    _create_missing_entries(recording, segments, entry_ids)
    edits, patches = [], []
    choice_rows: list[tuple[int, int, float, float]] = []
    for segment, change in zip(segments, changes, strict=True):
        old_rows, is_flagged = segment.rows, change.pk % EDITS_PER_FLAGGED_EDIT == 0
        segment.rows = _build_edited_rows(old_rows, change, is_flagged)
        segment.revision = change.revision
        edits.append(_build_edit(segment, old_rows, change, is_flagged))
        patches.append(_build_patch(segment, old_rows, change))
        choice_rows += (
            (entry_ids[row.occurrence], change.pk, row.start, row.end) for row in old_rows
        )
    Edit.objects.bulk_create(edits)
    Patch.objects.bulk_create(patches)
    Segment.objects.bulk_create(
        segments, update_conflicts=True, update_fields=["rows", "revision"], unique_fields=["id"]
    )
    with connection.cursor() as cursor:
        table = f'{Choice._meta.db_table} (entry_id, edit_id, start, "end")'
        cursor.executemany(f"INSERT INTO {table} VALUES (%s, %s, %s, %s)", choice_rows)
    recording.revision, recording.last_word_id = len(segments) + 1, 2 * WORDS_PER_RECORDING
    recording.speech_seconds, recording.manual_seconds = recording.duration, segments[-1].end
    recording.filename = f"{recording.pk}.m4a"
    recording.save()


def _build_edited_rows(old_rows: list[WordRow], change: Change, is_flagged: bool) -> list[WordRow]:
    first_row, *other_rows = (
        row._replace(origin=Origin.CONFIRMED, check=Check.ACCEPTED, edit=change.pk)
        for row in old_rows
    )
    retyped_row = first_row._replace(
        id=WORDS_PER_RECORDING + change.revision,
        occurrence=f"„{first_row.occurrence}",
        origin=Origin.TYPED,
        check=Check.FLAGGED if is_flagged else Check.ACCEPTED,
    )
    return [retyped_row, *other_rows]


def _build_edit(
    segment: Segment, old_rows: list[WordRow], change: Change, is_flagged: bool
) -> Edit:
    return Edit(
        pk=change.pk,
        key=uuid.uuid4(),
        recording=change.recording,
        author=change.author,
        segment=segment,
        change=change,
        base_revision=1,
        start=segment.start,
        end=segment.end,
        word_ids=[row.id for row in old_rows],
        old_text=" ".join(row.occurrence for row in old_rows),
        text=" ".join(row.occurrence for row in segment.rows),
        in_review=is_flagged,
        state=Edit.State.FLAGGED if is_flagged else Edit.State.ACCEPTED,
    )


def _build_patch(segment: Segment, old_rows: list[WordRow], change: Change) -> Patch:
    return Patch(
        change=change,
        segment=segment,
        speaker_id=segment.speaker_id,
        start=segment.start,
        end=segment.end,
        at=0,
        old=old_rows,
        new=segment.rows,
        removed=False,
    )


def _create_missing_entries(
    recording: Recording, segments: list[Segment], entry_ids: dict[str, int]
) -> None:
    """Add the words of `segments` to the dictionary. A seeded wordform has one pronunciation."""
    rows_by_wordform = {row.occurrence: row for segment in segments for row in segment.rows}
    entries = Entry.objects.bulk_create(
        Entry(
            collection=recording.collection,
            wordform=wordform,
            phones=" ".join(get_phone_symbols(row)),
            source="heard",
            state="shared",
        )
        for wordform, row in rows_by_wordform.items()
        if wordform not in entry_ids
    )
    entry_ids.update((entry.wordform, entry.pk) for entry in entries)
