from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from transcribe.catalog.date_parsing import parse_date
from transcribe.catalog.dates import PartialDate
from transcribe.catalog.dublin_core import Element
from transcribe.catalog.models import MAX_LABEL_LENGTH, Field
from transcribe.core.api.serializers import ReadOnlyModelSerializer
from transcribe.core.exceptions import ServiceError, translate_message

FIRST_DAY_HELP_TEXT = "The first day of the month or year, if `date_precision` is one."


@extend_schema_field(OpenApiTypes.DATE)
class PartialDateField(serializers.Field[Any, Any, str, Any]):
    """A date, a month (1984-03) or a year (1984)."""

    def to_internal_value(self, data: Any) -> PartialDate:
        try:
            return parse_date(serializers.CharField().run_validation(data))
        except ServiceError as error:
            raise serializers.ValidationError(translate_message(error)) from error

    def to_representation(self, value: PartialDate) -> str:
        return str(value)


class TextListField(serializers.ListField):
    """A list of texts, or one text."""

    child = serializers.CharField(allow_blank=True)

    def to_internal_value(self, data: Any) -> list[str]:
        return super().to_internal_value([data] if isinstance(data, str) else data)


class ValuesField(serializers.DictField):
    """The values of fields, by key."""

    child = TextListField()

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        # `DictField` does not validate its keys, which an error message may quote.
        for key in data if isinstance(data, dict) else ():
            serializers.CharField(max_length=MAX_LABEL_LENGTH).run_validation(key)
        return super().to_internal_value(data)


@extend_schema_serializer(component_name="CatalogField")
class FieldSerializer(ReadOnlyModelSerializer):
    label = serializers.CharField(source="__str__")  # type: ignore[assignment]
    element = serializers.CharField(help_text="Its Dublin Core element, or empty.")

    class Meta:
        model = Field
        fields = ["id", "key", "label", "element", "position", "is_list", "is_public"]


@extend_schema_serializer(component_name="NewCatalogField")
class FieldInputSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(max_length=MAX_LABEL_LENGTH, allow_blank=True)  # type: ignore[assignment]
    element = serializers.ChoiceField(Element.values, allow_blank=True, required=False)
    position = serializers.IntegerField(min_value=1, required=False, help_text="By default, last.")
    is_list = serializers.BooleanField(required=False)
    is_public = serializers.BooleanField(
        required=False, help_text="By default false: only admins see the field."
    )
