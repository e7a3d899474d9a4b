"""Converts one phrase of a query to a target of index keys, for one language."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice, pairwise, product

import regex

from lexicon.base import Language
from lexicon.ipa import Phones
from timedtext.tokenizer import tokenize
from transcribe.search.analysis.keys import (
    MAX_WORD_PHONE_COUNT,
    KeyKind,
    build_form_key,
)
from transcribe.search.analysis.lemmas import get_query_roots
from transcribe.search.analysis.phonetics import (
    compute_phonetic_key,
    get_fuzzy_keys,
    get_single_edit_keys,
)
from transcribe.search.analysis.terms import extract_terms, strip_diacritics
from transcribe.search.query.automaton import (
    ANY_LETTER,
    LETTER_PATTERN,
    Concatenation,
    LetterSet,
    Repetition,
)
from transcribe.search.query.key_patterns import FormPattern
from transcribe.search.query.parser import WILDCARD_PATTERN
from transcribe.search.query.plans import Pattern, Target, TermConstraint
from transcribe.search.query.regex_parser import parse_regex

# Limits the combinations of verbalizations of the numbers in one phrase.
MAX_PHRASE_VARIANT_COUNT = 24
TERM_WITH_STARS_PATTERN = regex.compile(r"[\p{L}\p{N}\p{M}*]+")
# Lengths of a phonetic key. A single edit to a shorter key gives the key of an unrelated word.
MIN_EDITABLE_KEY_LENGTH = 5
MAX_TWO_WORD_KEY_LENGTH = 16
MAX_THREE_WORD_KEY_LENGTH = 8


def build_word_target(text: str, language: Language, exact: bool) -> Target:
    """Return a target for the words of `text`: any inflected form, or only this one if `exact`."""
    word_variants = [_build_word_variants(word, language, exact) for word in tokenize(text)]
    return tuple(
        _build_pattern(chain.from_iterable(phrase_variant))
        for phrase_variant in islice(product(*word_variants), MAX_PHRASE_VARIANT_COUNT)
    )


def build_regex_target(text: str) -> Target:
    """Return a target for the terms that match the regular expression `text`."""
    return ((TermConstraint(0, key_patterns=(FormPattern(parse_regex(text)),)),),)


def build_phonetic_target(word_pronunciations: Sequence[Sequence[Phones]]) -> Target:
    """Return a sound-alike target, given the pronunciations of each word of a phrase.

    It also matches where a recognizer has joined the words, or split one of them.
    """
    keys_by_word = [
        list(dict.fromkeys(filter(None, map(compute_phonetic_key, pronunciations))))
        for pronunciations in word_pronunciations
    ]
    if not all(keys_by_word):
        return ()
    if len(keys_by_word) == 1:
        phrase_keys, patterns = keys_by_word[0], []
    else:
        phones = (phone for pronunciations in word_pronunciations for phone in pronunciations[0])
        phrase_keys = [compute_phonetic_key(phones)]
        patterns = [_build_pattern(map(_build_phonetic_constraint, keys_by_word))]
    patterns.append((_build_phonetic_constraint(phrase_keys),))
    patterns += (pattern for key in phrase_keys for pattern in _iter_multiword_patterns(key))
    return tuple(dict.fromkeys(patterns))


def _build_word_variants(word: str, language: Language, exact: bool) -> list[list[TermConstraint]]:
    """Return the constraints of `word` as written and, for a number, of each verbalization."""
    if WILDCARD_PATTERN.search(word):
        terms = TERM_WITH_STARS_PATTERN.findall(unicodedata.normalize("NFC", word.lower()))
        return [[_build_wildcard_constraint(term, exact) for term in terms]]
    terms = extract_terms(word)
    constraints = [
        _build_form_constraint(term)
        if exact
        else _build_constraint(KeyKind.ROOT, get_query_roots(term, language.code))
        for term in terms
    ]
    variants = [constraints]
    if terms and "*" in word:
        prefix = KeyKind.FORM + strip_diacritics(terms[-1])
        constraints[-1] = TermConstraint(0, prefixes=(prefix,))
    elif not exact and any(map(str.isdecimal, word)):
        for spoken_form, _cost in language.verbalizer.verbalize_token(word):
            if spoken_terms := extract_terms(spoken_form):
                variants.append(list(map(_build_form_constraint, spoken_terms)))
    return variants


def _build_wildcard_constraint(term: str, exact: bool) -> TermConstraint:
    """A star matches any letters. Diacritics count if `term` has any, or if `exact`."""
    items = (
        Repetition(ANY_LETTER, 0, None) if letter[0] == "*" else LetterSet(frozenset([letter]))
        for letter in LETTER_PATTERN.findall(term)
    )
    ignores_diacritics = not exact and term == strip_diacritics(term)
    return TermConstraint(
        0, key_patterns=(FormPattern(Concatenation(tuple(items)), ignores_diacritics),)
    )


def _build_form_constraint(term: str) -> TermConstraint:
    return TermConstraint(0, frozenset([build_form_key(term)]))


def _build_phonetic_constraint(keys: Sequence[str]) -> TermConstraint:
    """Match any of the phonetic `keys`; a long one also with one edit, or with any suffix."""
    long_keys = [key for key in keys if MIN_EDITABLE_KEY_LENGTH <= len(key) <= MAX_WORD_PHONE_COUNT]
    similar_keys = set(keys).union(*map(get_single_edit_keys, long_keys))
    prefixes = (KeyKind.PHONETIC + key for key in long_keys if len(key) > MIN_EDITABLE_KEY_LENGTH)
    return _build_constraint(KeyKind.PHONETIC, similar_keys)._replace(prefixes=tuple(prefixes))


def _iter_multiword_patterns(key: str) -> Iterator[Pattern]:
    """Yield the patterns that match the phonetic `key` split into two or three words."""
    if not MIN_EDITABLE_KEY_LENGTH <= len(key) <= MAX_TWO_WORD_KEY_LENGTH:
        return
    for left_key, right_key in iter_partitions(key, 2):
        # With its first phone deleted, "a la kok" would match a second time at "la kok".
        fuzzy_left_keys = get_fuzzy_keys(left_key) - {left_key[1:]}
        yield _build_phonetic_pattern([fuzzy_left_keys, {right_key}])
        yield _build_phonetic_pattern([{left_key}, get_fuzzy_keys(right_key)])
    if len(key) <= MAX_THREE_WORD_KEY_LENGTH:
        for word_keys in iter_partitions(key, 3):
            yield _build_phonetic_pattern({word_key} for word_key in word_keys)


def _build_phonetic_pattern(keys_by_word: Iterable[set[str]]) -> Pattern:
    return _build_pattern(_build_constraint(KeyKind.PHONETIC, keys) for keys in keys_by_word)


def iter_partitions[T: (str, tuple[frozenset[str], ...])](
    sequence: T, part_count: int
) -> Iterator[list[T]]:
    """Yield every partition of `sequence` into `part_count` non-empty contiguous parts."""
    split_indexes: tuple[int, ...]
    for split_indexes in combinations(range(1, len(sequence)), part_count - 1):
        boundaries: list[int] = [0, *split_indexes, len(sequence)]
        yield [sequence[start:end] for start, end in pairwise(boundaries)]


def _build_constraint(key_kind: str, values: Iterable[str]) -> TermConstraint:
    return TermConstraint(0, frozenset(key_kind + value for value in values))


def _build_pattern(constraints: Iterable[TermConstraint]) -> Pattern:
    """Return a pattern that applies `constraints` to consecutive terms."""
    return tuple(
        constraint._replace(distance=distance) for distance, constraint in enumerate(constraints)
    )
