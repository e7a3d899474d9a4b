"""Reading the field values of recordings."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from transcribe.catalog.models import Value
from transcribe.corpus.models.recording import Recording


class FieldValue(NamedTuple):
    key: str
    # In the active language.
    label: str
    # A Dublin Core element, or "".
    element: str
    texts: list[str]
    is_public: bool
    is_list: bool


def list_field_values(recording: Recording, include_private: bool = False) -> list[FieldValue]:
    """Return the fields that have a value, in display order.

    Pass `include_private` only for an admin of the collection.
    """
    return get_values_by_recording([recording], include_private)[recording.pk]


def get_values_by_recording(
    recordings: Iterable[Recording], include_private: bool = False
) -> defaultdict[int, list[FieldValue]]:
    """Return the result of `list_field_values` for each recording id, in one query."""
    values = Value.objects.filter(recording__in=recordings).select_related("field")
    if not include_private:
        values = values.filter(field__is_public=True)
    values_by_recording = defaultdict(list)
    for value in values.order_by("field__position", "field"):
        field = value.field
        texts = field.split_text(value.text)
        values_by_recording[value.recording_id].append(
            FieldValue(field.key, str(field), field.element, texts, field.is_public, field.is_list)
        )
    return values_by_recording
