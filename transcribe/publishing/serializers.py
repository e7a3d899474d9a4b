"""Serializers for recordings' status and embargo, and for a collection's public access."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.serializers import PersonSerializer
from transcribe.core.api.fields import IdField, StringListField
from transcribe.core.api.serializers import ReadOnlyModelSerializer
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.publishing.origins import normalize_origins
from transcribe.publishing.services import MAX_RECORDING_COUNT


class PublicationSerializer(ReadOnlyModelSerializer):
    status_changed_by = PersonSerializer(allow_null=True)

    class Meta:
        model = Recording
        fields = ["id", "title", "status", "status_changed", "status_changed_by", "embargo_until"]


class PublicationChangesSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(Recording.Status.choices, required=False)
    embargo_until = serializers.DateField(
        required=False, allow_null=True, help_text="The first public day, in UTC. Null for none."
    )


class BulkPublicationSerializer(PublicationChangesSerializer):
    recordings = serializers.ListField(
        child=IdField(), allow_empty=False, max_length=MAX_RECORDING_COUNT
    )


class BulkPublicationResultSerializer(serializers.Serializer[Any]):
    changed = serializers.IntegerField(help_text="The number of recordings that have changed.")


@extend_schema_serializer(component_name="PublicAccess")
class PublicAccessSerializer(serializers.ModelSerializer[Collection]):
    embed_origins = StringListField(help_text="Each such as https://archive.example.org.")

    class Meta:
        model = Collection
        fields = ["allows_public_originals", "allows_public_bulk_downloads", "embed_origins"]

    def validate_embed_origins(self, texts: list[str]) -> list[str]:
        return normalize_origins(texts)
