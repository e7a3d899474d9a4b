"""Manually transcribed utterances, on which recognizers are trained and validated."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from audio.source import AudioSource
from timedtext.records import Word
from timedtext.tokenizer import join_occurrences, strip_punctuation


@dataclass(frozen=True, slots=True)
class Utterance:
    audio: AudioSource
    # In seconds from the start of `audio`.
    start: float
    end: float
    words: Sequence[Word]

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def text(self) -> str:
        return join_spoken_forms(self.words)


def get_spoken_form(word: Word) -> str:
    """Return the word with its punctuation, and with a number or abbreviation spelled out."""
    if not word.spoken:
        return word.occurrence
    return word.occurrence.replace(strip_punctuation(word.occurrence), word.spoken, 1)


def join_spoken_forms(words: Iterable[Word]) -> str:
    return join_occurrences(map(get_spoken_form, words))
