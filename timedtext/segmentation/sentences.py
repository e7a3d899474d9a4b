"""Re-segmentation into sentences, since a recognizer's segments follow its audio windows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import regex

from timedtext.records import Segment, Transcript, Word

CLOSING_PUNCTUATION = r"[\p{Pe}\p{Pf}\p{Pi}\"'\s]*$"
SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…]" + CLOSING_PUNCTUATION)
CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}\p{Pd}]" + CLOSING_PUNCTUATION)
# An initial, a title or an ordinal: "J.", "Dr.", "U.S.", "28."
ABBREVIATION = regex.compile(r"(?:\p{Lu}\.)+|\p{Lu}[^\P{Ll}aeiouyáéíóúýěů]{1,2}\.|\d{1,2}\.")
LONG_PAUSE_SECONDS = 1.5
SHORT_PAUSE_SECONDS = 0.3
CLAUSE_BONUS_SECONDS = 0.5
MAX_SEGMENT_SECONDS = 15.0
MAX_SEGMENT_WORDS = 50


def split_into_sentences(transcript: Transcript) -> Transcript:
    """Regroup the words into one segment per sentence. Empty segments remain, as boundaries."""
    segments = []
    for turn in _group_turns(transcript.segments):
        if not turn[0].words:
            segments += turn
        starts_paragraph = turn[0].starts_paragraph
        for sentence in _iter_sentences([word for segment in turn for word in segment.words]):
            for words in _split_long_sentence(sentence):
                end = max(word.end for word in words)
                segment = Segment(words[0].start, end, tuple(words), turn[0].speaker)
                segments.append(replace(segment, starts_paragraph=starts_paragraph))
                starts_paragraph = False
    segments.sort(key=lambda segment: segment.start)
    return replace(transcript, segments=tuple(segments))


def _group_turns(segments: tuple[Segment, ...]) -> list[list[Segment]]:
    turns = [[segment] for segment in segments[:1]]
    for previous, segment in pairwise(segments):
        is_same_turn = previous.speaker == segment.speaker and not segment.starts_paragraph
        if previous.words and segment.words and is_same_turn:
            turns[-1].append(segment)
        else:
            turns.append([segment])
    return turns


def _iter_sentences(words: list[Word]) -> Iterator[list[Word]]:
    first = 0
    for index in range(1, len(words) + 1):
        if index == len(words) or _is_sentence_boundary(words[index - 1], words[index]):
            yield words[first:index]
            first = index


def _is_sentence_boundary(word: Word, next_word: Word) -> bool:
    pause_seconds = next_word.start - word.end
    if pause_seconds >= LONG_PAUSE_SECONDS:
        return True
    if not SENTENCE_END.search(word.occurrence):
        return False
    is_ambiguous = next_word.occurrence[:1].islower() or ABBREVIATION.fullmatch(word.occurrence)
    return pause_seconds >= SHORT_PAUSE_SECONDS or not is_ambiguous


def _split_long_sentence(words: list[Word]) -> Iterator[list[Word]]:
    """Split greedily, at the best boundary within the duration and word limits."""
    first = 0
    while first < len(words):
        max_end = words[first].start + MAX_SEGMENT_SECONDS
        stop = first + 1
        while stop < min(len(words), first + MAX_SEGMENT_WORDS) and words[stop].end <= max_end:
            stop += 1
        if stop < len(words):
            # The margin prevents a very short segment on either side.
            margin = (stop - first) // 4
            candidates = range(first + max(margin, 1), min(stop, len(words) - margin) + 1)
            stop = max(
                candidates,
                key=lambda index: (_score_boundary(words[index - 1], words[index]), index),
            )
        yield words[first:stop]
        first = stop


def _score_boundary(word: Word, next_word: Word) -> float:
    """Return the pause between two words in seconds, plus a bonus if a clause ends there."""
    bonus = CLAUSE_BONUS_SECONDS if CLAUSE_END.search(word.occurrence) else 0.0
    return next_word.start - word.end + bonus
