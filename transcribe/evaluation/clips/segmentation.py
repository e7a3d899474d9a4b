"""Segments manual test speech into clip candidates, at pauses. Times are in seconds."""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import compress, groupby, pairwise
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from timedtext.records import Segment, Word
from transcribe.corpus.trust import compute_reference_mask

MIN_CLIP_SECONDS = 1.0
MAX_CLIP_SECONDS = 20.0
MIN_PAUSE_SECONDS = 0.1
# The maximum silence that is added on each side of a clip.
MARGIN_SECONDS = 0.2


class ExclusionReason(models.TextChoices):
    """Why a candidate is not a clip. The values are the keys of `Version.left_out`."""

    UNTRUSTED = "broken", _("Partly unchecked, doubted or unclear")
    TOO_SHORT = "short", _("Shorter than a second")
    TOO_LONG = "long", _("Over 20 seconds without a pause")
    OVERLAP = "overlap", _("Someone else speaks at the same time")
    TRAINED = "trained", _("A model has already trained on it")


class ClipCandidate(NamedTuple):
    words: Sequence[Word]
    start: float
    end: float
    exclusion_reason: ExclusionReason | None


def cut_segment(
    segment: Segment, is_test_word: Callable[[Word], bool], excluded_words: Container[Word] = ()
) -> Iterator[ClipCandidate]:
    """Yield the segment's candidates, without margins.

    A phrase is skipped unless all its words are test speech and at least one is manual. No
    candidate contains or spans any of `excluded_words`.
    """
    words = segment.words
    trusted_words = set(compress(words, compute_reference_mask(words)))

    def classify_phrase(phrase: Sequence[Word]) -> bool | None:
        """Return whether the whole phrase is trusted, or None if it is skipped."""
        if not all(map(is_test_word, phrase)) or not any(word.manual for word in phrase):
            return None
        return trusted_words.issuperset(phrase)

    for is_excluded, word_group in groupby(words, lambda word: word in excluded_words):
        if is_excluded:
            continue
        for is_trusted, phrases in groupby(_split_at_pauses(list(word_group)), classify_phrase):
            phrase_words = [word for phrase in phrases for word in phrase]
            if is_trusted:
                yield from _split_by_duration(phrase_words)
            elif is_trusted is not None:
                start, end = phrase_words[0].start, phrase_words[-1].end
                yield ClipCandidate(phrase_words, start, end, ExclusionReason.UNTRUSTED)


def add_margins(candidate: ClipCandidate, previous_end: float, next_start: float) -> ClipCandidate:
    """Pad `candidate` by at most half of the gap to the speech on each side."""
    max_margin = min(MARGIN_SECONDS, (MAX_CLIP_SECONDS - candidate.end + candidate.start) / 2)
    start = candidate.start - max(0.0, min(max_margin, (candidate.start - previous_end) / 2))
    end = candidate.end + max(0.0, min(max_margin, (next_start - candidate.end) / 2))
    return candidate._replace(start=round(start, 3), end=round(end, 3))


def _find_pauses(words: Sequence[Word]) -> dict[int, float]:
    """Return the duration of each pause, by the index of the word that follows it."""
    gaps = (round(word.start - previous.end, 3) for previous, word in pairwise(words))
    return {index: gap for index, gap in enumerate(gaps, 1) if gap >= MIN_PAUSE_SECONDS}


def _split_at_pauses(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Split the non-empty `words` into phrases."""
    return [words[start:stop] for start, stop in pairwise([0, *_find_pauses(words), len(words)])]


def _split_by_duration(words: Sequence[Word]) -> Iterator[ClipCandidate]:
    while words:
        word_count = _select_split_index(words)
        start, end = words[0].start, words[word_count - 1].end
        reason = None
        if end - start < MIN_CLIP_SECONDS:
            reason = ExclusionReason.TOO_SHORT
        elif end - start > MAX_CLIP_SECONDS:
            reason = ExclusionReason.TOO_LONG
        yield ClipCandidate(words[:word_count], start, end, reason)
        words = words[word_count:]


def _select_split_index(words: Sequence[Word]) -> int:
    """Return the number of words in the first candidate.

    Speech that exceeds the maximum duration is split at the longest pause within that duration,
    preferring pauses that leave at least the minimum duration on both sides.
    """
    start, end = words[0].start, words[-1].end
    if end - start <= MAX_CLIP_SECONDS or not (pauses := _find_pauses(words)):
        return len(words)

    def rank_pause(index: int) -> tuple[bool, float, int]:
        shorter_part_seconds = min(words[index - 1].end - start, end - words[index].start)
        return shorter_part_seconds >= MIN_CLIP_SECONDS, pauses[index], index

    indexes = [index for index in pauses if words[index - 1].end - start <= MAX_CLIP_SECONDS]
    return max(indexes, key=rank_pause, default=min(pauses))
