"""Replaces a letter, a digraph or a combining mark in words, as a change of orthography does."""

import unicodedata
from itertools import accumulate

import regex

from lexicon.alphabet import DOTTED_CIRCLE, LETTER_PATTERN
from lexicon.base import Language
from lexicon.exceptions import LexiconError
from lexicon.g2p.table import TableLanguage
from timedtext.tokenizer import TO_ASCII_PUNCTUATION

LETTERS_PATTERN = regex.compile(r"[\p{L}\p{M}'-]{1,30}")


class LetterReplacer:
    """Matching ignores case and Unicode normalization.

    Where `old` is only a part of an accented letter or of a letter table's digraph, it is replaced
    only if that unit's pronunciation stays the same. So "ε" → "ɛ" applies under a tone mark, but
    "n" → "ŋ" leaves "ny", and Czech "c" → "ts" leaves "č".
    """

    def __init__(self, language: Language, old: str, new: str) -> None:
        self._language = language
        self.old, self.new = _parse_letters(old), _parse_letters(new)
        if isinstance(language, TableLanguage) and not _has_letters(language, self.new):
            raise LexiconError(
                "The letter table has no “%(letters)s”. Add it to the table first.",
                letters=unicodedata.normalize("NFC", self.new),
            )

    def replace_letters(self, word: str) -> str:
        """Return `word`, which has no surrounding punctuation, with the replacements in NFC."""
        text = unicodedata.normalize("NFD", word)
        # NFD has no character whose lower case is longer, so both strings have the same offsets.
        folded_text = _fold_text(text)
        if self.old not in folded_text:
            return word
        boundaries = self._find_unit_boundaries(folded_text)
        is_upper = text.isupper() and sum(map(str.isalpha, text)) > 1
        result, position = "", 0
        while (match_start := folded_text.find(self.old, position)) >= 0:
            start = max(offset for offset in boundaries if offset <= match_start)
            end = min(offset for offset in boundaries if offset >= match_start + len(self.old))
            units = text[start:end]
            new_units = self._replace_all(units, is_upper)
            if len(units) > len(self.old) and not self._is_homophone(units, new_units):
                new_units = units
            result += text[position:start] + new_units
            position = end
        return unicodedata.normalize("NFC", result + text[position:])

    def _find_unit_boundaries(self, folded_text: str) -> set[int]:
        """Return the offsets that lie neither before a combining mark nor inside a grapheme."""
        boundaries = {0, *accumulate(map(len, LETTER_PATTERN.findall(folded_text)))}
        if isinstance(self._language, TableLanguage):
            graphemes = self._language.iter_graphemes(folded_text)
            boundaries &= {0, *accumulate(len(letters) for letters, _ in graphemes)}
        return boundaries

    def _replace_all(self, text: str, is_upper: bool) -> str:
        result, position = "", 0
        for match in regex.finditer(regex.escape(self.old), _fold_text(text)):
            is_capitalized = text[match.start()].isupper()
            new = (
                self.new.upper()
                if is_upper
                else self.new.capitalize()
                if is_capitalized
                else self.new
            )
            result += text[position : match.start()] + new
            position = match.end()
        return result + text[position:]

    def _is_homophone(self, old_text: str, new_text: str) -> bool:
        """Text that the language cannot pronounce, such as a mistyped letter, matches any other."""
        old_phones, new_phones = (
            self._language.pronounce_word(unicodedata.normalize("NFC", _fold_text(text)))[:1]
            for text in (old_text, new_text)
        )
        return not old_phones or old_phones == new_phones


def _fold_text(text: str) -> str:
    return text.translate(TO_ASCII_PUNCTUATION).lower()


def _parse_letters(text: str) -> str:
    letters = _fold_text(unicodedata.normalize("NFD", text.strip().replace(DOTTED_CIRCLE, "")))
    if not LETTERS_PATTERN.fullmatch(letters):
        raise LexiconError("Type a letter, a run of letters or an accent in each box.")
    return letters


def _has_letters(language: TableLanguage, letters: str) -> bool:
    table_characters = set("".join(language.table))
    return all(character in table_characters for character in letters if character.isalpha())
