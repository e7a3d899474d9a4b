"""Split and join segments, and give words to another speaker. The caller locks the recording.

Each function returns None if the transcript already has the requested structure.
"""

from collections.abc import Sequence
from itertools import pairwise

from timedtext.records import Word
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.change_log import ChangeWriter, SegmentPart
from transcribe.corpus.word_rows import join_row_text
from transcribe.corrections.limits import MAX_EDIT_CHARACTER_COUNT, MAX_EDIT_DURATION_SECONDS
from transcribe.corrections.selectors.range_tracking import SegmentRange


def split_segment(writer: ChangeWriter, segment: Segment, index: int) -> Change.Kind | None:
    """Start a new segment at the word `index`."""
    if not 0 < index < len(segment.rows):
        return None
    speaker_id = segment.speaker_id
    _divide_segment(writer, segment, [(0, speaker_id), (index, speaker_id)])
    return Change.Kind.SPLIT


def assign_speaker(
    writer: ChangeWriter, parts: Sequence[SegmentRange], speaker_id: int | None
) -> Change.Kind | None:
    """Give the words of `parts` to the speaker, as segments of their own."""
    kind = None
    for segment, word_range in parts:
        old_id, word_count = segment.speaker_id, len(segment.rows)
        if old_id == speaker_id or (word_count and not word_range):
            continue
        if len(word_range) == word_count:
            segment.speaker_id = speaker_id
            writer.update_segment(segment, segment.words)
            kind = kind or Change.Kind.SPEAKER
        else:
            turns = {0: old_id, word_range.start: speaker_id, word_range.stop: old_id}
            turns.pop(word_count, None)
            _divide_segment(writer, segment, list(turns.items()))
            kind = Change.Kind.REASSIGNMENT
    return kind


def join_segments(writer: ChangeWriter, segments: Sequence[Segment]) -> Change.Kind | None:
    """Join consecutive `segments` into the first. They may have one known speaker at most."""
    if len(segments) < 2:
        return None
    speaker_ids = {segment.speaker_id for segment in segments} - {None}
    if len(speaker_ids) > 1:
        raise ServiceError("These sentences have different speakers. Give them the same one first.")
    speaker_id = next(iter(speaker_ids), None)
    for left, right in pairwise(segments):
        _check_adjacency(writer, left, right, speaker_id)
    start, end = min(item.start for item in segments), max(item.end for item in segments)
    text = join_row_text([row for segment in segments for row in segment.rows])
    # One edit must be able to confirm the whole segment.
    if end - start > MAX_EDIT_DURATION_SECONDS or len(text) > MAX_EDIT_CHARACTER_COUNT:
        raise ServiceError("The joined sentence would be too long to check.")
    words = [word for segment in segments for word in segment.words]
    writer.regroup_segments(segments, [SegmentPart(words, (start, end), speaker_id)])
    return Change.Kind.JOIN


def _divide_segment(
    writer: ChangeWriter, segment: Segment, turns: Sequence[tuple[int, int | None]]
) -> None:
    """Start a part at each (word index, speaker id) of `turns`. The first index is 0."""
    words: Sequence[Word] = segment.words
    stops = [*(index for index, _speaker_id in turns[1:]), len(words)]
    parts = [
        SegmentPart(
            words[start:stop],
            (
                words[start].start if start else segment.start,
                words[stop - 1].end if stop < len(words) else segment.end,
            ),
            speaker_id,
        )
        for (start, speaker_id), stop in zip(turns, stops, strict=True)
    ]
    writer.regroup_segments([segment], parts)


def _check_adjacency(
    writer: ChangeWriter, left: Segment, right: Segment, speaker_id: int | None
) -> None:
    """Raise unless `right` follows `left`, with at most another speaker's speech between them."""
    if not (left.rows and right.rows):
        raise ServiceError("Only sentences that have text can be joined.")
    if right.rows[0].start < left.rows[-1].end:
        raise ServiceError("These sentences overlap in time, so they cannot be joined.")
    gap_start, gap_end = left.rows[-1].end, right.rows[0].start
    if writer.recording.is_restricted(gap_start, gap_end):
        raise ServiceError("A restricted passage lies between these sentences.")
    intervening = writer.recording.segments.filter(
        removed=False, start__gte=gap_start, end__lte=gap_end
    ).exclude(pk__in=[left.pk, right.pk])
    if any(
        not (speaker_id and other_id) or other_id == speaker_id
        for other_id in intervening.values_list("speaker", flat=True)
    ):
        raise ServiceError("Another sentence lies between these two.")
