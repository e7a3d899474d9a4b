"""Saving the field values of recordings."""

import unicodedata
from collections.abc import Iterable, Mapping

from django.db import transaction

from transcribe.catalog.models import MAX_LABEL_LENGTH, MAX_VALUE_LENGTH, Field, Value
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording


def clean_value_text(field: Field, text: str) -> str:
    """Return `text` as it is stored. Raise ServiceError if it is too long."""
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip()
    if len(text) > MAX_VALUE_LENGTH:
        raise ServiceError(
            "“%(column)s” is longer than %(limit)d characters.",
            column=str(field),
            limit=MAX_VALUE_LENGTH,
        )
    return text if field.split_text(text) else ""


@transaction.atomic
def save_field_values(recording: Recording, texts_by_field: Mapping[Field, str]) -> None:
    """Replace the values of these fields only. An empty text removes its value."""
    values = [
        Value(recording=recording, field=field, text=clean_value_text(field, text))
        for field, text in texts_by_field.items()
    ]
    cleared_fields = [value.field for value in values if not value.text]
    recording.catalog_values.filter(field__in=cleared_fields).delete()
    upsert_values(value for value in values if value.text)


def save_values_by_key(recording: Recording, texts_by_key: Mapping[str, list[str]]) -> None:
    """Like `save_field_values`. Raise ServiceError for an unknown key."""
    fields = {field.key: field for field in recording.collection.catalog_fields.all()}
    texts_by_field = {}
    for key, texts in texts_by_key.items():
        if key not in fields:
            raise ServiceError("There is no field “%(name)s”.", name=key[:MAX_LABEL_LENGTH])
        if len(texts) > 1 and not fields[key].is_list:
            raise ServiceError("The field “%(name)s” holds only one value.", name=key)
        texts_by_field[fields[key]] = "; ".join(texts)
    save_field_values(recording, texts_by_field)


def upsert_values(values: Iterable[Value]) -> None:
    Value.objects.bulk_create(
        values,
        batch_size=1000,
        update_conflicts=True,
        update_fields=["text"],
        unique_fields=["recording", "field"],
    )
