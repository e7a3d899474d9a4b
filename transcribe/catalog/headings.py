"""The column headings of a metadata sheet, and the fields that they denote."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache

import regex
from django.conf import settings
from django.utils import translation

from transcribe.catalog.dublin_core import DEFAULT_ELEMENTS
from transcribe.catalog.models import MAX_LABEL_LENGTH, Field

# The normalized English and Czech headings of the columns that belong to `Recording` itself.
HEADINGS_BY_COLUMN = {
    "file": "file filename audio audiofile recording recordingid path soubor nahrávka",
    "title": "title název",
    "date": "date recorded recordedon recordingdate daterecorded datum",
    "source": "source zdroj",
    "rights": "rights licence license práva",
    "tags": "tags tag conditions keywords štítky",
    "checksum": "checksum sha256",
}
# Normalized headings that fill a default field. These are public, so the list has nothing that
# may hold private data, such as "location", "notes" or "name".
SYNONYMS_BY_ELEMENT = {
    "creator": "narrator narrators interviewee interviewees vypravěč narátor pamětník",
    "contributor": "contributors interviewer interviewers tazatel",
    "description": "abstract summary abstrakt anotace",
    "subject": "subjects topic topics téma témata",
    "coverage": "place places místo místa",
    "identifier": "accession accessionnumber accessionno přírůstkovéčíslo signatura",
}
# The manifest of a data set has such columns too.
GENERIC_ELEMENTS = ("language", "type", "format")
DUBLIN_CORE_PREFIX = regex.compile(r"^dc(?:terms)?[:._]")


def _invert_headings(headings_by_name: Mapping[str, str]) -> dict[str, str]:
    return {
        heading: name for name, headings in headings_by_name.items() for heading in headings.split()
    }


COLUMNS_BY_HEADING = _invert_headings(HEADINGS_BY_COLUMN)
ELEMENTS_BY_SYNONYM = _invert_headings(SYNONYMS_BY_ELEMENT)


def to_label(heading: str) -> str:
    return " ".join(heading.split())[:MAX_LABEL_LENGTH].rstrip()


def normalize_heading(heading: str) -> str:
    """Return a key that ignores case, punctuation and a prefix such as "dc:"."""
    folded = unicodedata.normalize("NFC", to_label(heading)).casefold()
    return regex.sub(r"[\W_]", "", DUBLIN_CORE_PREFIX.sub("", folded)) or folded


def get_column_name(heading: str) -> str:
    """Return the key of HEADINGS_BY_COLUMN that `heading` denotes, or ""."""
    return COLUMNS_BY_HEADING.get(normalize_heading(heading), "")


def is_standard_heading(heading: str) -> bool:
    """Return whether `heading` denotes a default field that is typical of a catalogue."""
    name = normalize_heading(heading)
    element = ELEMENTS_BY_SYNONYM.get(name) or _get_elements_by_name().get(name)
    return element is not None and element not in GENERIC_ELEMENTS


def get_field_names(field: Field) -> set[str]:
    """Return the normalized names under which `field` is shown or exported, in any language."""
    if field.label:
        return {normalize_heading(field.label)}
    return {name for name, element in _get_elements_by_name().items() if element == field.key}


def match_headings(headings: Sequence[str], fields: Sequence[Field]) -> dict[str, Field]:
    """Return the field of each normalized heading that denotes one. No field has two headings.

    A field's own name takes precedence over the name of its element, and that over a synonym.
    """
    default_fields = {field.key: field for field in fields if field.key == field.element}
    lookups = (
        {name: field for field in fields for name in get_field_names(field)},
        {name: default_fields.get(key) for name, key in _get_elements_by_name().items()},
        {
            synonym: field
            for synonym, key in ELEMENTS_BY_SYNONYM.items()
            if (field := default_fields.get(key)) and not field.label
        },
    )
    fields_by_heading: dict[str, Field] = {}
    for lookup in lookups:
        for name in map(normalize_heading, headings):
            if (match := lookup.get(name)) and match not in fields_by_heading.values():
                fields_by_heading.setdefault(name, match)
    return fields_by_heading


@cache
def _get_elements_by_name() -> dict[str, str]:
    elements_by_name = {}
    for language_code, _name in settings.LANGUAGES:
        with translation.override(language_code):
            for element in DEFAULT_ELEMENTS:
                elements_by_name[normalize_heading(str(element.label))] = element.value
    return elements_by_name
