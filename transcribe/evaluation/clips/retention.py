"""Selects the earlier clips that a newly frozen version retains.

Stored hypotheses are keyed by clip id, so a retained clip has the same id and the same audio span,
however the word times have moved since.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from timedtext.records import Word
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.trust import compute_reference_mask
from transcribe.evaluation.intervals import IntervalSet
from transcribe.evaluation.models import Clip, TestSet


class SegmentWord(NamedTuple):
    midpoint: float
    word: Word
    segment: Segment
    is_trusted: bool


class RetainedClip(NamedTuple):
    clip: Clip
    # The transcript's current words in the clip's span.
    words: Sequence[SegmentWord]
    # All of `words` are trusted and by one speaker. If not, the clip keeps its earlier text.
    is_transcript_usable: bool


def load_earlier_clips(test_set: TestSet | None) -> dict[int, list[Clip]]:
    """Return the latest row of each clip key by recording id, those of newer versions first."""
    if not test_set:
        return {}
    clips = test_set.clips.filter(recording__isnull=False).order_by("since")
    latest_by_key = {clip.key: clip for clip in clips.iterator()}
    clips_by_recording = defaultdict(list)
    for clip in sorted(latest_by_key.values(), key=lambda clip: -(clip.until or float("inf"))):
        clips_by_recording[clip.recording_id or 0].append(clip)
    return dict(clips_by_recording)


def select_retained_clips(
    earlier_clips: Sequence[Clip],
    segments: Sequence[Segment],
    fixed_keys: Container[str],
    trained_intervals: IntervalSet,
) -> Iterator[RetainedClip]:
    """Yield the clips of one recording that are still valid. No word is in two of them.

    Restricted clips are yielded too, so that their words are not cut into other clips.
    """
    words = _index_words(segments) if earlier_clips else []
    midpoints = [word.midpoint for word in words]
    claimed_indexes: set[int] = set()
    for clip in earlier_clips:
        start, end = clip.start or 0, clip.end or 0
        indexes = range(bisect_left(midpoints, start), bisect_left(midpoints, end))
        if trained_intervals.overlaps(start, end) or not claimed_indexes.isdisjoint(indexes):
            continue
        clip_words = [words[index] for index in indexes]
        speaker_ids = {word.segment.speaker_id for word in clip_words}
        is_usable = len(speaker_ids) == 1 and all(word.is_trusted for word in clip_words)
        # A reviewer verified a fixed reference against the audio, whatever the transcript says.
        if is_usable or clip.key in fixed_keys or clip.restricted:
            claimed_indexes.update(indexes)
            yield RetainedClip(clip, clip_words, is_usable)


def _index_words(segments: Sequence[Segment]) -> list[SegmentWord]:
    indexed_words = []
    for segment in segments:
        words = segment.words
        indexed_words += [
            SegmentWord((word.start + word.end) / 2, word, segment, is_trusted)
            for word, is_trusted in zip(words, compute_reference_mask(words), strict=True)
        ]
    return sorted(indexed_words, key=lambda word: word.midpoint)
