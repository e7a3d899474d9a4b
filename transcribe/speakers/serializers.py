from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from recognizer.diarization.limits import MAX_SPEAKER_COUNT


@extend_schema_serializer(component_name="RecordingSpeaker")
class SpeakerSummarySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="speaker.pk")
    name = serializers.CharField(source="speaker.name")
    segment_count = serializers.IntegerField()
    seconds = serializers.FloatField(help_text="The total duration of the speaker's segments.")
    sample_start = serializers.FloatField()
    sample_end = serializers.FloatField()
    suggested_name = serializers.CharField(
        allow_null=True,
        help_text="A named speaker of another recording who sounds the same. "
        "Only for logged-in users who may correct the recording.",
    )


class DetectionRequestSerializer(serializers.Serializer[Any]):
    speaker_count = serializers.IntegerField(
        min_value=1,
        max_value=MAX_SPEAKER_COUNT,
        allow_null=True,
        default=None,
        help_text="By default it is estimated.",
    )


class RttmUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


class RttmResultSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()
