"""Serializers for one user's contributions."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers


@extend_schema_serializer(component_name="Totals")
class ContributionTotalsSerializer(serializers.Serializer[Any]):
    collection = serializers.CharField(source="collection_slug")
    edits = serializers.IntegerField(source="edit_count")
    confirmations = serializers.IntegerField(source="confirmation_count")
    seconds = serializers.FloatField(
        source="duration_seconds", allow_null=True, help_text="Of speech checked."
    )


class ContributorSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="user.pk")
    name = serializers.CharField(source="user")
    totals = ContributionTotalsSerializer(many=True)


@extend_schema_serializer(component_name="UndoWork")
class BulkUndoSerializer(serializers.Serializer[Any]):
    block = serializers.BooleanField(default=False, help_text="Block them first.")
