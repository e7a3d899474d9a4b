"""Serializers for segments, words, speakers and clips.

Those that the editor reads only document the schema: the views build plain dicts, which is faster.
"""

from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from timedtext.records import Check, Origin
from transcribe.core.api.fields import SecondsField
from transcribe.core.api.serializers import ReadOnlyModelSerializer
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.segment import Speaker
from transcribe.corpus.services.speakers import MAX_SPEAKER_NAME_LENGTH

RECORDING_STATES = ["queued", "working", "ready", "failed"]
ORIGIN_VALUES = [origin.value for origin in Origin]
CHECK_VALUES = [check.value for check in Check]


def build_tuple_list_field(**column_types: object) -> serializers.ListField:
    """Return a list of fixed-length arrays. Each value is a column's JSON Schema type or schema."""
    column_schemas = [
        {"title": name, **(column_type if isinstance(column_type, dict) else {"type": column_type})}
        for name, column_type in column_types.items()
    ]

    @extend_schema_field(
        {"type": "array", "prefixItems": column_schemas, "minItems": len(column_schemas)}
    )
    class TupleField(serializers.Field[Any, Any, Any, Any]):
        pass

    return serializers.ListField(child=TupleField())


@extend_schema_serializer(component_name="ListedSpeaker")
class SpeakerSerializer(ReadOnlyModelSerializer):
    attributes = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = Speaker
        fields = ["id", "name", "recording", "attributes"]
        extra_kwargs = {"recording": {"help_text": "Set for a label, such as SPEAKER_01."}}


@extend_schema_serializer(component_name="Name")
class SpeakerNameSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=MAX_SPEAKER_NAME_LENGTH, allow_blank=True)


class NamedSpeakerSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(allow_null=True)
    name = serializers.CharField()


class ClipQuerySerializer(serializers.Serializer[Any]):
    start = SecondsField()
    end = SecondsField()


class RestrictedRangeSerializer(serializers.Serializer[Any]):
    start = serializers.FloatField()
    end = serializers.FloatField()


class RecordingProgressSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(RECORDING_STATES)
    status = serializers.CharField(help_text="What its import is doing, in one line.")
    speakers = NamedSpeakerSerializer(many=True)
    restricted = RestrictedRangeSerializer(
        many=True, help_text="Passages that are silent and have no text."
    )


class TimedSegmentSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    start = serializers.FloatField()
    end = serializers.FloatField()
    speaker = serializers.IntegerField(allow_null=True)
    words = build_tuple_list_field(
        id="integer",
        occurrence="string",
        start="number",
        end="number",
        origin={"enum": ORIGIN_VALUES},
        check={"enum": CHECK_VALUES},
        confidence=["number", "null"],
        no_space_before={"enum": [0, 1]},
    )


class WordChangeSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    kind = serializers.ChoiceField(Change.Kind.choices)
    who = serializers.CharField()
    when = serializers.DateTimeField()
    before = serializers.CharField()
    after = serializers.CharField()


class WordDetailsSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    occurrence = serializers.CharField()
    wordform = serializers.CharField()
    spoken = serializers.CharField(help_text="Where that differs from what is written.")
    start = serializers.FloatField()
    end = serializers.FloatField()
    confidence = serializers.FloatField(allow_null=True)
    origin = serializers.ChoiceField(ORIGIN_VALUES)
    check = serializers.ChoiceField(CHECK_VALUES)
    respelling = serializers.CharField()
    phones = build_tuple_list_field(symbol="string", start="number", end="number")
    history = WordChangeSerializer(many=True)
