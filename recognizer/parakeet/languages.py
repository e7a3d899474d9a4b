"""The languages that Parakeet supports, and their alphabets."""

import re
from string import ascii_lowercase

from recognizer.exceptions import RecognizerError

# The letters that each language adds to a-z.
LATIN_EXTRA_LETTERS = {
    "cs": "áčďéěíňóřšťúůýž",
    "da": "åæéø",
    "de": "äöüß",
    "en": "",
    "es": "áéíñóúü",
    "et": "äõöšüž",
    "fi": "åäöšž",
    "fr": "àâæçèéêëîïôœùûüÿ",
    "hr": "čćđšž",
    "hu": "áéíóöőúüű",
    "it": "àèéìòóù",
    "lt": "ąčęėįšųūž",
    "lv": "āčēģīķļņšūž",
    "mt": "àċèġħìòùż",
    "nl": "áäéèëíïóöúü",
    "pl": "ąćęłńóśźż",
    "pt": "àáâãçéêíóôõú",
    "ro": "ăâîșț",
    "sk": "áäčďéíĺľňóôŕšťúýž",
    "sl": "čšž",
    "sv": "åäéö",
}
ALPHABETS = {code: ascii_lowercase + letters for code, letters in LATIN_EXTRA_LETTERS.items()} | {
    "bg": "абвгдежзийклмнопрстуфхцчшщъьюя",
    "el": "αβγδεζηθικλμνξοπρσςτυφχψωάέήίόύώϊϋΐΰ",
    "ru": "абвгдеёжзийклмнопрстуфхцчшщъыьэюя",
    "uk": "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
}
NON_LATIN_SCRIPTS = {"bg": "cyrl", "el": "grek", "ru": "cyrl", "uk": "cyrl"}


def get_parakeet_code(language: str) -> str | None:
    """Return the key of ALPHABETS for a code such as pt-br, or None if Parakeet lacks it.

    A code with a script subtag is supported only if Parakeet writes the language in that script.
    """
    code, *subtags = language.lower().replace("_", "-").split("-")
    script = subtags[0] if subtags and re.fullmatch("[a-z]{4}", subtags[0]) else None
    if script and script != NON_LATIN_SCRIPTS.get(code, "latn"):
        return None
    return code if code in ALPHABETS else None


def require_parakeet_code(language: str) -> str:
    if (code := get_parakeet_code(language)) is None:
        raise RecognizerError(
            "Parakeet does not know the language “%(language)s”. It knows %(codes)s.",
            language=language,
            codes=", ".join(sorted(ALPHABETS)),
        )
    return code
