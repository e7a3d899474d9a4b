"""Defining a collection's fields."""

from itertools import count

from django.db import transaction
from django.utils.text import slugify

from transcribe.catalog.dublin_core import DEFAULT_ELEMENTS, LIST_ELEMENTS
from transcribe.catalog.headings import HEADINGS_BY_COLUMN, get_column_name, get_field_names
from transcribe.catalog.models import MAX_LABEL_LENGTH, Field
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.services.row_locks import lock_collection

MAX_FIELD_COUNT = 150
# Leaves space for a suffix such as "-2".
MAX_KEY_STEM_LENGTH = MAX_LABEL_LENGTH - 10


def create_default_fields(collection: Collection) -> None:
    Field.objects.bulk_create(
        Field(
            collection=collection,
            key=element.value,
            element=element.value,
            is_list=element in LIST_ELEMENTS,
            is_public=True,
            position=position,
        )
        for position, element in enumerate(DEFAULT_ELEMENTS, 1)
    )


@transaction.atomic
def save_field(field: Field) -> Field:
    """Validate and save `field`, and move it to its 1-based `position`, or last if that is 0."""
    lock_collection(field.collection_id)
    fields = list(field.collection.catalog_fields.exclude(pk=field.pk))
    if not field.label and field.key not in DEFAULT_ELEMENTS:
        raise ServiceError("A field needs a label.")
    names = get_field_names(field)
    if get_column_name(field.label) or any(names & get_field_names(other) for other in fields):
        raise ServiceError("There is a field “%(label)s” already.", label=str(field))
    if field.pk is None:
        if len(fields) >= MAX_FIELD_COUNT:
            raise ServiceError("A collection may have %(limit)d fields.", limit=MAX_FIELD_COUNT)
        field.key = _generate_key(field.label, {other.key for other in fields})
    field.position = min(field.position or MAX_FIELD_COUNT, len(fields) + 1)
    field.save()
    fields.insert(field.position - 1, field)
    _renumber_fields(fields)
    return field


@transaction.atomic
def delete_field(field: Field) -> None:
    """Delete `field` with its values."""
    lock_collection(field.collection_id)
    field.delete()
    _renumber_fields(list(field.collection.catalog_fields.all()))


def _generate_key(label: str, used_keys: set[str]) -> str:
    stem = slugify(label, allow_unicode=True)[:MAX_KEY_STEM_LENGTH] or "field"
    if stem not in used_keys | HEADINGS_BY_COLUMN.keys():
        return stem
    return next(key for number in count(2) if (key := f"{stem}-{number}") not in used_keys)


def _renumber_fields(fields: list[Field]) -> None:
    moved_fields = []
    for position, field in enumerate(fields, 1):
        if field.position != position:
            field.position = position
            moved_fields.append(field)
    Field.objects.bulk_update(moved_fields, ["position"])
