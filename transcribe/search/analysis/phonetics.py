"""Phonetic keys for sound-alike search: one letter per class of easily confused phones."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from lexicon.ipa import compute_phone_distance, split_ipa_segments

# The IPA segments of each class. Any other segment has the class of the nearest one listed.
PHONE_CLASSES = {
    "a": "aæɑʌ", "e": "eɛə", "i": "iɪj", "o": "oɔ", "u": "uʊ", "p": "pb", "t": "tdcɟ", "k": "kɡ",
    "f": "fvw", "s": "sz", "c": "ʃʒ", "h": "xhɦ", "m": "m", "n": "nɲŋ", "r": "r", "l": "l",
}  # fmt: skip
CLASS_BY_IPA_SEGMENT = {
    segment: phone_class for phone_class, segments in PHONE_CLASSES.items() for segment in segments
}
VOWEL_CLASSES = tuple("aeiou")
MIN_FUZZY_KEY_LENGTH = 3


def compute_phonetic_key(phones: Iterable[str]) -> str:
    """Return a key that ignores length, voicing and gemination: "b ɛː z z" gives "pes"."""
    key = ""
    for phone in phones:
        # A schwa after a vowel is an offglide, so "real" and "reel" have the same key.
        if phone != "ə" or not key.endswith(VOWEL_CLASSES):
            key += _classify_phone(phone)
    return _collapse_repeats(key)


def get_single_edit_keys(key: str) -> set[str]:
    """Return `key` and the keys that differ by one substitution, insertion or deletion."""
    return {
        _collapse_repeats(key[:index] + inserted_class + key[index + deleted_count :])
        for index in range(len(key) + 1)
        for deleted_count in (0, 1)
        for inserted_class in ("", *PHONE_CLASSES)
    }


def get_fuzzy_keys(key: str) -> set[str]:
    """Return `key` and the keys that differ by one vowel substitution or one deletion."""
    if len(key) < MIN_FUZZY_KEY_LENGTH:
        return {key}
    return {key} | {
        _collapse_repeats(key[:index] + replacement + key[index + 1 :])
        for index, phone_class in enumerate(key)
        for replacement in ("", *(VOWEL_CLASSES if phone_class in VOWEL_CLASSES else ()))
    }


def _collapse_repeats(key: str) -> str:
    return "".join(phone_class for phone_class, _ in groupby(key))


@lru_cache(maxsize=4096)
def _classify_phone(phone: str) -> str:
    """Return the class of each IPA segment in `phone`; a diphthong or affricate has two."""
    return "".join(map(_classify_ipa_segment, split_ipa_segments(phone)))


def _classify_ipa_segment(segment: str) -> str:
    nearest_segment = min(
        CLASS_BY_IPA_SEGMENT, key=lambda candidate: compute_phone_distance(segment, candidate)
    )
    return CLASS_BY_IPA_SEGMENT[nearest_segment]
