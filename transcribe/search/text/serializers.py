"""The API's hits in the catalogue and in chapters."""

from typing import Any

from rest_framework import serializers

from transcribe.catalog.serializers import FIRST_DAY_HELP_TEXT
from transcribe.corpus.models import Recording


class ExcerptSerializer(serializers.Serializer[Any]):
    left = serializers.CharField(source="excerpt.left")
    match = serializers.CharField(source="excerpt.match")
    right = serializers.CharField(source="excerpt.right")


class FieldMatchSerializer(ExcerptSerializer):
    field = serializers.CharField(source="key")
    label = serializers.CharField()  # type: ignore[assignment]


class RecordingHitSerializer(serializers.Serializer[Any]):
    collection = serializers.CharField(source="recording.collection.slug")
    recording = serializers.IntegerField(source="recording.pk")
    title = serializers.CharField(source="recording.title")


class CatalogHitSerializer(RecordingHitSerializer):
    date = serializers.DateField(
        source="recording.date", allow_null=True, help_text=FIRST_DAY_HELP_TEXT
    )
    date_precision = serializers.ChoiceField(
        Recording.DatePrecision.choices, source="recording.date_precision"
    )
    matches = FieldMatchSerializer(many=True, help_text="The first in each field.")


class ChapterHitSerializer(RecordingHitSerializer):
    chapter = serializers.IntegerField(source="pk")
    chapter_title = serializers.CharField(source="title")
    synopsis = serializers.CharField()
    start = serializers.FloatField()
