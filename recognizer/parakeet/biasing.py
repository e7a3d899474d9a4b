"""Token scores that steer decoding toward a language's alphabet and a collection's names."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from aligner.array_types import Float32Array

# Control tokens, such as <unk> and <|en|>.
CONTROL_SUBWORD_PATTERN = re.compile(r"<.+>")
# For a token with a letter outside the alphabet. It is finite because of foreign names.
FOREIGN_LETTER_PENALTY_NATS = 8.0
HOTWORD_BONUS_NATS_PER_CHARACTER = 0.8
# A word that extends a hotword by at most this many letters counts as an inflected form of it.
MAX_SUFFIX_LENGTH = 3


class TokenBias:
    """Scores to add to the tokens' log-probabilities, given the word that is being spelled.

    Hotwords are matched by characters, so in any tokenization and case. A word earns the bonus as
    it spells a hotword's prefix, which keeps it in the beam, and loses it all if it then diverges.
    """

    def __init__(
        self, subwords: Sequence[str], blank_id: int, alphabet: str, hotwords: Sequence[str] = ()
    ) -> None:
        """`subwords` has each token's text, with a leading space if the token starts a word."""
        self._subwords = [subword.lower() for subword in subwords]
        self._blank_id = blank_id
        self._hotwords = {word for hotword in hotwords for word in hotword.lower().split()}
        self._prefixes = {word[:end] for word in self._hotwords for end in range(1, len(word) + 1)}
        letters = set(alphabet).union(*self._hotwords)
        penalties = [_compute_penalty(subword, letters) for subword in self._subwords]
        self._alphabet_scores = -np.array(penalties, np.float32)
        self._alphabet_scores[blank_id] = 0.0
        self._lengths = np.array([len(subword) for subword in self._subwords])
        self._ends_word = np.array([not subword[:1].isalpha() for subword in self._subwords])
        self._ids_by_subword = defaultdict(list)
        for token_id, subword in enumerate(self._subwords):
            self._ids_by_subword[subword].append(token_id)
        first_words = (subword[1:] if subword[:1] == " " else "" for subword in self._subwords)
        self._start_bonuses = np.array([self._get_bonus(word) for word in first_words])

    def extend_word(self, word: str, token_id: int) -> str:
        """Return the unfinished word, in lower case, after `word` is followed by a token."""
        subword = self._subwords[token_id]
        if subword[:1].isalpha() or word + subword in self._prefixes:
            return word + subword
        return subword[1:] if subword[:1] == " " else ""

    def compute_scores(self, word: str) -> Float32Array:
        """Return each token's score after the unfinished `word`, with shape (token_count,)."""
        if not self._hotwords:
            return self._alphabet_scores
        stem_length = self._match_hotword(word)
        suffix_lengths = len(word) - stem_length + self._lengths
        keeps_stem = self._ends_word | (suffix_lengths <= MAX_SUFFIX_LENGTH)
        bonuses = keeps_stem * stem_length * HOTWORD_BONUS_NATS_PER_CHARACTER + self._start_bonuses
        for hotword in self._hotwords:
            if hotword.startswith(word):
                for end in range(len(word) + 1, len(hotword) + 1):
                    token_ids = self._ids_by_subword.get(hotword[len(word) : end], [])
                    bonuses[token_ids] = end * HOTWORD_BONUS_NATS_PER_CHARACTER
        bonuses -= self._get_bonus(word)
        bonuses[self._blank_id] = 0.0
        scores: Float32Array = self._alphabet_scores + bonuses.astype(np.float32)
        return scores

    def compute_final_score(self, word: str) -> float:
        """Return the score for ending the text after `word`, which revokes a prefix's bonus."""
        return self._match_hotword(word) * HOTWORD_BONUS_NATS_PER_CHARACTER - self._get_bonus(word)

    def _get_bonus(self, word: str) -> float:
        length = len(word) if word in self._prefixes else self._match_hotword(word)
        return length * HOTWORD_BONUS_NATS_PER_CHARACTER

    def _match_hotword(self, word: str) -> int:
        """Return the length of the longest hotword of which `word` is a form, or 0."""
        lengths = range(len(word), max(len(word) - MAX_SUFFIX_LENGTH, 1) - 1, -1)
        return next((length for length in lengths if word[:length] in self._hotwords), 0)


def _compute_penalty(subword: str, letters: set[str]) -> float:
    if CONTROL_SUBWORD_PATTERN.fullmatch(subword):
        return math.inf
    is_foreign = any(character.isalpha() and character not in letters for character in subword)
    return FOREIGN_LETTER_PENALTY_NATS if is_foreign else 0.0
