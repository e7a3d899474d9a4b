"""Filtering recordings by the value of a field."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from django.db.models import Exists, OuterRef, Q, QuerySet

from transcribe.accounts.models import User
from transcribe.catalog.headings import get_column_name, get_field_names, normalize_heading
from transcribe.catalog.models import ITEM_SEPARATOR, MAX_LABEL_LENGTH, Field, Value
from transcribe.catalog.selectors.fields import get_visible_fields
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models import Recording
from transcribe.corpus.selectors.visibility import get_all_visible_recordings
from transcribe.search.analysis.terms import strip_diacritics
from transcribe.search.text.catalog import BUILTIN_LABELS
from transcribe.search.text.terms import list_terms

MAX_FILTER_COUNT = 10
VALUE_CACHE_SIZE = 20_000


def build_field_filter(filters: Sequence[tuple[str, str]], fields: QuerySet[Field]) -> Q:
    """Match the recordings that satisfy each (field name, value) of `filters`.

    The field must contain the value's words in their order. Case is ignored, and so are diacritics
    in a word that has none. Raise ServiceError for a name that is not among `fields`.
    """
    if len(filters) > MAX_FILTER_COUNT:
        raise ServiceError("Filter on at most %(limit)d fields.", limit=MAX_FILTER_COUNT)
    condition = Q()
    for name, value in filters:
        terms = list_terms(value)
        recording_ids = {
            recording_id
            for recording_id, text in _iter_filter_texts(name, fields)
            if _contains_terms(text, terms)
        }
        condition &= Q(pk__in=recording_ids)
    return condition


def get_filter_labels(user: User | None) -> dict[str, str]:
    """Return, by key, the labels of the fields in which `user` can find a value."""
    values = Value.objects.filter(
        field=OuterRef("pk"), recording__in=get_all_visible_recordings(user)
    )
    labels_by_key = defaultdict(list)
    for field in get_visible_fields(user).filter(Exists(values)):
        labels_by_key[field.key].append(str(field))
    # Collections may label the same default field differently.
    labels = {key: " / ".join(dict.fromkeys(names)) for key, names in labels_by_key.items()}
    return labels | {key: str(label) for key, label in BUILTIN_LABELS.items()}


def _iter_filter_texts(name: str, fields: QuerySet[Field]) -> Iterator[tuple[int, str]]:
    """Yield a recording id and a text for each value, or list item, of the field `name`."""
    if (column := get_column_name(name)) in BUILTIN_LABELS:
        for recording_id, value in Recording.objects.values_list("pk", column):
            for text in value if column == "tags" else [value]:
                yield recording_id, text
        return
    heading = normalize_heading(name)
    named_fields = [
        field for field in fields if name == field.key or heading in get_field_names(field)
    ]
    if not named_fields:
        raise ServiceError("There is no field “%(name)s”.", name=name[:MAX_LABEL_LENGTH])
    values = Value.objects.filter(field__in=named_fields)
    for recording_id, text, is_list in values.values_list("recording", "text", "field__is_list"):
        for item in ITEM_SEPARATOR.split(text) if is_list else [text]:
            yield recording_id, item


def _contains_terms(text: str, terms: list[str]) -> bool:
    text_terms, stripped_terms = _get_term_forms(text)
    if not terms or strip_diacritics(terms[0]) not in stripped_terms:
        return False
    return any(
        all(
            term in (text_terms[index], stripped_terms[index])
            for index, term in enumerate(terms, start)
        )
        for start in range(len(text_terms) - len(terms) + 1)
    )


@lru_cache(maxsize=VALUE_CACHE_SIZE)
def _get_term_forms(text: str) -> tuple[list[str], list[str]]:
    """Return the terms of `text`, with and without diacritics."""
    terms = list_terms(text)
    return terms, list(map(strip_diacritics, terms))
