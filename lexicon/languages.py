"""Loading of languages by their codes."""

from functools import lru_cache
from typing import NamedTuple

from lexicon.base import Language
from lexicon.data_files import read_data_lines
from lexicon.exceptions import LexiconError
from lexicon.g2p.czech.language import Czech
from lexicon.g2p.english import English
from lexicon.g2p.espeak import EspeakLanguage, load_voices
from lexicon.g2p.table import TableLanguage, parse_letter_table


class BuiltInTable(NamedTuple):
    language_name: str
    filename: str
    related_code: str
    # Other languages in which its speakers say numbers.
    number_language_codes: tuple[str, ...]


# Common language codes that differ from the id of their eSpeak NG voice.
VOICE_IDS = {"en": "en-us", "en-gb": "en", "zh": "cmn", "no": "nb", "nn": "nb", "iw": "he"}
BUILT_IN_TABLES = {
    "fil": BuiltInTable("Filipino", "fil.txt", "id", ("en", "es-419")),
    "tl": BuiltInTable("Tagalog", "fil.txt", "id", ("en", "es-419")),
    "hi-Latn": BuiltInTable("Hindi (romanised)", "hi-Latn.txt", "hi", ("hi", "en")),
}


@lru_cache(maxsize=256)
def load(code: str, letters: str = "", like: str = "") -> Language:
    """Return the language with this `code`, or raise `LexiconError`.

    `letters` is the text of a letter table, and `like` is the code of a related language that has
    an eSpeak NG voice.
    """
    if letters:
        if not like:
            raise LexiconError("A letter table needs a related language for the starter model.")
        return TableLanguage(code, parse_letter_table(letters), load(like))
    normalized_code = code.strip().lower().replace("_", "-")
    for table_code, table in BUILT_IN_TABLES.items():
        if normalized_code == table_code.lower():
            return _load_built_in_table(table_code, table, like)
    base_code = normalized_code.partition("-")[0]
    if base_code == "cs":
        return Czech()
    # A region falls back to its language, but a script does not: ru-UA is ru, ru-Latn is not.
    has_script = len(normalized_code.rpartition("-")[2]) == 4
    for candidate in (normalized_code,) if has_script else (normalized_code, base_code):
        if voice := load_voices().get(VOICE_IDS.get(candidate, candidate)):
            language_class = English if base_code == "en" else EspeakLanguage
            subtags = code.strip().replace("_", "-")[len(base_code) :]
            return language_class(base_code + subtags, voice)
    raise LexiconError(
        "There is no language “%(code)s”. Use a code such as cs or en,"
        " or give a letter table and a related language.",
        code=code[:40],
    )


def _load_built_in_table(code: str, table: BuiltInTable, related_code: str) -> Language:
    letter_table = parse_letter_table("\n".join(read_data_lines(table.filename)))
    language = TableLanguage(code, letter_table, load(related_code or table.related_code))
    language.number_languages = [load(other_code) for other_code in table.number_language_codes]
    return language


def available() -> dict[str, str]:
    """Return the English name of each language that loads by its code alone, sorted by name."""
    names = {voice.id: voice.name for voice in load_voices().values()}
    names |= {"en": "English", "en-GB": names["en"], "zh": "Chinese (Mandarin)"}
    names |= {code: table.language_name for code, table in BUILT_IN_TABLES.items()}
    return dict(sorted(names.items(), key=lambda item: item[1]))
