"""The keys under which a term is indexed. The first letter of a key is its kind.

A term's index entry also has the keys of the following terms, each prefixed with its distance:
"1lbe" means that the next term is a form of "be". A phrase therefore matches the entry of its first
term, even if it ends in a later segment, and the number of hits is the number of matching entries.

The key format is stored in existing indexes, so a change to it requires reindexing.
"""

from collections.abc import Iterable
from functools import lru_cache
from string import digits

from lexicon.ipa import Phones
from transcribe.search.analysis.lemmas import get_index_roots
from transcribe.search.analysis.phonetics import compute_phonetic_key
from transcribe.search.analysis.terms import extract_terms, strip_diacritics


class KeyKind:
    FORM = "f"
    # A lemma or a stem.
    ROOT = "l"
    PHONETIC = "s"
    # All phones of a word.
    PHONES = "p"
    # The phones of a word from its second or a later phone.
    PHONE_SUFFIX = "t"
    MANUAL = "m"
    AUTOMATIC = "a"
    SPEAKER = "v"


# The number of consecutive terms whose keys an entry has, by kind.
WINDOW_SIZES = {
    KeyKind.FORM: 3,
    KeyKind.ROOT: 4,
    KeyKind.PHONETIC: 3,
    KeyKind.PHONES: 3,
    KeyKind.PHONE_SUFFIX: 1,
    KeyKind.MANUAL: 1,
    KeyKind.AUTOMATIC: 1,
    KeyKind.SPEAKER: 1,
}
MAX_WINDOW_SIZE = max(WINDOW_SIZES.values())
# This limit keeps every key within a search server's maximum token length.
MAX_WORD_PHONE_COUNT = 40
WORD_END_MARKER = "_"
KEY_CACHE_SIZE = 100_000


# The keys of one term.
type TermKeys = frozenset[str]
# For each distance d, a term's space-separated keys for the entry d terms before it, in UTF-8.
type SerializedKeys = tuple[bytes, ...]


def build_form_key(term: str) -> str:
    """Return a key that starts with `term` without diacritics, so prefix search ignores them."""
    stripped_term = strip_diacritics(term)
    return f"{KeyKind.FORM}{stripped_term}{WORD_END_MARKER}{term if term != stripped_term else ''}"


def encode_phones(phones: Iterable[str]) -> str:
    return ".".join([*phones, ""])


@lru_cache(maxsize=KEY_CACHE_SIZE)
def build_written_keys(occurrence: str, language_code: str) -> tuple[TermKeys, ...]:
    """Return the form and root keys of each term in `occurrence`."""
    return tuple(
        frozenset([build_form_key(term), *_build_root_keys(term, language_code)])
        for term in extract_terms(occurrence)
    )


@lru_cache(maxsize=KEY_CACHE_SIZE)
def build_spoken_keys(spoken_form: str, language_code: str) -> tuple[TermKeys, ...]:
    """Return the root keys of each term. With form keys, the query "5" would match "25"."""
    return tuple(
        frozenset(_build_root_keys(term, language_code)) for term in extract_terms(spoken_form)
    )


@lru_cache(maxsize=KEY_CACHE_SIZE)
def build_phone_keys(phones: Phones) -> TermKeys:
    """Return the phonetic, phone sequence and phone suffix keys of one word."""
    phones = phones[:MAX_WORD_PHONE_COUNT]
    if not phones:
        return frozenset()
    phonetic_key = KeyKind.PHONETIC + compute_phonetic_key(phones)
    sequence_key = KeyKind.PHONES + encode_phones(phones) + WORD_END_MARKER
    suffix_keys = (
        KeyKind.PHONE_SUFFIX + encode_phones(phones[index:]) + WORD_END_MARKER
        for index in range(1, len(phones))
    )
    return frozenset([phonetic_key, sequence_key, *suffix_keys])


@lru_cache(maxsize=2 * KEY_CACHE_SIZE)
def serialize_keys(keys: TermKeys) -> SerializedKeys:
    return tuple(
        " ".join([digit + key for key in keys if distance < WINDOW_SIZES[key[0]]]).encode()
        for distance, digit in enumerate(digits[:MAX_WINDOW_SIZE])
    )


@lru_cache(maxsize=KEY_CACHE_SIZE)
def serialize_word_keys(language_code: str, occurrence: str, phones: str) -> SerializedKeys:
    """Return a word's written and phone keys together, or () unless it is exactly one term.

    `phones` is separated by spaces, because the cache compares one string faster than a tuple.
    """
    terms = build_written_keys(occurrence, language_code)
    if len(terms) != 1:
        return ()
    return serialize_keys(terms[0] | build_phone_keys(tuple(phones.split())))


def _build_root_keys(term: str, language_code: str) -> list[str]:
    return [KeyKind.ROOT + root for root in get_index_roots(term, language_code)]
