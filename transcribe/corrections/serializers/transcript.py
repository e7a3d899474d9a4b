"""The query and the response of the transcript delta."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.core.api.fields import MAX_INTEGER, SecondsField
from transcribe.corpus.serializers import RecordingProgressSerializer, TimedSegmentSerializer
from transcribe.corrections.serializers.edits import EditSerializer


@extend_schema_serializer(component_name="Transcript")
class TranscriptDeltaSerializer(RecordingProgressSerializer):
    revision = serializers.IntegerField()
    segments = TimedSegmentSerializer(many=True)
    removed = serializers.ListField(
        child=serializers.IntegerField(), help_text="Segments removed after `since`."
    )
    edits = EditSerializer(many=True, help_text="Yours that are not applied.")


class TranscriptQuerySerializer(serializers.Serializer[Any]):
    since = serializers.IntegerField(
        min_value=0,
        max_value=MAX_INTEGER,
        required=False,
        help_text="Only what changed after this revision.",
    )
    position = SecondsField(required=False, help_text="Where you are listening, for your bookmark.")
