"""A letter table's characters, and the distinctions of its spelling that alignment ignores."""

import unicodedata
from collections import defaultdict

import regex

from lexicon.base import Language
from lexicon.g2p.table import LetterTable, TableLanguage
from lexicon.ipa import Phones

# The eSpeak NG voices of languages with lexical tone in their spelling.
TONAL_VOICE_PATTERN = regex.compile(r"(cmn|yue|hak|vi|th|my|shn)(-.*)?")
# A letter with its combining marks, or marks alone.
LETTER_PATTERN = regex.compile(r"\P{M}\p{M}*|\p{M}+")
DOTTED_CIRCLE = "◌"


def needs_tone_warning(language: Language) -> bool:
    """Return whether the language's spelling may mark tone, which no inventory has."""
    return isinstance(language, TableLanguage) or bool(
        TONAL_VOICE_PATTERN.fullmatch(language.voice)
    )


def get_special_characters(language: Language) -> list[str]:
    """Return the non-ASCII letters and marks of a letter table, in the table's order."""
    graphemes = map(_format_grapheme, _get_table(language))
    letters = (letter for grapheme in graphemes for letter in LETTER_PATTERN.findall(grapheme))
    return [letter for letter in dict.fromkeys(letters) if not letter.isascii()]


def find_confusable_graphemes(language: Language) -> list[list[str]]:
    """Return the groups of a letter table's graphemes that alignment does not distinguish.

    They have the same best pronunciation, or the same substitute for it.
    """
    groups: dict[Phones, list[str]] = defaultdict(list)
    for key, (phones, *_) in _get_table(language).items():
        # An anchored grapheme has its phones only at a word boundary.
        if phones and key == key.strip("^$"):
            groups[language.get_substitute(phones)].append(_format_grapheme(key))
    return [group for group in groups.values() if len(group) > 1]


def find_silent_graphemes(language: Language) -> list[str]:
    """Return the graphemes of a letter table that may have no phones in some position."""
    table = _get_table(language)
    silent_graphemes = (_format_grapheme(key) for key, variants in table.items() if () in variants)
    return list(dict.fromkeys(silent_graphemes))


def add_mark_carrier(grapheme: str) -> str:
    """Return `grapheme` for display: a leading combining mark gets a dotted circle."""
    return DOTTED_CIRCLE + grapheme if regex.match(r"\p{M}", grapheme) else grapheme


def _get_table(language: Language) -> LetterTable:
    return language.table if isinstance(language, TableLanguage) else {}


def _format_grapheme(key: str) -> str:
    return unicodedata.normalize("NFC", key.strip("^$"))
