"""Construction of segments for formats that have only words."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from timedtext.records import Segment, Transcript, Word
from timedtext.segmentation.fragments import build_segments
from timedtext.segmentation.sentences import split_into_sentences
from timedtext.tokenizer import tokenize

# Punctuation is appended to the previous word only while that word is shorter than this.
MAX_MERGED_CHARACTERS = 100


def group_words_into_segments(speaker_words: Iterable[tuple[str, Word]]) -> list[Segment]:
    """Group (speaker, word) pairs into sentences. No segment mixes manual and automatic words."""
    words_by_speaker = defaultdict(list)
    for speaker, word in speaker_words:
        words_by_speaker[speaker].append(word)
    segments: list[Segment] = []
    for speaker, words in words_by_speaker.items():
        words.sort(key=lambda word: word.start)
        for _, group in groupby(_retokenize_words(words), lambda word: word.manual):
            unsplit_segment = Segment(0, 0, tuple(group), speaker)
            segments += split_into_sentences(Transcript((unsplit_segment,))).segments
    return sort_segments(segments)


def sort_segments(segments: Iterable[Segment]) -> list[Segment]:
    return sorted(segments, key=lambda segment: segment.start)


def _retokenize_words(words: list[Word]) -> list[Word]:
    """Split a word that is several tokens, and merge one that is only punctuation."""
    result: list[Word] = []
    for word in words:
        text = word.occurrence
        if len(occurrences := tokenize(text)) != 1:
            parts = build_segments(text, word.start, word.end)[0].words
            result += (
                replace(part, confidence=word.confidence, origin=word.origin) for part in parts
            )
        elif result and not word.wordform and len(result[-1].occurrence) < MAX_MERGED_CHARACTERS:
            result[-1] = replace(result[-1], occurrence=result[-1].occurrence + occurrences[0])
        else:
            result.append(
                word if occurrences == [text] else replace(word, occurrence=occurrences[0])
            )
    return result
