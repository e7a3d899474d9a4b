"""Serializers for spelling changes and their previews."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.serializers import PersonSerializer
from transcribe.core.api.pagination import PageSerializer
from transcribe.core.api.serializers import ReadOnlyModelSerializer, build_form_serializer
from transcribe.moderation.forms import SpellingForm
from transcribe.moderation.models import SpellingChange
from transcribe.moderation.serializers.changes import ExcerptSerializer

SpellingQuerySerializer = build_form_serializer(SpellingForm, "Spellings")
NewSpellingChangeSerializer = build_form_serializer(
    SpellingForm, "NewSpelling", digest=serializers.CharField(help_text="From the preview.")
)


@extend_schema_serializer(component_name="MadeSpelling")
class SpellingChangeSerializer(ReadOnlyModelSerializer):
    author = PersonSerializer(allow_null=True)
    standing = serializers.IntegerField(
        source="active_change_count", help_text="Recordings in which it is not undone."
    )

    class Meta:
        model = SpellingChange
        fields = ["id", "old", "new", "words", "author", "created", "standing"]


@extend_schema_serializer(component_name="Place")
class SpellingMatchSerializer(serializers.Serializer[Any]):
    recording = serializers.IntegerField(source="segment.recording_id")
    changes = serializers.BooleanField(
        source="is_changeable", help_text="False where the new spelling cannot be said so."
    )
    excerpt = ExcerptSerializer()


@extend_schema_serializer(component_name="Preview")
class SpellingPreviewSerializer(PageSerializer):
    results = SpellingMatchSerializer(many=True)
    changing = serializers.IntegerField(help_text="How many of the words would change.")
    digest = serializers.CharField()
