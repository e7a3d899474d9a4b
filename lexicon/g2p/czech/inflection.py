"""Derives the pronunciation of a Czech name's inflected forms from the entry for one form."""

from collections.abc import Iterator
from functools import partial

from lexicon.g2p.czech.alphabet import VOICELESS, VOWELS, decode_phones, encode_phones
from lexicon.g2p.czech.rules import apply_phonology, convert_graphemes, voice_final_obstruents
from lexicon.inflection import BaseForm
from lexicon.ipa import Phones

NOUN_ENDINGS = "a e ě i í o u y ou em ovi ové ů ům ech ích ách ám ami mi m ho mu"
POSSESSIVE_ENDINGS = "o a u y ě i é á ou ým ých ými"
ADJECTIVE_ENDINGS = "ý á é ého ému ém ým ou í ých ými y"
ENDINGS = frozenset(
    [
        "",
        "ův",
        "in",
        *NOUN_ENDINGS.split(),
        *(suffix + ending for suffix in ("ov", "in") for ending in POSSESSIVE_ENDINGS.split()),
        *(suffix + ending for suffix in ("sk", "ovsk") for ending in ADJECTIVE_ENDINGS.split()),
    ]
)
# The endings with which a name commonly first occurs, and so gets its entry.
FREQUENT_ENDINGS = "e a o y i u em ovi ová ové ovou ův ova ovo ovy ho mu m ou"
ENTRY_ENDINGS = ("", *FREQUENT_ENDINGS.split())
MAX_ENDING_LENGTH = max(map(len, ENDINGS))
# In letters. A stem may be one shorter in a capitalized word, or before a long ending.
MIN_STEM_LENGTH = 4


def find_czech_base_forms(wordform: str, is_name: bool) -> Iterator[BaseForm]:
    for ending_length in range(min(MAX_ENDING_LENGTH, len(wordform)) + 1):
        stem_length = len(wordform) - ending_length
        stem, ending = wordform[:stem_length], wordform[stem_length:]
        if ending in ENDINGS and stem_length >= MIN_STEM_LENGTH - (is_name or ending_length > 2):
            for entry_ending in ENTRY_ENDINGS:
                if entry_ending != ending:
                    yield stem + entry_ending, partial(_replace_ending, stem, entry_ending, ending)


def _replace_ending(stem: str, entry_ending: str, ending: str, phones: Phones) -> list[Phones]:
    """Return the variants of `stem + ending`, given the `phones` of `stem + entry_ending`."""
    return [
        decode_phones(surface_codes)
        for stem_codes in _extract_stem_codes(stem, entry_ending, encode_phones(phones))
        for word_codes in _append_ending(stem_codes, ending)
        for surface_codes, _ in apply_phonology(word_codes)[:1]
    ]


def _extract_stem_codes(stem: str, entry_ending: str, codes: str) -> list[str]:
    if entry_ending:
        ending_codes = apply_phonology(convert_graphemes(entry_ending))[0][0]
        if codes.endswith(ending_codes) and codes != ending_codes:
            return [codes.removesuffix(ending_codes)]
        if entry_ending != "e":
            return []
    last_letter = stem.removesuffix("e")[-1]
    if codes[-1] in VOICELESS:
        # Only the spelling shows whether the last phone underwent final devoicing.
        if last_letter in "bdďgvwzžřj":
            return [voice_final_obstruents(codes), codes]
        return [codes, codes[:-1] + "z"] if last_letter == codes[-1] == "s" else [codes]
    if codes[-1] in VOWELS and not entry_ending and stem[-1] in "dtsxzr":
        # A silent final letter is pronounced before an ending: Diderot, Diderotovi.
        return [codes + convert_graphemes(stem[-1]), codes]
    return [codes]


def _append_ending(codes: str, ending: str) -> list[str]:
    """Return the codes of the stem with `ending`, or nothing if the ending cannot follow it."""
    if ending.startswith(("ě", "i", "í")) and codes[-1] in "dtnm":
        return [codes[:-1] + convert_graphemes(codes[-1] + ending)]
    if ending.startswith("ě") and codes[-1] not in "bpvf":
        return []
    if ending.startswith("m") and codes[-1] not in VOWELS:
        return []
    return [codes + convert_graphemes(ending)]
