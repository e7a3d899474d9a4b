from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.core.api.fields import SecondsField
from transcribe.core.api.serializers import ReadOnlyModelSerializer
from transcribe.restrictions.models import Restriction


@extend_schema_serializer(component_name="Restricted")
class RestrictionSerializer(ReadOnlyModelSerializer):
    class Meta:
        model = Restriction
        fields = ["id", "start", "end", "whole", "reason", "ends_on", "created"]


END_DATE_HELP_TEXT = "The day, in UTC, on which it is lifted. Null for never."


class EndDateSerializer(serializers.Serializer[Any]):
    ends_on = serializers.DateField(allow_null=True, help_text=END_DATE_HELP_TEXT)


@extend_schema_serializer(component_name="Reason")
class WithdrawalSerializer(serializers.Serializer[Any]):
    ends_on = serializers.DateField(allow_null=True, default=None, help_text=END_DATE_HELP_TEXT)
    reason = serializers.CharField(max_length=500, default="", allow_blank=True)


@extend_schema_serializer(component_name="Passage")
class NewRestrictionSerializer(WithdrawalSerializer):
    start = SecondsField()
    end = SecondsField()
