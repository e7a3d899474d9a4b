"""Transliteration to Latin letters, so that a word matches in either script."""

import regex
from anyascii import anyascii

NON_LATIN_RUN = regex.compile(r"(?:[\p{L}--\p{Latin}--\p{Common}]\p{M}*)+", regex.V1)
CONSONANT = r"[\p{Devanagari}&&\p{InSC=Consonant}]\u093c?+"
VOWEL = r"[a\p{InSC=Vowel_Dependent}\p{InSC=Vowel_Independent}]"
# A Devanagari consonant has an inherent schwa. Hindi deletes it at the end of a word and between
# two open syllables, from right to left: कल is kal, and कमरा is kamra.
INHERENT_SCHWA = regex.compile(rf"({CONSONANT})(?![\u094d\p{{InSC=Vowel_Dependent}}])", regex.V1)
FINAL_SCHWA = regex.compile(rf"(?<={VOWEL}.*)a$", regex.V1)
MEDIAL_SCHWA = regex.compile(
    rf"(?r)({VOWEL}ं?{CONSONANT})a(?={CONSONANT}{VOWEL})({CONSONANT})", regex.V1
)
# The spellings that people type, where they differ from anyascii's.
INFORMAL_SPELLINGS = str.maketrans({"ं": "n", "ँ": "n", "च": "ch", "छ": "chh", "श": "sh", "ष": "sh"})


def romanize(word: str) -> str:
    """Transliterate non-Latin letters. Latin letters keep their diacritics."""
    return NON_LATIN_RUN.sub(lambda match: _transliterate_run(match[0]), word)


def _transliterate_run(letters: str) -> str:
    with_schwas = INHERENT_SCHWA.sub(r"\1a", letters)
    pronounced = MEDIAL_SCHWA.sub(r"\1\2", FINAL_SCHWA.sub("", with_schwas))
    return (
        regex.sub(r"\W", "", anyascii(pronounced.translate(INFORMAL_SPELLINGS))).lower() or letters
    )
