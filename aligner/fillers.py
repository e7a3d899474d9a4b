"""Fillers: hesitation sounds, which a text may include or omit."""

from collections.abc import Iterable
from dataclasses import replace

from lexicon.dictionary import Lexicon, Pronunciation
from scoring.profiles import get_language_profile

# Hesitation spellings that many languages share, with the IPA of their sounds.
UNIVERSAL_FILLERS = {
    "mm": "m",
    "mmm": "m",
    "hm": "h m",
    "hmm": "h m",
    "mhm": "m h m",
    "mm-hmm": "m h m",
    "ehm": "ɛ m",
    "uhm": "ə m",
}


def build_fillers(lexicon: Lexicon, extra_wordforms: Iterable[str] = ()) -> list[Pronunciation]:
    """Return the language's fillers and `extra_wordforms`. `spoken` holds each one's wordform."""
    language = lexicon.language
    fillers = [
        Pronunciation(phones, wordform)
        for wordform, ipa in UNIVERSAL_FILLERS.items()
        if (phones := language.map_to_inventory(ipa.split()))
    ]
    for wordform in dict.fromkeys([*get_language_profile(language.code).fillers, *extra_wordforms]):
        if wordform not in UNIVERSAL_FILLERS:
            [variants] = lexicon.pronounce([wordform])
            fillers += (replace(variant, spoken=wordform) for variant in variants)
    return fillers
