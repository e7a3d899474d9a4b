"""Compares a text with the transducer's hypothesis, and scores each hunk in which they differ."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import isfinite

import numpy as np

from aligner.transducer.greedy import HypothesisWord, extract_words
from aligner.transducer.network import Transducer
from aligner.transducer.output import FRAME_SECONDS, TransducerOutput
from aligner.transducer.scoring import extract_letters, score_letters
from scoring.diff import find_matches
from timedtext.records import Word

# Equal words match only if they are at most this far apart.
MATCH_TOLERANCE_SECONDS = 0.4
# An adjacent word of the hypothesis is scored with a hunk if it is at most this far away.
MAX_CONTEXT_PAUSE_SECONDS = 0.6
# Without an adjacent word, this much audio is scored on that side.
PADDING_FRAMES = 4
HISTORY_TOKEN_COUNT = 6
# A larger hunk takes too long to score, and usually means that the recognizer has failed.
MAX_HUNK_WORD_COUNT, MAX_HUNK_SECONDS = 4, 3.0


@dataclass(frozen=True, slots=True)
class TextWord:
    word: Word
    # The index in the passage, or None for a neighbor.
    index: int | None
    # Whether the transducer can be expected to write the word as it is spelled.
    is_scorable: bool = True


@dataclass(frozen=True, slots=True)
class ComparedHunk:
    """Words of the passage, and the hypothesis's words for the same audio. Either may be empty."""

    text: Sequence[TextWord]
    hypothesis: Sequence[HypothesisWord]
    # How much more probable the hypothesis is, in nats, or None if the hunk cannot be scored.
    deficit: float | None

    @property
    def text_letters(self) -> str:
        return _join_text_letters(self.text)

    @property
    def hypothesis_letters(self) -> str:
        return _join_hypothesis_letters(self.hypothesis)


class HypothesisComparison:
    def __init__(
        self, transducer: Transducer, output: TransducerOutput, fillers: Container[str]
    ) -> None:
        """The hypothesis's words whose letters are in `fillers` are ignored."""
        self._transducer, self._output = transducer, output
        words = extract_words(transducer, output)
        self._words = [word for word in words if extract_letters(word.text) not in fillers]
        self._filler_words = [word for word in words if extract_letters(word.text) in fillers]

    def iter_hunks(
        self, text: Sequence[TextWord], start: float, end: float
    ) -> Iterator[ComparedHunk]:
        """Yield hunks that cover the passage's words, and the hypothesis from `start` to `end`.

        A word that matches is a hunk of its own, with a deficit of 0.
        """
        matches = [(-1, -1), *self._find_matches(text, start, end), (len(text), len(self._words))]
        for (text_start, word_start), (text_end, word_end) in pairwise(matches):
            hunk_text = [item for item in text[text_start + 1 : text_end] if item.index is not None]
            indices = [
                index
                for index in range(word_start + 1, word_end)
                if start <= (self._words[index].start + self._words[index].end) / 2 <= end
            ]
            if hunk_text or indices:
                hypothesis = [self._words[index] for index in indices]
                yield ComparedHunk(hunk_text, hypothesis, self._score_hunk(hunk_text, hypothesis))
            if text_end < len(text) and text[text_end].index is not None:
                yield ComparedHunk([text[text_end]], [self._words[word_end]], 0.0)

    def _find_matches(
        self, text: Sequence[TextWord], start: float, end: float
    ) -> Iterator[tuple[int, int]]:
        if text:
            start, end = min(start, text[0].word.start), max(end, text[-1].word.end)
        indices = [index for index, word in enumerate(self._words) if _is_near(word, start, end)]
        for text_index, position in find_matches(
            [extract_letters(item.word.occurrence) for item in text],
            [extract_letters(self._words[index].text) for index in indices],
        ):
            word = text[text_index].word
            if _is_near(self._words[indices[position]], word.start, word.end):
                yield text_index, indices[position]

    def _score_hunk(
        self, text: Sequence[TextWord], hypothesis: Sequence[HypothesisWord]
    ) -> float | None:
        letters, hypothesis_letters = _join_text_letters(text), _join_hypothesis_letters(hypothesis)
        if letters == hypothesis_letters:
            return 0.0
        words: list[Word | HypothesisWord] = [*(item.word for item in text), *hypothesis]
        start, end = min(word.start for word in words), max(word.end for word in words)
        if (
            not all(item.is_scorable for item in text)
            # The transducer writes numerals in digits or in words, as it chooses.
            or any(map(str.isdecimal, letters + hypothesis_letters))
            or max(len(text), len(hypothesis)) > MAX_HUNK_WORD_COUNT
            or end - start > MAX_HUNK_SECONDS
        ):
            return None
        start_frame, end_frame, prefix, suffix = self._find_context(hypothesis, start, end)
        # The text may omit a filler, which its path would have to pay for.
        if start_frame >= end_frame or any(
            start_frame <= word.start_frame < end_frame for word in self._filler_words
        ):
            return None
        tokens = self._output.tokens
        history = tokens["id"][tokens["frame"] < start_frame][-HISTORY_TOKEN_COUNT:].tolist()
        frames = self._output.frames[start_frame:end_frame].tobytes()
        score = _score_frames(self._transducer, frames, tuple(history), prefix + letters + suffix)
        deficit = float(self._output.path_log_probs[start_frame:end_frame].sum()) - score
        return deficit if isfinite(deficit) else None

    def _find_context(
        self, hypothesis: Sequence[HypothesisWord], start: float, end: float
    ) -> tuple[int, int, str, str]:
        """Return the frames to score for a hunk, and the letters before and after it in them."""
        middle = hypothesis[0].start if hypothesis else (start + end) / 2
        others = [word for word in self._words if word not in hypothesis]
        left = next((word for word in others[::-1] if word.start + word.end < 2 * middle), None)
        right = next((word for word in others if word.start + word.end >= 2 * middle), None)
        start_frame = max(self._round_to_frame(start) - PADDING_FRAMES, 0)
        end_frame = min(self._round_to_frame(end) + PADDING_FRAMES, len(self._output.frames))
        prefix = suffix = ""
        if left and start - left.end <= MAX_CONTEXT_PAUSE_SECONDS:
            start_frame, prefix = left.start_frame, extract_letters(left.text)
        if right and right.start - end <= MAX_CONTEXT_PAUSE_SECONDS:
            end_frame, suffix = right.end_frame, extract_letters(right.text)
        return start_frame, end_frame, prefix, suffix

    def _round_to_frame(self, seconds: float) -> int:
        return round((seconds - self._output.start) / FRAME_SECONDS)


def _is_near(word: HypothesisWord, start: float, end: float) -> bool:
    return max(word.start - end, start - word.end) <= MATCH_TOLERANCE_SECONDS


def _join_text_letters(text: Sequence[TextWord]) -> str:
    return extract_letters("".join(item.word.occurrence for item in text))


def _join_hypothesis_letters(words: Sequence[HypothesisWord]) -> str:
    return extract_letters("".join(word.text for word in words))


# Texts for the same audio share most of their hunks, as do attempts at one edit.
@lru_cache(256)
def _score_frames(
    transducer: Transducer, frames: bytes, history: tuple[int, ...], letters: str
) -> float:
    width = len(transducer.initial_state.output)
    rows = np.frombuffer(frames, np.float16).reshape(-1, width).astype(np.float32)
    return score_letters(transducer, rows, history, letters)
