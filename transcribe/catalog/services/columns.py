"""Filling fields from the columns of an imported table."""

from collections.abc import Sequence

from timedtext.exceptions import Message
from timedtext.options import format_name_list
from transcribe.catalog.headings import (
    ELEMENTS_BY_SYNONYM,
    match_headings,
    normalize_heading,
    to_label,
)
from transcribe.catalog.models import Field, Value
from transcribe.catalog.services.fields import save_field
from transcribe.catalog.services.values import clean_value_text
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording


class ColumnMapper:
    """Maps headings to fields, and creates a private field for an undefined one that has a value.

    Use it in a transaction that has locked the collection.
    """

    def __init__(self, collection: Collection, headings: Sequence[str]) -> None:
        self._collection = collection
        self._fields = match_headings(headings, list(collection.catalog_fields.all()))
        self._used_fields: dict[str, Field] = {}
        self._new_labels: list[str] = []

    def build_value(self, recording: Recording, heading: str, text: str) -> Value | None:
        """Return an unsaved value, or None for a list without items. May raise ServiceError."""
        if heading not in self._used_fields:
            self._used_fields[heading] = self._get_or_create_field(heading)
        field = self._used_fields[heading]
        text = clean_value_text(field, text)
        return Value(recording=recording, field=field, text=text) if text else None

    def build_messages(self) -> list[Message]:
        """Return which columns readers can now see, and which became private fields."""
        messages = []
        if headings := [name for name, field in self._used_fields.items() if field.is_public]:
            names = format_name_list(headings)
            messages.append(Message("Columns shown to readers: %(names)s.", names=names))
        if self._new_labels:
            message = Message(
                "New fields, which only admins see until you show them on the Fields tab: "
                "%(names)s.",
                names=format_name_list(self._new_labels),
            )
            messages.append(message)
        return messages

    def _get_or_create_field(self, heading: str) -> Field:
        name = normalize_heading(heading)
        field = self._fields.get(name)
        if field is None:
            element = ELEMENTS_BY_SYNONYM.get(name, "")
            field = Field(collection=self._collection, label=to_label(heading), element=element)
            self._new_labels.append(save_field(field).label)
        elif name in ELEMENTS_BY_SYNONYM and not field.label and not field.values.exists():
            # Readers then see "Narrator" instead of "Creator".
            field.label = to_label(heading)
            field.save(update_fields=["label"])
        return field
