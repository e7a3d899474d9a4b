"""Serializer base classes and factories."""

from typing import Any

from django import forms
from rest_framework import serializers


# For responses. The schema lists read-only fields as required, so clients can rely on every one.
# It has no docstring because drf-spectacular would publish it for every subclass.
class ReadOnlyModelSerializer(serializers.ModelSerializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for field in fields.values():
            field.read_only, field.required = True, False
        return fields


def build_form_serializer(
    form_class: type[forms.BaseForm], name: str, **overrides: Any
) -> type[serializers.Serializer[Any]]:
    """Return a serializer class called `name` with the field types of `form_class`.

    It checks types and provides the schema; the form still validates the values. `overrides` adds
    or replaces serializer fields.
    """
    fields = form_class.base_fields.items()  # type: ignore[attr-defined]
    serializer_fields = {
        key: _build_serializer_field(field) for key, field in fields if key not in overrides
    }
    return type(name, (serializers.Serializer,), serializer_fields | overrides)


def _build_serializer_field(field: Any) -> serializers.Field[Any, Any, Any, Any]:
    options = {"required": field.required, "help_text": field.help_text or None}
    if isinstance(field, forms.BooleanField):
        return serializers.BooleanField(**options)
    if isinstance(field, forms.FileField):
        return serializers.FileField(**options)
    if isinstance(field, forms.DateField):
        return serializers.DateField(allow_null=not field.required, **options)
    options["allow_blank"] = not field.required
    if isinstance(field, forms.ChoiceField):
        return serializers.ChoiceField(field.choices, **options)  # type: ignore[arg-type]
    return serializers.CharField(max_length=field.max_length, **options)
