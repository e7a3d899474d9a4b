"""Splits text into terms. Transcripts and queries use the same functions."""

import unicodedata
from functools import lru_cache

import regex

from timedtext.tokenizer import to_wordform, tokenize

# In characters. A longer term is truncated.
MAX_TERM_LENGTH = 60
TERM_PATTERN = regex.compile(r"[\p{L}\p{N}\p{M}]+")
# Only in scripts that are also written without them. In Devanagari or Thai, the marks are vowels.
DIACRITIC_PATTERN = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}\p{Arabic}]\p{Mn}*)\p{Mn}"
)
# Letters that have no Unicode decomposition.
BASE_LETTER_TABLE = str.maketrans(
    {"ł": "l", "đ": "d", "ø": "o", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe"}
)


def extract_terms(text: str) -> list[str]:
    """Return the lowercase terms of `text`. "half-past" is two terms, so that "past" matches it."""
    wordforms = " ".join(map(to_wordform, tokenize(text)))
    return [term[:MAX_TERM_LENGTH] for term in TERM_PATTERN.findall(wordforms)]


# A term is stripped for each of its keys.
@lru_cache(maxsize=16)
def strip_diacritics(term: str) -> str:
    if term.isascii():
        return term
    stripped_term = DIACRITIC_PATTERN.sub("", unicodedata.normalize("NFD", term.casefold()))
    return unicodedata.normalize("NFC", stripped_term).translate(BASE_LETTER_TABLE)
