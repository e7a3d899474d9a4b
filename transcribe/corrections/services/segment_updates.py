"""Write the words of an applied edit, and the new times of its neighbors, to their segments."""

from collections.abc import Sequence
from dataclasses import replace

from aligner.types import VerificationResult
from timedtext.records import Check, Word
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.change_log import ChangeWriter
from transcribe.corpus.time_spans import subtract_spans, trim_span
from transcribe.corpus.trust import FLAGGED_CHECKS
from transcribe.corrections.models import Edit
from transcribe.corrections.policy import PolicyDecision
from transcribe.corrections.selectors.anchoring import OVERLAP_TOLERANCE_SECONDS, Anchor
from transcribe.corrections.selectors.edit_context import EditContext
from transcribe.corrections.selectors.verification_input import VerificationInput
from transcribe.corrections.services.distribution import distribute_words, split_new_speech


def write_edit_words(
    writer: ChangeWriter,
    edit: Edit,
    anchor: Anchor,
    verification_input: VerificationInput,
    result: VerificationResult,
    decision: PolicyDecision,
) -> list[Segment]:
    """Return the edit's segments, which are none if it adds no words between segments."""
    edit_words, context = decision.words, verification_input.context
    neighbors = {word.id: word for word in (*result.before, *result.after)}
    _update_nearby_segments(writer, context, edit_words, neighbors)
    if not any(part.segment.rows for part in anchor.parts) and edit_words:
        return _write_new_speech(writer, edit, anchor, edit_words)
    if not anchor.parts:
        return []

    word_lists = []
    groups = distribute_words(anchor.parts, edit_words, verification_input.previous_words)
    for (segment, word_range), group in zip(anchor.parts, groups, strict=True):
        words = list(_apply_neighbor_times(segment.words, neighbors))
        words[word_range.start : word_range.stop] = group
        word_lists.append(words)
    if decision.problem and not edit_words:
        _flag_deletion(edit, anchor, word_lists)
    for index, ((segment, _word_range), words) in enumerate(
        zip(anchor.parts, word_lists, strict=True)
    ):
        span = _compute_segment_span(segment, words)
        for other_words in (*word_lists[:index], *word_lists[index + 1 :]) if words else ():
            span = trim_span(span, words, other_words)
        writer.update_segment(segment, words, span=span, removed=not words)
    return [part.segment for part in anchor.parts]


def _write_new_speech(
    writer: ChangeWriter, edit: Edit, anchor: Anchor, edit_words: Sequence[Word]
) -> list[Segment]:
    """Write the first sentence to the anchor's empty segment, if any, and add the others."""
    sentences = split_new_speech(edit_words)
    segments = [part.segment for part in anchor.parts[:1]]
    speaker_id = segments[0].speaker_id if segments else edit.speaker_id
    for segment in segments:
        words = sentences.pop(0)
        writer.update_segment(segment, words, span=(words[0].start, words[-1].end))
    for words in sentences:
        segments.append(writer.add_segment(words[0].start, words[-1].end, words, speaker_id))
    return segments


def _flag_deletion(edit: Edit, anchor: Anchor, word_lists: Sequence[list[Word]]) -> None:
    """A flagged deletion has no word of its own, so an adjacent word carries the flag."""
    for part, words in zip(anchor.parts, word_lists, strict=True):
        if words:
            index = min(part.word_range.start, len(words) - 1)
            if words[index].check not in FLAGGED_CHECKS:
                words[index] = replace(words[index], check=Check.FLAGGED, edit=edit.pk)
            return


def _update_nearby_segments(
    writer: ChangeWriter,
    context: EditContext,
    edit_words: Sequence[Word],
    neighbors: dict[int, Word],
) -> None:
    for segment in context.nearby_segments:
        old_span = segment.start, segment.end
        if edit_words and not segment.rows and old_span not in context.overlaps:
            _split_empty_segment(writer, segment, edit_words)
        elif any(row.id in neighbors for row in segment.rows):
            words = _apply_neighbor_times(segment.words, neighbors)
            span = trim_span(_compute_segment_span(segment, words), words, edit_words)
            if (words, span) != (segment.words, old_span):
                writer.update_segment(segment, words, span=span)


def _apply_neighbor_times(words: Sequence[Word], neighbors: dict[int, Word]) -> tuple[Word, ...]:
    """Copy only the word and phone times of `neighbors`, which are keyed by id, into `words`."""
    return tuple(
        replace(word, start=aligned.start, end=aligned.end, phones=aligned.phones)
        if (aligned := neighbors.get(word.id))
        and (aligned.start, aligned.end) != (word.start, word.end)
        else word
        for word in words
    )


def _compute_segment_span(segment: Segment, words: Sequence[Word]) -> tuple[float, float]:
    """Return the span for `words`. A boundary changes only if its first or last word has moved."""
    old_rows = segment.rows
    if not words:
        return segment.start, segment.end
    return (
        segment.start if old_rows and old_rows[0].start == words[0].start else words[0].start,
        segment.end if old_rows and old_rows[-1].end == words[-1].end else words[-1].end,
    )


def _split_empty_segment(
    writer: ChangeWriter, segment: Segment, edit_words: Sequence[Word]
) -> None:
    """Keep only the parts of an empty segment that lie before and after `edit_words`."""
    span = segment.start, segment.end
    parts = subtract_spans(span, [(edit_words[0].start, edit_words[-1].end)])
    if parts != [span]:
        parts = [(start, end) for start, end in parts if end - start > OVERLAP_TOLERANCE_SECONDS]
        writer.update_segment(segment, (), span=parts[0] if parts else span, removed=not parts)
        for start, end in parts[1:]:
            writer.add_segment(start, end, (), segment.speaker_id)
