"""Serializers for annotations, their history and their search."""

from typing import Any

from rest_framework import serializers

from transcribe.core.api.fields import MAX_INTEGER, IdField
from transcribe.tiers.models import Annotation

MAX_TEXT_LENGTH = 5000
MAX_TIER_NAME_LENGTH = 60
MAX_QUERY_LENGTH = 500
LABEL_HELP_TEXT = "The tier's name without a speaker: `ft` for `ft@Ann`."


class AnnotationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(allow_null=True, help_text="Null if there is none to return.")
    tier = serializers.CharField(source="tier.label", help_text=LABEL_HELP_TEXT)
    segment = serializers.IntegerField(source="segment_id", allow_null=True)
    start = serializers.FloatField(help_text="Orders the annotations of one segment.")
    text = serializers.CharField()


class AnnotationQuerySerializer(serializers.Serializer[Any]):
    since = serializers.IntegerField(
        min_value=0, max_value=MAX_INTEGER, default=0, help_text="`version` of an earlier answer."
    )


class AnnotationUpdatesSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    tiers = serializers.ListField(child=serializers.CharField())
    annotations = AnnotationSerializer(many=True)
    removed = serializers.ListField(child=serializers.IntegerField())


class AnnotationEditSerializer(serializers.Serializer[Any]):
    segment = IdField(source="segment_id")
    tier = serializers.CharField(source="label", trim_whitespace=False, help_text=LABEL_HELP_TEXT)
    id = IdField(
        source="annotation_id",
        required=False,
        allow_null=True,
        help_text="Needed only if the segment has several annotations in the tier.",
    )
    text = serializers.CharField(allow_blank=True, max_length=MAX_TEXT_LENGTH)
    base_text = serializers.CharField(
        allow_blank=True, default="", help_text="The text that `text` replaces."
    )


class AnnotationResultSerializer(serializers.Serializer[Any]):
    conflict = serializers.BooleanField(
        source="has_conflict", help_text="The text was not `base_text`, so nothing was saved."
    )
    annotation = AnnotationSerializer()


class NewTierSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=MAX_TIER_NAME_LENGTH)


class AnnotationRevisionSerializer(serializers.Serializer[Any]):
    annotation = serializers.IntegerField(source="annotation_id")
    tier = serializers.CharField(source="annotation.tier.label", help_text=LABEL_HELP_TEXT)
    old_text = serializers.CharField()
    text = serializers.CharField()
    author = serializers.CharField(allow_null=True)
    change = serializers.IntegerField(
        source="change_id", allow_null=True, help_text="An import or undo. Null if it was typed."
    )
    created = serializers.DateTimeField()


class AnnotationHitSerializer(serializers.Serializer[Any]):
    collection = serializers.CharField(source="tier.recording.collection.slug")
    recording = serializers.IntegerField(source="tier.recording_id")
    title = serializers.CharField(source="tier.recording.title")
    segment = serializers.IntegerField(source="segment_id", allow_null=True)
    speaker = serializers.CharField(source="segment.speaker", allow_null=True)
    start = serializers.SerializerMethodField()
    end = serializers.SerializerMethodField()
    tier = serializers.CharField(source="tier.label", help_text=LABEL_HELP_TEXT)
    text = serializers.CharField()
    speech = serializers.CharField(source="segment", allow_null=True, help_text="The sentence.")

    def get_start(self, annotation: Annotation) -> float:
        return (annotation.segment or annotation).start

    def get_end(self, annotation: Annotation) -> float:
        return (annotation.segment or annotation).end
