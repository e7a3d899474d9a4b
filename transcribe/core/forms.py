"""The site-wide form renderer, and fields that several apps use."""

from typing import Any

from django import forms
from django.forms.renderers import DjangoTemplates
from django.utils.translation import gettext_lazy as _

from timedtext.timestamps import parse_timestamp

TIMESTAMP_PATTERN = r"^([0-9]{1,2}:)?([0-9]{1,4}:)?[0-9]{1,6}([.,][0-9]{1,6})?$"


class PlainBoundField(forms.BoundField):
    """Render without a label suffix or placeholder, and with `dir="auto"` on text inputs."""

    def __init__(self, form: forms.BaseForm, field: forms.Field, name: str) -> None:
        super().__init__(form, field, name)
        field.label_suffix = ""
        field.widget.attrs.pop("placeholder", None)
        if isinstance(field.widget, forms.TextInput | forms.Textarea):
            field.widget.attrs.setdefault("dir", "auto")


class FormRenderer(DjangoTemplates):
    bound_field_class = PlainBoundField


class TimestampField(forms.RegexField):
    def __init__(self, label: Any) -> None:
        error_message = _("Write a time as 12:04, 1:12:04 or 12:04.5.")
        super().__init__(
            TIMESTAMP_PATTERN, label=label, strip=True, error_messages={"invalid": error_message}
        )

    def clean(self, value: Any) -> float:
        return parse_timestamp(super().clean(value))
