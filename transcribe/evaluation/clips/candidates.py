"""Finds the clip candidates of a recording, taking its other segments into account."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence

from timedtext.records import Origin, Word
from transcribe.corpus.models.recording import Recording, Stretch
from transcribe.corpus.models.segment import Segment
from transcribe.evaluation.clips.segmentation import (
    ClipCandidate,
    ExclusionReason,
    add_margins,
    cut_segment,
)
from transcribe.evaluation.intervals import OVERLAP_TOLERANCE_SECONDS


def iter_clip_candidates(
    recording: Recording,
    segments: Sequence[Segment],
    test_stretches: Sequence[Stretch],
    reserved_speaker_ids: Container[int | None],
    excluded_words: Container[Word],
) -> Iterator[tuple[Segment, ClipCandidate]]:
    """Yield each candidate with its segment. Margins are added, and overlapped speech is marked."""
    speech_intervals = [interval for segment in segments for interval in _list_speech(segment)]
    starts = sorted(start for start, _end in speech_intervals)
    ends = sorted(end for _start, end in speech_intervals)

    def is_in_test_stretch(word: Word) -> bool:
        return any(
            stretch.start <= word.start and word.end <= stretch.end for stretch in test_stretches
        )

    for segment in segments:
        if all(row.origin == Origin.MACHINE for row in segment.rows):
            continue
        is_reserved = segment.speaker_id in reserved_speaker_ids
        is_test_word = (lambda word: True) if is_reserved else is_in_test_stretch
        for candidate in cut_segment(segment.to_record(), is_test_word, excluded_words):
            inner_start = candidate.start + OVERLAP_TOLERANCE_SECONDS
            inner_end = candidate.end - OVERLAP_TOLERANCE_SECONDS
            ended_count = bisect_right(ends, inner_start)
            started_count = bisect_left(starts, inner_end)
            word_count = sum(
                word.start < inner_end and word.end > inner_start for word in candidate.words
            )
            # More intervals intersect the candidate than its words account for.
            if started_count - ended_count > word_count and not candidate.exclusion_reason:
                candidate = candidate._replace(exclusion_reason=ExclusionReason.OVERLAP)

            # A margin takes at most half of a gap. Reflecting the candidate's edge about a hard
            # boundary therefore lets the margin extend exactly to that boundary.
            previous_end = ends[ended_count - 1] if ended_count else -candidate.start
            if started_count < len(starts):
                next_start = starts[started_count]
            else:
                next_start = 2 * recording.duration - candidate.end
            if not is_reserved:
                # The audio outside the test stretch may be training data.
                stretch = next(item for item in test_stretches if item.end >= candidate.end)
                previous_end = max(previous_end, 2 * stretch.start - candidate.start)
                next_start = min(next_start, 2 * stretch.end - candidate.end)
            yield segment, add_margins(candidate, previous_end, next_start)


def _list_speech(segment: Segment) -> list[tuple[float, float]]:
    """Return the interval of each word, or of the whole segment if it is untranscribed."""
    return [(row.start, row.end) for row in segment.rows] or [(segment.start, segment.end)]
