"""Redact the dictionary entries that would reveal the words of a restricted passage."""

from itertools import batched

from django.db.models import OuterRef, QuerySet, Subquery

from audio.redaction import TimeSpans
from timedtext.tokenizer import to_wordform
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.change_log import BATCH_SIZE
from transcribe.corpus.word_rows import WordRow, compute_row_midpoint
from transcribe.corrections.models import Vault
from transcribe.corrections.selectors.vault import load_vault_words
from transcribe.corrections.services.vault import move_rows_to_vault, redact_fields
from transcribe.dictionary.models import Choice, Entry
from transcribe.restrictions.spans import build_overlap_filter
from transcribe.search.services.wordforms import find_segments_with_wordform

MAX_SEARCHED_SEGMENT_COUNT = 100


def find_private_wordforms(recording: Recording, spans: TimeSpans) -> set[str]:
    """Return the wordforms in `spans`, except those whose entry unrestricted text uses.

    It searches the index, so it must run outside the transaction that changes the transcript.
    """
    if not spans:
        return set()
    segments = recording.segments.filter(build_overlap_filter(spans))
    row_lists = [*segments.values_list("rows", flat=True), *load_vault_words(recording).values()]
    rows = (row for rows in row_lists for row in rows if _is_within_spans(row, spans))
    wordforms = {to_wordform(row.occurrence) for row in rows}
    entries = _list_entries_unused_elsewhere(recording, _get_choices(recording, spans), wordforms)
    candidates = {entry.wordform for entry in entries if entry.edit_id is None}
    return wordforms - {
        wordform
        for wordform in candidates
        if _has_unrestricted_occurrence(recording, spans, wordform)
    }


def redact_dictionary_entries(
    recording: Recording, vault: Vault, private_wordforms: set[str]
) -> None:
    """Move to `vault` the choices in restricted passages, and the entries that have no others."""
    choices = _get_choices(recording, recording.restricted)
    other_choices = Choice.objects.exclude(pk__in=choices).filter(entry=OuterRef("pk"))
    entries = recording.collection.entries.annotate(
        other_edit_id=Subquery(other_choices.order_by("pk").values("edit")[:1])
    )
    # An entry that a reviewer added, replaced or retired may have no edit and no choices.
    restricted_entries = set(_list_entries_unused_elsewhere(recording, choices, private_wordforms))
    for entry in entries.filter(pk__in=choices.values("entry"), edit__isnull=False):
        if entry.other_edit_id is None:
            restricted_entries.add(entry)
        elif choices.filter(edit=entry.edit_id).exists():
            # The dictionary page links an entry to the time of its edit.
            redact_fields(vault, entry, edit_id=entry.other_edit_id)
    move_rows_to_vault(vault, [*restricted_entries, *choices])


def _get_choices(recording: Recording, spans: TimeSpans) -> QuerySet[Choice]:
    return Choice.objects.filter(build_overlap_filter(spans), edit__recording=recording)


def _list_entries_unused_elsewhere(
    recording: Recording, choices: QuerySet[Choice], wordforms: set[str]
) -> list[Entry]:
    """Return the entries for `wordforms` that no edit chose outside `choices`."""
    used_entry_ids = Choice.objects.exclude(pk__in=choices).values("entry")
    # An imported dictionary reveals nothing about any recording.
    entries = recording.collection.entries.exclude(source=Entry.Source.IMPORTED)
    return [
        entry
        for batch in batched(wordforms, BATCH_SIZE, strict=False)
        for entry in entries.filter(wordform__in=batch).exclude(pk__in=used_entry_ids)
    ]


def _is_within_spans(row: WordRow, spans: TimeSpans) -> bool:
    return any(start < compute_row_midpoint(row) < end for start, end in spans)


def _has_unrestricted_occurrence(recording: Recording, spans: TimeSpans, wordform: str) -> bool:
    """Return whether the collection has `wordform` outside `spans`, or False if search fails."""
    try:
        segment_ids = find_segments_with_wordform(
            recording.collection, wordform, MAX_SEARCHED_SEGMENT_COUNT
        )
    except ServiceError:
        return False
    return any(
        to_wordform(row.occurrence) == wordform
        and not (segment.recording_id == recording.pk and _is_within_spans(row, spans))
        for segment in Segment.objects.filter(pk__in=segment_ids)
        for row in segment.rows
    )
