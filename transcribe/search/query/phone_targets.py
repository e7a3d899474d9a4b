"""Converts a sequence of phones and phone classes to a target of index keys."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from itertools import accumulate, chain

import regex

from lexicon.base import Language
from lexicon.exceptions import LexiconError
from lexicon.ipa import Phones
from lexicon.phone_classes import find_class_members
from transcribe.core.exceptions import ServiceError
from transcribe.search.analysis.keys import WINDOW_SIZES, WORD_END_MARKER, KeyKind, encode_phones
from transcribe.search.query.key_patterns import PhonePattern
from transcribe.search.query.parser import PHONE_CLASS_PATTERN
from transcribe.search.query.plans import Pattern, Target, TermConstraint
from transcribe.search.query.targets import iter_partitions

# The phones that match at each position.
type PhoneSets = tuple[frozenset[str], ...]
type PhoneParser = Callable[[str], Phones]

MAX_QUERY_PHONE_COUNT = 20
# For a sequence with classes: its positions, and the phone sequences that it denotes.
MAX_CLASS_SEQUENCE_LENGTH = 8
MAX_COMBINATION_COUNT = 200_000
WORD_BOUNDARY = "#"
ITEM_PATTERN = regex.compile(rf"{PHONE_CLASS_PATTERN.pattern}|[^\s<\[]+|\S")


def build_phone_target(text: str, language: Language) -> Target:
    """Return a target for a phone sequence, which may start and end inside a word."""
    max_word_count = WINDOW_SIZES[KeyKind.PHONES]
    parse_phones = language.build_phone_parser([regex.sub(r"<[^<>]*>|[\[\]#]", " ", text)])
    groups = [
        _parse_phone_sets(group, language, parse_phones)
        for group in text.split(WORD_BOUNDARY)
        if group.strip()
    ]
    phone_sets = tuple(chain.from_iterable(groups))
    if len(phone_sets) > MAX_QUERY_PHONE_COUNT or len(groups) > max_word_count:
        raise ServiceError(
            "A sequence may have %(limit)d phones at most, in up to three words.",
            limit=MAX_QUERY_PHONE_COUNT,
        )
    combination_count = math.prod(map(len, phone_sets))
    if combination_count > MAX_COMBINATION_COUNT or (
        combination_count > 1 and len(phone_sets) > MAX_CLASS_SEQUENCE_LENGTH
    ):
        raise ServiceError(
            "A sequence with classes may have %(length)d phones and %(count)d combinations at most."
            " Make it shorter, or its classes narrower.",
            length=MAX_CLASS_SEQUENCE_LENGTH,
            count=MAX_COMBINATION_COUNT,
        )
    required_boundaries = set(accumulate(map(len, groups)))
    starts_word = text.lstrip().startswith(WORD_BOUNDARY)
    ends_word = text.rstrip().endswith(WORD_BOUNDARY)
    return tuple(
        _build_phone_pattern(words, starts_word, ends_word)
        for word_count in range(1, max_word_count + 1)
        for words in iter_partitions(phone_sets, word_count)
        if required_boundaries.issubset(accumulate(map(len, words)))
    )


def _parse_phone_sets(text: str, language: Language, parse_phones: PhoneParser) -> PhoneSets:
    phone_sets: list[frozenset[str]] = []
    for item in ITEM_PATTERN.findall(text):
        if not PHONE_CLASS_PATTERN.fullmatch(item):
            _validate_diacritics([item], parse_phones)
            phone_sets += (frozenset([phone]) for phone in parse_phones(item))
        elif item.startswith("["):
            _validate_diacritics(item[1:-1].split(), parse_phones)
            phone_sets.append(frozenset(parse_phones(item[1:-1])))
        elif members := find_class_members(item[1:-1].lower().split(), language.inventory):
            phone_sets.append(members)
        else:
            raise LexiconError("“%(symbol)s” is not a phone of this language.", symbol=item[:40])
    if not phone_sets:
        raise LexiconError("There are no phones.")
    return tuple(phone_sets)


def _validate_diacritics(symbols: Sequence[str], parse_phones: PhoneParser) -> None:
    """Raise `LexiconError` for an accented letter that is parsed as its base letter."""
    for symbol in symbols:
        letters = unicodedata.normalize("NFC", symbol)
        base_letters = "".join(unicodedata.normalize("NFD", letter)[0] for letter in letters)
        if base_letters == letters:
            continue
        try:
            base_phones = parse_phones(base_letters)
        except LexiconError:
            continue
        if parse_phones(symbol) == base_phones:
            raise LexiconError("“%(symbol)s” is not a phone of this language.", symbol=symbol[:20])


def _build_phone_pattern(words: Sequence[PhoneSets], starts_word: bool, ends_word: bool) -> Pattern:
    """Return a pattern for consecutive words that contain these phones.

    The first word may have more phones before them unless `starts_word`, and the last word may
    have more after them unless `ends_word`.
    """
    constraints = []
    for distance, phone_sets in enumerate(words):
        key_kinds = [KeyKind.PHONES]
        if distance == 0 and not starts_word:
            key_kinds.append(KeyKind.PHONE_SUFFIX)
        is_complete = ends_word or distance < len(words) - 1
        constraints.append(_build_constraint(distance, key_kinds, phone_sets, is_complete))
    return tuple(constraints)


def _build_constraint(
    distance: int, key_kinds: Sequence[str], phone_sets: PhoneSets, ends_word: bool
) -> TermConstraint:
    if any(len(phones) > 1 for phones in phone_sets):
        patterns = tuple(PhonePattern(kind, phone_sets, ends_word) for kind in key_kinds)
        return TermConstraint(distance, key_patterns=patterns)
    prefixes = tuple(kind + encode_phones(chain.from_iterable(phone_sets)) for kind in key_kinds)
    if ends_word:
        return TermConstraint(distance, frozenset(prefix + WORD_END_MARKER for prefix in prefixes))
    return TermConstraint(distance, prefixes=prefixes)
