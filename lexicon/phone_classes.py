"""Natural classes of phones, by name."""

from collections.abc import Callable, Iterable

from lexicon.exceptions import LexiconError
from lexicon.ipa import CONSONANTS, VOWELS, get_manner, is_vowel, split_ipa_segments

AFFRICATE_PREFIXES = ("ts", "tʃ", "tɕ", "tʂ", "dz", "dʒ", "dʑ", "dʐ")
# Of the values in `VOWELS` and `CONSONANTS`.
MAX_HIGH_VOWEL_HEIGHT, MIN_LOW_VOWEL_HEIGHT = 1, 4.9
MAX_FRONT_VOWEL_BACKNESS, MIN_BACK_VOWEL_BACKNESS = 1, 3
PLACES = {
    "labial": range(2),
    "coronal": range(2, 5),
    "dorsal": range(5, 9),
    "glottal": range(9, 10),
}


def find_class_members(class_names: Iterable[str], inventory: Iterable[str]) -> frozenset[str]:
    """Return the phones of `inventory` that are in every one of the classes."""
    members = frozenset(inventory)
    for name in class_names:
        if name not in PHONE_CLASSES:
            raise LexiconError(
                "“%(name)s” is not a class of phones. The classes are: %(names)s.",
                name=name[:20],
                names=", ".join(PHONE_CLASSES),
            )
        members = frozenset(filter(PHONE_CLASSES[name], members))
    return members


def _get_base_symbol(phone: str) -> str:
    """A diphthong or an affricate is classified by its first symbol."""
    return split_ipa_segments(phone)[0][0]


def _build_manner_test(*manners: str) -> Callable[[str], bool]:
    return lambda phone: get_manner(phone) in manners and not _is_affricate(phone)


def _build_place_test(places: range) -> Callable[[str], bool]:
    return lambda phone: not is_vowel(phone) and CONSONANTS[_get_base_symbol(phone)][1] in places


def _build_vowel_test(feature_index: int, test: Callable[[float], bool]) -> Callable[[str], bool]:
    return lambda phone: is_vowel(phone) and test(VOWELS[_get_base_symbol(phone)][feature_index])


def _is_affricate(phone: str) -> bool:
    return split_ipa_segments(phone)[0].startswith(AFFRICATE_PREFIXES)


def _is_voiced(phone: str) -> bool:
    # A ring marks devoicing.
    return "\u030a" not in phone and (
        is_vowel(phone) or bool(CONSONANTS[_get_base_symbol(phone)][2])
    )


PHONE_CLASSES: dict[str, Callable[[str], bool]] = {
    "any": lambda phone: True,
    "vowel": is_vowel,
    "consonant": lambda phone: not is_vowel(phone),
    "stop": _build_manner_test("stop"),
    "affricate": _is_affricate,
    "fricative": _build_manner_test("fricative"),
    "nasal": _build_manner_test("nasal"),
    "liquid": _build_manner_test("rhotic", "lateral"),
    "glide": _build_manner_test("glide"),
    **{name: _build_place_test(places) for name, places in PLACES.items()},
    "voiced": _is_voiced,
    "voiceless": lambda phone: not _is_voiced(phone),
    "high": _build_vowel_test(0, lambda height: height <= MAX_HIGH_VOWEL_HEIGHT),
    "mid": _build_vowel_test(
        0, lambda height: MAX_HIGH_VOWEL_HEIGHT < height < MIN_LOW_VOWEL_HEIGHT
    ),
    "low": _build_vowel_test(0, lambda height: height >= MIN_LOW_VOWEL_HEIGHT),
    "front": _build_vowel_test(1, lambda backness: backness <= MAX_FRONT_VOWEL_BACKNESS),
    "back": _build_vowel_test(1, lambda backness: backness >= MIN_BACK_VOWEL_BACKNESS),
    "rounded": _build_vowel_test(2, lambda rounding: rounding == 1),
    "long": lambda phone: "ː" in phone,
}
