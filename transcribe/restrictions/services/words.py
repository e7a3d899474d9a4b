"""Select the words of a restricted passage, and move them between transcript and vault."""

from collections.abc import Sequence

from audio.redaction import TimeSpans
from timedtext.records import Check
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import ChangeWriter
from transcribe.corpus.word_rows import WordRow, compute_row_midpoint, get_word_ids
from transcribe.corrections.fields import VaultWords
from transcribe.corrections.selectors.vault import load_vault_words
from transcribe.corrections.services.rebuild import (
    SegmentState,
    build_stored_state,
    rebuild_segments,
)
from transcribe.corrections.services.revert import delete_removed_word_choices
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import enqueue_job
from transcribe.restrictions.spans import MAX_TIMING_ERROR_SECONDS, build_overlap_filter


def expand_span(recording: Recording, start: float, end: float) -> tuple[float, float]:
    """Extend a span over each word that it overlaps. Vault words count, so it is idempotent."""
    vault_words = load_vault_words(recording)
    rows, span_start, span_end = [], start, end
    for segment in recording.segments.all():
        segment_rows = [*segment.rows, *vault_words.get(str(segment.pk), [])]
        rows += segment_rows
        # An untimed word's time is an estimate: the word may occur anywhere in its segment.
        if any(not row.timed and row.start < end and start < row.end for row in segment_rows):
            span_start, span_end = min(span_start, segment.start), max(span_end, segment.end)
    while True:
        overlapping_rows = [row for row in rows if row.start < span_end and span_start < row.end]
        span = (
            min([span_start, *(row.start for row in overlapping_rows)]),
            max([span_end, *(row.end for row in overlapping_rows)]),
        )
        if span == (span_start, span_end):
            return span
        span_start, span_end = span


def partition_words(
    writer: ChangeWriter, vault_words: VaultWords, previous_spans: TimeSpans
) -> VaultWords:
    """Write the unrestricted words to the transcript, and return the restricted ones.

    The caller has restored the redacted patches, which the replay reads.
    """
    recording, restricted_words = writer.recording, {}
    has_unaligned_words = False
    vault_rows_by_id = {row.id: row for rows in vault_words.values() for row in rows}
    for state in _build_unrestricted_states(recording, vault_words, previous_spans):
        segment_key = str(state.segment.pk)
        # A split or a join may have moved a word since it entered the vault.
        vault_rows = [vault_rows_by_id[row.id] for row in state.rows if row.id in vault_rows_by_id]
        # A word stays restricted even if time fitting moved it out of its passage.
        still_restricted = {row.id: row for row in vault_rows if _is_restricted(recording, row)}
        restricted_rows = [
            still_restricted.get(row.id, row)
            for row in state.rows
            if row.id in still_restricted or _is_restricted(recording, row)
        ]
        midpoint = (state.start + state.end) / 2
        if restricted_rows or (
            state.is_placeholder and recording.is_restricted(midpoint, midpoint)
        ):
            restricted_words[segment_key] = restricted_rows
            restricted_ids = set(get_word_ids(restricted_rows))
            state.rows = [row for row in state.rows if row.id not in restricted_ids]
            state.is_placeholder = False
        elif _needs_alignment(state, vault_rows):
            # The other words were aligned without these, against silenced audio.
            state.rows = [_clear_alignment(row) for row in state.rows]
            has_unaligned_words = True
        if state.is_changed:
            state.write_segment(writer)
    alignment_jobs = recording.jobs.filter(kind=Job.Kind.ALIGN, state=Job.State.QUEUED)
    if has_unaligned_words and not alignment_jobs.filter(options={}).exists():
        enqueue_job(Job.Kind.ALIGN, recording.collection, recording=recording)
    return restricted_words


def _build_unrestricted_states(
    recording: Recording, vault_words: VaultWords, previous_spans: TimeSpans
) -> list[SegmentState]:
    """Return every segment as it would be with no restriction, with all undos applied."""
    replayed_ids = set(map(int, vault_words))
    if previous_spans:
        reverted_patches = Patch.objects.filter(
            build_overlap_filter(previous_spans, MAX_TIMING_ERROR_SECONDS),
            change__recording=recording,
            change__reverted_by__isnull=False,
        )
        replayed_ids.update(reverted_patches.values_list("segment", flat=True))
    segments = list(recording.segments.all())
    states = rebuild_segments(
        recording, [segment for segment in segments if segment.pk in replayed_ids]
    )
    replayed_word_ids = {row.id for state in states for row in state.rows}
    for state in states:
        rows = [*state.segment.rows, *vault_words.get(str(state.segment.pk), [])]
        delete_removed_word_choices(state, [row for row in rows if row.id not in replayed_word_ids])
    built_ids = {state.segment.pk for state in states}
    return [
        *states,
        *(build_stored_state(segment) for segment in segments if segment.pk not in built_ids),
    ]


def _is_restricted(recording: Recording, row: WordRow) -> bool:
    midpoint = compute_row_midpoint(row)
    return recording.is_restricted(midpoint, midpoint)


def _needs_alignment(state: SegmentState, vault_rows: Sequence[WordRow]) -> bool:
    """Return whether `vault_rows` were restricted before alignment, in an unedited segment."""
    vault_ids = set(get_word_ids(vault_rows))
    restored_rows = [row for row in state.rows if row.id in vault_ids]
    manual_kinds = (Change.Kind.EDIT, Change.Kind.CONFIRMATION)
    return (
        bool(restored_rows)
        and not any(row.phones or row.check != Check.UNCHECKED for row in restored_rows)
        and not state.segment.patches.filter(
            change__kind__in=manual_kinds, change__reverted_by=None
        ).exists()
    )


def _clear_alignment(row: WordRow) -> WordRow:
    return row._replace(phones="", check=Check.UNCHECKED.value)
