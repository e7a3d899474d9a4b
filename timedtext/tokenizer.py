"""The tokenizer that every package uses.

A token is one spoken unit with its surrounding punctuation. It may contain spaces (`[door slams]`,
`10 000`, `bonjour !`). In a script without spaces, it keeps a trailing space that the text had.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, starmap
from operator import add

import regex

from timedtext.marks import is_mark, iter_marks

SPOKEN_SYMBOLS = r"%‰&§+=×÷±°@#©№\p{Sc}"
SPOKEN_CHARACTER = rf"[\p{{L}}\p{{N}}{SPOKEN_SYMBOLS}]"

# Thai, Lao, Khmer and Burmese.
SOUTHEAST_ASIAN = r"[\p{Line_Break=Complex_Context}&&\p{L}]"
# A letter of a script that is written without spaces.
UNSPACED = rf"[[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ー\p{{Tibetan}}{SOUTHEAST_ASIAN}]&&\p{{L}}]"
# No such letter has a lower code point.
FIRST_UNSPACED = "\u0e00"
# Two occurrences without a match are separated by a space: the class has every UNSPACED letter and
# the em dash. `re` searches for it several times as fast as `regex`.
MAY_BE_UNSPACED = re.compile(rf"[{FIRST_UNSPACED}-\u1dff—\u2e80-\U0010ffff]")
LEADING_VOWEL = r"\p{Logical_Order_Exception}"
TRAILING_VOWEL = "[ะาำๅๆະາຳຽໆ]"
# Word boundaries in these scripts need a dictionary, so the token is an orthographic syllable.
SYLLABLE = rf"""
    {LEADING_VOWEL}? {SOUTHEAST_ASIAN}
    (?: \p{{M}} | {TRAILING_VOWEL}
      | (?<=[\u17d2\u1039]) {SOUTHEAST_ASIAN}
      | {SOUTHEAST_ASIAN} (?=[\u0e4c\u103a\u17cb])
      | [[\p{{Thai}}\p{{Lao}}\p{{Khmer}}]&&\p{{L}}--{LEADING_VOWEL}] (?!\p{{M}}|{TRAILING_VOWEL})
    )*
