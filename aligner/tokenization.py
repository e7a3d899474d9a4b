"""Turns transcript words into the aligner's tokens."""

from collections.abc import Sequence

from aligner.types import Token
from lexicon.dictionary import Lexicon
from timedtext.records import Word


def build_tokens(words: Sequence[Word], lexicon: Lexicon) -> list[Token]:
    """Pair each of the consecutive `words` with its pronunciations in that context."""
    pronunciations = lexicon.pronounce([word.occurrence for word in words])
    return list(map(Token, words, pronunciations, strict=True))
