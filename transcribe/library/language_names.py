"""Display names of languages."""

from babel import Locale
from django.utils.text import capfirst
from django.utils.translation import get_language

from lexicon import languages


def get_language_name(code: str) -> str:
    """Return the name in the active language, falling back to English and then to `code`."""
    localized_names = Locale.parse(get_language(), sep="-").languages
    return str(capfirst(localized_names.get(code) or languages.available().get(code, code)))