"""
# A run of spoken characters. A token has at least one core or a mark, plus punctuation.
TOKEN_CORE = regex.compile(
    rf"""
      (?<!\d[.,:]) [1-9]\d{{0,2}} (?:\ \d{{3}}){{1,5}} (?!\d)
    | {SYLLABLE}
    | \p{{Hiragana}} [\p{{Hiragana}}ー\p{{M}}]* (?<={UNSPACED}\p{{M}}*)
    | \p{{Katakana}} [\p{{Katakana}}ー\p{{M}}]* (?<={UNSPACED}\p{{M}}*)
    | (?:[\p{{Tibetan}}&&\p{{L}}] \p{{M}}*)+
    | {UNSPACED} [々\p{{M}}]*
    | (?:[{SPOKEN_CHARACTER}--{UNSPACED}] \p{{M}}*)+
    """,
    regex.V1 | regex.VERBOSE,
)
OPENING_PUNCTUATION = r"[\p{Ps}«¿¡]"
SPACED_BOUNDARY = regex.compile(rf" (?={OPENING_PUNCTUATION}|[^ ]*$)")
UNSPACED_BOUNDARY = regex.compile(rf"(?={OPENING_PUNCTUATION}|“|$)")
# Punctuation that separates two words without a space: "book...and", "this--that".
WORD_BREAK = regex.compile(r"\.\.|--|…")
ENDS_UNSPACED = regex.compile(
    rf"(?r)(?:{UNSPACED}[^{SPOKEN_CHARACTER}]*|[\p{{L}}\p{{M}}]—)$", regex.V1
)
STARTS_UNSPACED = regex.compile(rf"[^{SPOKEN_CHARACTER}\[<]*{UNSPACED}", regex.V1)

WHITESPACE = regex.compile(r"[\s\p{Cc}]+")
# The joiners U+200C and U+200D are excluded: they are part of Persian and Indic spelling.
FORMAT_CHARACTER = regex.compile(r"[\p{Cf}--\u200c\u200d]", regex.V1)
TO_ASCII_PUNCTUATION = str.maketrans({**dict.fromkeys("’‘ʼ`´", "'"), **dict.fromkeys("‐‑−", "-")})
WORDFORM = regex.compile(
    rf"(?:-(?=\d))?{SPOKEN_CHARACTER}(?:.*{SPOKEN_CHARACTER})?\p{{M}}*(?:(?<!\d)-(?!-))?",
    regex.V1 | regex.DOTALL,
)


def tokenize(text: str) -> list[str]:
    """Split `text` into occurrences: words as written, with case and attached punctuation."""
    text = unicodedata.normalize("NFC", text)
    if text.isalpha() and not MAY_BE_UNSPACED.search(text):
        return [text]
    text = WHITESPACE.sub(" ", text).strip(" ")
    occurrences = []
    start = 0
    left = None
    for right in _iter_cores(text):
        if left and (boundary := _find_boundary(text, left, right)):
            occurrences.append(text[start : boundary[0]])
            start = boundary[1]
        left = right
    return [*occurrences, text[start:]] if text else []


def _iter_cores(text: str) -> Iterator[regex.Match[str]]:
    """Yield the marks and the cores between them."""
    offset = 0
    for mark in iter_marks(text):
        yield from TOKEN_CORE.finditer(text, offset, mark.start())
        yield mark
        offset = mark.end()
    yield from TOKEN_CORE.finditer(text, offset)


def _find_boundary(
    text: str, left: regex.Match[str], right: regex.Match[str]
) -> tuple[int, int] | None:
    """Return the offsets where one token ends and the next starts, between two adjacent cores.

    Return None if both cores belong to the same token.
    """
    space = SPACED_BOUNDARY.search(text, left.end(), right.start())
    boundary = space or UNSPACED_BOUNDARY.search(text, left.end(), right.start())
    assert boundary
    if not get_separator(text[left.start() : boundary.start()], text[boundary.end() : right.end()]):
        return boundary.end(), boundary.end()
    if space or left.re is not TOKEN_CORE or right.re is not TOKEN_CORE:
        return boundary.span()
    is_number_range = left[0][-1].isdigit() and right[0][0].isdigit()
    has_break = not is_number_range and WORD_BREAK.search(text, left.end(), right.start())
    return boundary.span() if has_break else None


def to_wordform(occurrence: str) -> str:
    """Return `occurrence` in lower case, without attached punctuation.

    A mark keeps its brackets and a truncated word its hyphen: `pro-` is not `pro`.
    """
    return unicodedata.normalize("NFC", strip_punctuation(occurrence).replace("İ", "i").lower())


def strip_punctuation(occurrence: str) -> str:
    """Return the wordform of `occurrence` in its original case."""
    text = unicodedata.normalize("NFC", occurrence).translate(TO_ASCII_PUNCTUATION)
    if text.isalpha():
        return text
    match = _find_wordform(FORMAT_CHARACTER.sub("", text))
    if match is None:
        return ""
    return match[0].replace(" ", "") if match.re is WORDFORM else match[0]


def _find_wordform(text: str) -> regex.Match[str] | None:
    """Return the mark or the word in `text`, whichever starts first."""
    word, mark = WORDFORM.search(text), next(iter_marks(text), None)
    return mark if mark and (not word or mark.start() < word.start()) else word


def split_punctuation(occurrence: str) -> tuple[str, str, str]:
    """Return the leading punctuation, the word and the trailing punctuation, all as written."""
    match = _find_wordform(occurrence.translate(TO_ASCII_PUNCTUATION))
    start, end = match.span() if match else (0, 0)
    return occurrence[:start], occurrence[start:end], occurrence[end:]


def get_separator(left: str, right: str) -> str:
    """Return the text between two occurrences: a space, or nothing in a script without spaces."""
    if left.endswith(" "):
        return ""
    if not MAY_BE_UNSPACED.search(left + right):
        return " "
    return "" if ENDS_UNSPACED.match(left) or STARTS_UNSPACED.match(right) else " "


def list_separators(occurrences: Sequence[str]) -> list[str]:
    """Return the separator between each two consecutive occurrences."""
    if _is_space_separated(" ".join(occurrences)):
        return [" "] * (len(occurrences) - 1)
    return list(starmap(get_separator, pairwise(occurrences)))


def append_separators(occurrences: Sequence[str]) -> list[str]:
    """Return each occurrence with the separator that follows it. The last one has none."""
    return list(map(add, occurrences, [*list_separators(occurrences), ""], strict=False))


def join_occurrences(occurrences: Iterable[str]) -> str:
    """Return the text that `tokenize` splits into `occurrences`."""
    occurrences = list(occurrences)
    if not _is_space_separated(text := " ".join(occurrences)):
        text = "".join(append_separators(occurrences))
    return text.rstrip(" ")


def _is_space_separated(joined_text: str) -> bool:
    """Return True only if each separator is a space. `joined_text` is joined with spaces."""
    return "  " not in joined_text and not MAY_BE_UNSPACED.search(joined_text)


def is_wildcard(occurrence: str) -> bool:
    """Return whether `occurrence` marks audio that is not a whole word: `[unclear]`, `pro-`."""
    if occurrence.isalpha():
        return False
    word = strip_punctuation(occurrence)
    return not word or word.endswith("-") or is_mark(word)
