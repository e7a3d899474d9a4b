"""Grapheme-to-phoneme conversion by a letter table, for languages that eSpeak NG lacks."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lexicon.base import MAX_WORD_LENGTH, Language
from lexicon.exceptions import LexiconError
from lexicon.inventory import PhoneInventory
from lexicon.ipa import Phones, is_ipa, is_vowel, normalize_ipa, split_ipa_segments
from lexicon.text_files import read_lexicon_text
from lexicon.variants import (
    Variants,
    assign_rank_costs,
    concatenate_variants,
    select_best,
)
from lexicon.verbalization import Verbalizer
from timedtext.tokenizer import TO_ASCII_PUNCTUATION, to_wordform

# The pronunciations of each grapheme, the likeliest first. "^" and "$" anchor a grapheme.
LetterTable = dict[str, list[Phones]]

# In characters.
MAX_LETTER_TABLE_LENGTH = 1_000_000
MAX_GRAPHEME_LENGTH = 30
SILENCE_MARKS = ("-", "∅")
HEADER = re.compile("letters?|graphemes?|spelling|orthography", re.IGNORECASE)
HEADER_SEARCH_ROW_COUNT = 5
ROW = re.compile(r'[\s,;"]*([^\s,;="]+)"?[\s,;=]*(.*)')
GRAPHEME = re.compile(rf"\^?[^\s^$]{{1,{MAX_GRAPHEME_LENGTH}}}\$?")
# Added for each successive pronunciation of a grapheme.
ALTERNATIVE_COST = 0.7


class _Row(NamedTuple):
    line_number: int
    grapheme: str
    pronunciations: str


def read_letter_table(path: Path) -> str:
    """Return the text of the letter table at `path`, after validating it."""
    text = read_lexicon_text(path)
    parse_letter_table(text)
    return text


def parse_letter_table(text: str) -> LetterTable:
    if len(text) > MAX_LETTER_TABLE_LENGTH:
        raise LexiconError(
            "A letter table may have up to %(max_length)s characters.",
            max_length=f"{MAX_LETTER_TABLE_LENGTH:,}",
        )
    table: LetterTable = {}
    for row in _split_rows(text):
        try:
            table.setdefault(_parse_grapheme(row.grapheme), []).extend(_parse_pronunciations(row))
        except LexiconError as error:
            raise LexiconError(
                "Line %(line_number)s of the letter table: %(cause)s",
                line_number=row.line_number,
                cause=error,
            ) from None
    if not any(phones for pronunciations in table.values() for phones in pronunciations):
        raise LexiconError("The letter table is empty. Give a letter and its sound on each line.")
    return table


def _split_rows(text: str) -> list[_Row]:
    """Return the rows below the header, or all rows if there is no header."""
    rows = [
        _Row(line_number, match[1], match[2])
        for line_number, line in enumerate(text.lstrip("\ufeff").splitlines(), 1)
        if (match := ROW.match(line.partition("#")[0].strip()))
    ]
    for index, row in enumerate(rows[:HEADER_SEARCH_ROW_COUNT]):
        if HEADER.fullmatch(row.grapheme):
            return rows[index + 1 :]
        if HEADER.fullmatch(row.pronunciations.strip(' ",;')):
            raise LexiconError(
                "Line %(line_number)s of the letter table: put the letters first.",
                line_number=row.line_number,
            )
    return rows


def _parse_grapheme(cell: str) -> str:
    if not (GRAPHEME.fullmatch(cell) and cell.replace("\u200c", "").isprintable()):
        raise LexiconError(
            "“%(letters)s” is not a letter or a short run of letters.",
            letters=cell[:MAX_GRAPHEME_LENGTH],
        )
    return unicodedata.normalize("NFD", cell.translate(TO_ASCII_PUNCTUATION).lower())


def _parse_pronunciations(row: _Row) -> list[Phones]:
    cells = [
        text for cell in re.split("[|,;\t]", row.pronunciations) if (text := cell.strip(' "/[]'))
    ]
    pronunciations = [() if cell in SILENCE_MARKS else _parse_ipa(cell) for cell in cells]
    if not pronunciations:
        raise LexiconError(
            "“%(letters)s” has no sound. Write - if it is silent.", letters=row.grapheme
        )
    for cell, phones in zip(cells, pronunciations, strict=True):
        if len(phones) > 2 * len(row.grapheme) + 2 and " " not in cell:
            raise LexiconError(
                "“%(phones)s” is too long for “%(letters)s”. Start a note with #.",
                phones=cell[:20],
                letters=row.grapheme,
            )
    return pronunciations


def _parse_ipa(text: str) -> Phones:
    phones: list[str] = []
    for symbol in text.split():
        if not is_ipa(symbol):
            raise LexiconError("“%(symbol)s” is not an IPA symbol.", symbol=symbol[:20])
        segments = split_ipa_segments(symbol)
        is_diphthong = len(segments) == 2 and all(map(is_vowel, segments))
        phones += [normalize_ipa(symbol)] if is_diphthong else segments
    return tuple(phones)


class TableLanguage(Language):
    def __init__(self, code: str, table: LetterTable, related_language: Language) -> None:
        phone_set = {
            phone for alternatives in table.values() for phones in alternatives for phone in phones
        }
        phone_inventory = PhoneInventory(sorted(phone_set))
        super().__init__(code, related_language.voice, phone_inventory, Verbalizer(code))
        self.table = table
        self._variants_by_grapheme = {
            grapheme: select_best(assign_rank_costs(alternatives, step=ALTERNATIVE_COST))
            for grapheme, alternatives in table.items()
        }
        self._max_grapheme_length = max(map(len, table))
        self._related_language = related_language

    def generate_variants(self, wordform: str) -> Variants:
        parts = self._match_graphemes(wordform) if len(wordform) <= MAX_WORD_LENGTH else []
        return [(phones, cost) for phones, cost in concatenate_variants(parts) if phones]

    def get_substitute(self, phones: Phones) -> Phones:
        return self.map_to_inventory(self._related_language.map_to_inventory(phones)) or phones

    def iter_graphemes(self, word: str) -> Iterator[tuple[str, Variants | None]]:
        """Split a lowercase NFD `word` by longest match, and yield each part with its variants.

        A character that starts no grapheme is a part of its own, with None.
        """
        start = 0
        while start < len(word):
            for end in range(min(len(word), start + self._max_grapheme_length), start, -1):
                letters = word[start:end]
                prefix, suffix = "^" * (start == 0), "$" * (end == len(word))
                keys = (prefix + letters + suffix, prefix + letters, letters + suffix, letters)
                if key := next((key for key in keys if key in self._variants_by_grapheme), None):
                    yield letters, self._variants_by_grapheme[key]
                    break
            else:
                yield word[start], None
            start = end

    def _match_graphemes(self, wordform: str) -> list[Variants]:
        """Return the variants of each grapheme; none if a letter is unknown."""
        parts = []
        for letters, variants in self.iter_graphemes(unicodedata.normalize("NFD", wordform)):
            if variants is not None:
                parts.append(variants)
            # Accents and punctuation that the table lacks are skipped.
            elif letters.isalnum() or to_wordform(letters):
                return []
        return parts
