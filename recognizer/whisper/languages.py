"""The languages that Whisper supports. Importing this module loads no model library."""

import re

from recognizer.exceptions import RecognizerError

WHISPER_CODES = frozenset(
    re.findall(
        r"\w+",
        """af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha
        haw he hi hr ht hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms
        mt my ne nl nn no oc pa pl ps pt ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk
        tl tr tt uk ur uz vi yi yo yue zh""",
    )
)
CODE_ALIASES = {"cmn": "zh", "fil": "tl", "hyw": "hy", "iw": "he", "jv": "jw", "nb": "no"}
# A code with a script subtag is supported only if Whisper writes the language in that script.
SCRIPTS_BY_CODE = {
    "sr": {"cyrl", "latn"},
    "uz": {"latn"},
    "yue": {"hans", "hant"},
    "zh": {"hans", "hant"},
}


def get_whisper_code(language: str) -> str | None:
    """Return Whisper's code for a BCP 47 or eSpeak code such as pt-br, or None if it has none."""
    primary_subtag, *subtags = language.lower().replace("_", "-").split("-")
    code = CODE_ALIASES.get(primary_subtag, primary_subtag)
    script = subtags[0] if subtags and re.fullmatch("[a-z]{4}", subtags[0]) else None
    if script and script not in SCRIPTS_BY_CODE.get(code, ()):
        return None
    return code if code in WHISPER_CODES else None


def require_whisper_code(language: str) -> str:
    if (code := get_whisper_code(language)) is None:
        raise RecognizerError(
            "Whisper does not know the language “%(language)s”.", language=language
        )
    return code
