"""The context of an edit: its neighboring words, and overlapping speech by other speakers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from timedtext.records import Word
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.overlaps import get_overlaps
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.anchoring import OVERLAP_TOLERANCE_SECONDS, Anchor

NEIGHBOR_WORD_COUNT = 3
# A segment beyond this distance does not constrain the edit's boundary.
MAX_NEIGHBOR_DISTANCE_SECONDS = 10.0
# On a side with no neighbor, the edit's span extends this far into the silence.
MARGIN_SECONDS = 0.3


@dataclass(frozen=True)
class EditContext:
    # The time span to verify, in seconds.
    start: float
    end: float
    # The words that the edit replaces.
    old_words: Sequence[Word]
    left_words: Sequence[Word]
    right_words: Sequence[Word]
    # The (start, end) spans in which another speaker talks at the same time.
    overlaps: Sequence[tuple[float, float]]
    # The other segments that were read. A change to one of them invalidates the verdict.
    nearby_segments: Sequence[Segment]
    # The edit only adds words, to a segment that already has some.
    is_insertion: bool


class Target(NamedTuple):
    """The segments that an edit writes to, taken together."""

    start: float
    end: float
    speaker_ids: set[int | None]
    is_new: bool


def build_edit_context(edit: Edit, anchor: Anchor) -> EditContext:
    segments = [part.segment for part in anchor.parts]
    words = tuple(word for segment in segments for word in segment.words)
    start_index = anchor.parts[0].word_range.start if segments else 0
    stop_index = start_index + sum(len(part.word_range) for part in anchor.parts)
    left_words, right_words = words[:start_index], words[stop_index:]
    old_words = words[start_index:stop_index]

    # An edit that creates a segment supplies that segment's span and speaker.
    target = (
        Target(segments[0].start, segments[-1].end, {item.speaker_id for item in segments}, False)
        if segments
        else Target(edit.start, edit.end, {edit.speaker_id}, is_new=True)
    )
    start, end = target.start, target.end
    if left_words:
        start = old_words[0].start if old_words else left_words[-1].end
    if right_words:
        end = old_words[-1].end if old_words else right_words[0].start
    end = max(start, end)

    nearby_segments = [
        other for other in _get_nearby_segments(edit, start, end) if other not in segments
    ]
    overlapping_segments, preceding_segments, following_segments = [], [], []
    for other in nearby_segments:
        if _is_overlapping_speech(other, target):
            overlapping_segments.append(other)
        elif other.start + other.end < target.start + target.end:
            preceding_segments.append(other)
        else:
            following_segments.append(other)

    # Only the nearest segment on each side supplies neighbors. If it is empty, it is untranscribed
    # speech, and the words beyond it are not adjacent to the edit.
    if preceding_segments:
        left_words = (*preceding_segments[-1].words, *left_words)
    elif not left_words:
        start = max(start - MARGIN_SECONDS, 0)
    if following_segments:
        right_words = (*right_words, *following_segments[0].words)
    elif not right_words:
        end = min(end + MARGIN_SECONDS, edit.recording.duration)
    return EditContext(
        start=start,
        end=end,
        old_words=old_words,
        left_words=left_words[-NEIGHBOR_WORD_COUNT:],
        right_words=right_words[:NEIGHBOR_WORD_COUNT],
        overlaps=[
            *((other.start, other.end) for other in overlapping_segments),
            *get_overlaps(edit.recording_id, start, end),
        ],
        nearby_segments=nearby_segments,
        is_insertion=bool(words) and not old_words,
    )


def _get_nearby_segments(edit: Edit, start: float, end: float) -> QuerySet[Segment]:
    return Segment.objects.filter(
        recording=edit.recording_id,
        removed=False,
        start__lt=end + MAX_NEIGHBOR_DISTANCE_SECONDS,
        end__gt=start - MAX_NEIGHBOR_DISTANCE_SECONDS,
    ).order_by("start")


def _is_overlapping_speech(other: Segment, target: Target) -> bool:
    """Return whether `other` is a different speaker's speech during `target`."""
    if other.speaker_id in target.speaker_ids:
        return False
    # New text without a speaker, inside an empty segment, transcribes that segment.
    if target.is_new and target.speaker_ids == {None} and not other.rows:
        return False
    return min(other.end, target.end) - max(other.start, target.start) > OVERLAP_TOLERANCE_SECONDS
