"""Decide which segment each word of an applied edit goes to."""

from collections.abc import Sequence

from timedtext import records
from timedtext.records import Word
from timedtext.segmentation.sentences import split_into_sentences
from timedtext.spans import get_midpoint
from transcribe.corpus.time_spans import assign_to_spans
from transcribe.corrections.selectors.range_tracking import SegmentRange

# New speech that lasts longer is split at its sentences and pauses.
MAX_UNSPLIT_SECONDS = 10.0


def distribute_words(
    parts: Sequence[SegmentRange], words: Sequence[Word], previous_words: Sequence[Word | None]
) -> list[list[Word]]:
    """Return the `words` of each part. A new word goes to the segment nearest to its time.

    A word with an item in `previous_words` stays in its segment, whose log has its history.
    """
    part_indexes = {row.id: index for index, part in enumerate(parts) for row in part.rows}
    indexes = assign_to_spans(
        [get_midpoint(word) for word in words],
        [part_indexes[previous.id] if previous else None for previous in previous_words],
        [(part.segment.start, part.segment.end) for part in parts],
    )
    groups: list[list[Word]] = [[] for _part in parts]
    for word, index in zip(words, indexes, strict=True):
        groups[index].append(word)
    return groups


def split_new_speech(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Return the sentences of `words`, which fill a span that had no text."""
    start, end = words[0].start, words[-1].end
    if end - start <= MAX_UNSPLIT_SECONDS:
        return [words]
    transcript = records.Transcript((records.Segment(start, end, tuple(words)),))
    return [segment.words for segment in split_into_sentences(transcript).segments]
