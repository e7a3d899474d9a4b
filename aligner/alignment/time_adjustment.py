"""Changes to word times that need no audio. All times are in seconds.

Importing this module loads neither torch nor Numba.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import Levenshtein

from aligner.frames import TIMING_FRAMES_PER_SECOND
from lexicon.dictionary import Pronunciation
from timedtext.records import Phone, Word

Words = tuple[Word, ...]

MIN_WORD_SECONDS = 1 / TIMING_FRAMES_PER_SECOND


def interpolate_word_times(words: Sequence[Word], start: float, end: float) -> Words:
    """Divide a span among unalignable words in proportion to their character counts."""
    offsets = [0, *accumulate(len(word.occurrence) + 1 for word in words)]
    times = [round(start + (end - start) * offset / max(offsets[-1], 1), 3) for offset in offsets]
    return tuple(
        replace(word, start=word_start, end=word_end, phones=(), timed=False)
        for word, word_start, word_end in zip(words, times, times[1:], strict=False)
    )


def clamp_words_before(words: Sequence[Word], limit: float) -> Words:
    """Shorten or move words so that they end by `limit` and do not overlap."""
    clamped_words = []
    for word in reversed(words):
        if word.end > limit:
            start = max(min(word.start, limit - MIN_WORD_SECONDS), 0)
            word = resize_word(word, start, limit)
        clamped_words.append(word)
        limit = word.start
    return tuple(reversed(clamped_words))


def clamp_words_after(words: Sequence[Word], limit: float) -> Words:
    """Shorten or move words so that they start at `limit` or later and do not overlap."""
    clamped_words = []
    for word in words:
        if word.start < limit:
            word = resize_word(word, limit, max(word.end, limit + MIN_WORD_SECONDS))
        clamped_words.append(word)
        limit = word.end
    return tuple(clamped_words)


def restore_original_phones(word: Word, pronunciation: Pronunciation | None) -> Word:
    """Return `word` with the phones that `pronunciation` replaced, if it is a substitute."""
    if word.phones and pronunciation and pronunciation.original_phones:
        return relabel_phones(word, pronunciation.original_phones)
    return word


def relabel_phones(word: Word, symbols: Sequence[str]) -> Word:
    """Give an aligned word the phones `symbols`. Boundaries that do not match are interpolated."""
    times = [*(phone.start for phone in word.phones), word.phones[-1].end]
    if len(symbols) != len(word.phones):
        anchors = {
            block.b + offset: times[block.a + offset]
            for block in Levenshtein.editops(word.symbols, symbols).as_matching_blocks()
            for offset in range(block.size + 1)
        } | {0: times[0], len(symbols): times[-1]}
        indexes = sorted(anchors)
        interpolated = np.interp(range(len(symbols) + 1), indexes, [anchors[i] for i in indexes])
        times = interpolated.round(3).tolist()
    return replace(word, phones=tuple(map(Phone, symbols, times, times[1:], strict=False)))


def resize_word(word: Word, start: float, end: float, phones: Sequence[Phone] = ()) -> Word:
    """Return `word` with new bounds. Phone boundaries stay if they fit, and are scaled otherwise.

    `phones` replaces the word's phone times if it has the same symbols.
    """
    start, end = round(start, 3), round(end, 3)
    if (start, end) == (word.start, word.end) or end < start:
        return word
    if tuple(phone.symbol for phone in phones) != word.symbols:
        phones = word.phones
    boundaries = [phone.start for phone in phones[1:]]
    if boundaries and not start < boundaries[0] <= boundaries[-1] < end:
        scale = (end - start) / max(phones[-1].end - phones[0].start, MIN_WORD_SECONDS)
        boundaries = [round(start + (time - phones[0].start) * scale, 3) for time in boundaries]
    new_phones = map(Phone, word.symbols, [start, *boundaries], [*boundaries, end], strict=False)
    return replace(word, start=start, end=end, phones=tuple(new_phones))
