"""Joins the words of overlapping windows, and compares them with the detected speech."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from aligner.frames import MARGIN_SECONDS
from recognizer.vad import SpeechRegion
from timedtext.records import Word
from timedtext.spans import get_midpoint

# Two windows give the same word start times that differ by less than this.
MAX_START_DIFFERENCE_SECONDS = 0.3
# The model may emit a word this long before or after its speech region.
MAX_SPEECH_DISTANCE_SECONDS = 1.0
# Speech at most this far from a word is attributed to it.
WORD_PADDING_SECONDS = 0.3
# Shorter speech without text is a breath, a click or an imprecise word time.
MIN_UNTRANSCRIBED_SECONDS = 0.8


def append_window_words(words: list[Word], window_words: Sequence[Word], boundary: float) -> None:
    """Extend `words` with the next window's, whose block starts at `boundary` seconds.

    Both windows cover the margins around `boundary`. They are joined at the nearest word on which
    they agree, since a cut by time alone would repeat or lose a word whose times differ.
    """
    overlap_index = bisect_left(words, boundary - MARGIN_SECONDS, key=lambda word: word.start)
    matches = [
        (abs(get_midpoint(word) - boundary), index, window_index)
        for index, word in enumerate(words[overlap_index:], overlap_index)
        for window_index, other in enumerate(window_words)
        if word.wordform == other.wordform
        and abs(word.start - other.start) < MAX_START_DIFFERENCE_SECONDS
    ]
    if matches:
        _, index, window_index = min(matches)
        # The earlier window has the context for its case, and the later one for its punctuation.
        if get_midpoint(words[index]) < boundary:
            index, window_index = index + 1, window_index + 1
    else:
        index = bisect_left(words, boundary, key=get_midpoint)
        previous_end = words[index - 1].end if index else 0.0
        cut_time = max(previous_end, boundary - MAX_START_DIFFERENCE_SECONDS)
        window_index = bisect_left(window_words, cut_time, key=get_midpoint)
    del words[index:]
    for word in window_words[window_index:]:
        start = max(word.start, words[-1].end) if words else word.start
        words.append(replace(word, start=start, end=max(word.end, start)))


def has_speech(regions: Sequence[SpeechRegion], start: float, end: float) -> bool:
    """Return whether any of the sorted `regions` is at or near the span from `start` to `end`."""
    index = bisect_left(regions, start - MAX_SPEECH_DISTANCE_SECONDS, key=lambda item: item.end)
    return index < len(regions) and regions[index].start < end + MAX_SPEECH_DISTANCE_SECONDS


def find_untranscribed_speech(
    regions: Sequence[SpeechRegion], words: Sequence[Word]
) -> Iterator[SpeechRegion]:
    """Yield the parts of `regions` that `words` do not cover. Both are in time order."""
    for start, end in regions:
        index = bisect_left(words, start - WORD_PADDING_SECONDS, key=lambda word: word.end)
        while start < end:
            word = words[index] if index < len(words) else None
            gap_end = min(word.start - WORD_PADDING_SECONDS, end) if word else end
            if gap_end - start >= MIN_UNTRANSCRIBED_SECONDS:
                yield SpeechRegion(start, gap_end)
            start, index = word.end + WORD_PADDING_SECONDS if word else end, index + 1
