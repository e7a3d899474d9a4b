"""Conversion of text to the tokens that are aligned, according to a profile."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import regex

from scoring.alignment.align import Conventions, is_optional
from scoring.alignment.lattice import EPSILON, MARKERS, join_alternatives, parse_alternatives
from scoring.exceptions import ScoringError
from scoring.normalization.glm import TO_ASCII_UPPER, distribute_parentheses
from scoring.profiles import Profile
from timedtext.marks import is_mark, normalize_mark
from timedtext.tokenizer import SPOKEN_CHARACTER, strip_punctuation, tokenize

if TYPE_CHECKING:
    from lexicon.verbalization import Verbalizer

Words = tuple[str, ...]
TO_ASCII_LOWER = {upper: lower for lower, upper in TO_ASCII_UPPER.items()}
MAX_READING_COUNT = 24
# Matches where a token may contain a space: `[door slams]` and `10 000`.
MULTIWORD_TOKEN_HINT = re.compile(r"[\[<(（]|\d\s\d{3}")
CURRENCY_SYMBOL = regex.compile(r"\p{Sc}")
DIGIT = re.compile(r"\d")
# Combining marks, an apostrophe between letters and a separator between digits are part of a word.
WORD = regex.compile(
    rf"(?:^-(?=\d))?(?:{SPOKEN_CHARACTER}|\p{{M}}|[\u200c\u200d]"
    r"|(?<=[\p{L}\p{M}\d])['·׳״](?=\p{L})|(?<=\d)[.,:/](?=\d))+"
)
UNIT_PATTERNS = {"characters": re.compile("."), "non-ascii": re.compile(r"[\0-~]+|.")}


class _WordCache(dict[str, Words]):
    def __init__(self, compute: Callable[[str], Words]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> Words:
        words = self[key] = self._compute(key)
        return words


class Normalizer:
    def __init__(self, profile: Profile, conventions: Conventions) -> None:
        if profile.numerals == "expand" and not profile.language:
            raise ScoringError("Numerals cannot be expanded without a language.")
        self.profile = profile
        self._conventions = conventions
        self._letter_table = str.maketrans(dict(profile.letters))
        self._get_chunk_tokens = _WordCache(self._tokenize_chunk).__getitem__
        self._split_chunks = _split_chunks if profile.punctuation == "drop" else str.split
        self._replacements = self._build_replacements()
        self._first_words = {phrase[0] for phrase in self._replacements}
        self._max_phrase_length = max(map(len, self._replacements), default=0)

    def __call__(self, text: str, spoken: Iterable[Sequence[str]] = ()) -> list[str]:
        """Return lattice tokens. `spoken` has (occurrence, spoken form) pairs in text order."""
        tokens: list[str] = []
        if self.profile.numerals != "written":
            for occurrence, spoken_form in spoken:
                match = re.search(rf"(?<![^\W_]){re.escape(occurrence)}(?![^\W_])", text)
                if match and "{" not in text:
                    tokens += self._tokenize_markup(text[: match.start()])
                    tokens += join_alternatives(
                        map(self.normalize_words, (spoken_form, occurrence))
                    )
                    text = text[match.end() :]
        tokens = tokens + self._tokenize_markup(text) if tokens else self._tokenize_markup(text)
        if self._replacements and not self._first_words.isdisjoint(tokens):
            tokens = self._apply_replacements(tokens)
        return tokens if self.profile.units == "words" else self._split_into_characters(tokens)

    def normalize_words(self, text: str) -> Words:
        """Return the words of text without markup, before fillers and equivalents are applied."""
        return tuple(chain.from_iterable(map(self._normalize_chunk, self._split_chunks(text))))

    def _tokenize_markup(self, text: str) -> list[str]:
        if self._conventions.optional and not self._conventions.sclite and "(" in text:
            text = distribute_parentheses(text)
        return parse_alternatives(text, self._tokenize_plain_text, self._conventions.markup)

    def _tokenize_plain_text(self, text: str) -> Iterable[str]:
        chunks = self._split_chunks(text)
        if self.profile.numerals == "expand" and CURRENCY_SYMBOL.search(text):
            chunks = self._load_verbalizer().join_scaled_amounts(chunks)
        return chain.from_iterable(map(self._get_chunk_tokens, chunks))

    def _load_verbalizer(self) -> Verbalizer:
        # The lexicon is slow to import, and only the expansion of numerals needs it.
        from lexicon import languages

        return languages.load(self.profile.language).verbalizer

    def _tokenize_chunk(self, chunk: str) -> Words:
        if chunk == "@" and self._conventions.markup:
            return (EPSILON,)
        if self._conventions.optional and is_optional(chunk):
            return _mark_optional(self._normalize_chunk(chunk[1:-1]))
        words = self._normalize_chunk(chunk)
        if self.profile.numerals == "expand" and DIGIT.search(chunk):
            readings = self._load_verbalizer().verbalize_token(chunk, detect_initialisms=False)
            variants = [self.normalize_words(text) for text, _ in readings[:MAX_READING_COUNT]]
            return tuple(join_alternatives(variants or [words]))
        return words

    def _normalize_chunk(self, chunk: str) -> Words:
        profile = self.profile
        if profile.case == "ascii":
            chunk = chunk.translate(TO_ASCII_LOWER)
        else:
            chunk = unicodedata.normalize("NFC", chunk)
        if profile.punctuation == "keep":
            words = [chunk]
        else:
            words = [word for token in tokenize(chunk) for word in self._extract_words(token)]
        if profile.marks == "drop":
            words = [word for word in words if not is_mark(word)]
        if profile.case == "fold":
            words = [self._fold_case(word) for word in words]
        if self._letter_table:
            words = [
                unicodedata.normalize("NFC", word.translate(self._letter_table)) for word in words
            ]
        if profile.script == "latin":
            from scoring.normalization.romanization import romanize

            words = list(map(romanize, words))
        return tuple(filter(None, words))

    def _fold_case(self, word: str) -> str:
        word = word.replace("I", "ı") if self.profile.has_dotless_i else word
        return word.replace("İ", "i").lower()

    def _extract_words(self, token: str) -> list[str]:
        """Return the parts of `token` between punctuation. A fragment keeps its hyphen."""
        stripped = strip_punctuation(token)
        if is_mark(stripped):
            return [normalize_mark(stripped)]
        words = WORD.findall(stripped)
        if words and self._conventions.fragments:
            if stripped.endswith("-"):
                words[-1] += "-"
            elif token.startswith("-") and words[0][0].isalpha():
                words[0] = f"-{words[0]}"
        return words

    def _build_replacements(self) -> dict[Words, Words]:
        """Map each equivalent to its group's first member, and each filler to no words.

        Groups that share a member are merged.
        """
        group_by_member: dict[Words, list[Words]] = {}
        for phrases in self.profile.equivalents:
            members = list(filter(None, map(self.normalize_words, phrases)))
            group = group_by_member.setdefault(members[0], members[:1]) if members else []
            for member in members:
                if group_by_member.get(member) is not group:
                    group += (other_group := group_by_member.get(member, [member]))
                    group_by_member.update(dict.fromkeys(other_group, group))
        fillers = set(filter(None, map(self.normalize_words, self.profile.fillers)))
        # The equivalents of a filler are fillers too.
        filler_targets = {group_by_member[filler][0] for filler in fillers & group_by_member.keys()}
        replacements = {
            member: () if group[0] in filler_targets else group[0]
            for member, group in group_by_member.items()
        }
        replacements |= dict.fromkeys(fillers, ())
        if self._conventions.optional:
            replacements |= {
                _mark_optional(phrase): _mark_optional(target)
                for phrase, target in replacements.items()
            }
        return replacements

    def _apply_replacements(self, words: list[str]) -> list[str]:
        """Replace phrases from left to right, preferring the longest match."""
        result: list[str] = []
        offset = 0
        for start in [index for index, word in enumerate(words) if word in self._first_words]:
            if start < offset:
                continue
            for end in range(min(start + self._max_phrase_length, len(words)), start, -1):
                if (target := self._replacements.get(tuple(words[start:end]))) is not None:
                    result += (*words[offset:start], *target)
                    offset = end
                    break
        return result + words[offset:]

    def _split_into_characters(self, words: list[str]) -> list[str]:
        split_word = UNIT_PATTERNS[self.profile.units].findall
        units: list[str] = []
        for word in words:
            if word in MARKERS:
                units.append(word)
            elif self._conventions.optional and is_optional(word):
                units += _mark_optional(split_word(word[1:-1]))
            else:
                units += split_word(word)
        return units


def _split_chunks(text: str) -> list[str]:
    """Split at whitespace. The slower tokenizer runs only if a token may contain a space."""
    return tokenize(text) if MULTIWORD_TOKEN_HINT.search(text) else text.split()


def _mark_optional(words: Sequence[str]) -> Words:
    return tuple(f"({word})" for word in words)
