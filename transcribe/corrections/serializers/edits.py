"""The request that submits an edit, and the schema of `build_edit_status`."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.core.api.fields import IdField, SecondsField
from transcribe.core.api.serializers import ReadOnlyModelSerializer
from transcribe.corrections.limits import MAX_EDIT_CHARACTER_COUNT, MAX_EDIT_SEGMENT_COUNT
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.edit_status import COPIED_FIELDS


class NewEditSerializer(serializers.Serializer[Any]):
    key = serializers.UUIDField(help_text="A new one of your choice.")
    base_revision = serializers.IntegerField(min_value=0, help_text="The one that you read.")
    segment = IdField(required=False, allow_null=True)
    next_segments = serializers.ListField(
        child=IdField(),
        max_length=MAX_EDIT_SEGMENT_COUNT - 1,
        required=False,
        help_text="The further segments that `word_ids` continue into, in order.",
    )
    word_ids = serializers.ListField(
        child=IdField(), max_length=MAX_EDIT_CHARACTER_COUNT, required=False
    )
    left_id = IdField(required=False, allow_null=True)
    right_id = IdField(required=False, allow_null=True)
    start = SecondsField(required=False)
    end = SecondsField(required=False)
    text = serializers.CharField(
        max_length=MAX_EDIT_CHARACTER_COUNT, allow_blank=True, trim_whitespace=False
    )
    builds_on = serializers.UUIDField(
        required=False, allow_null=True, help_text="The key of your pending edit before it."
    )
    replaces = serializers.UUIDField(
        required=False, allow_null=True, help_text="The key of an edit that this one mends."
    )
    sounds_like = serializers.DictField(
        child=serializers.CharField(max_length=200),
        required=False,
        help_text="Respellings, by word.",
    )
    speaker = IdField(required=False, allow_null=True)


class ProblemSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    word = serializers.CharField()
    start = serializers.FloatField()
    end = serializers.FloatField()
    heard = serializers.CharField(help_text="A respelling of what the model heard.")
    offset = serializers.ListField(
        child=serializers.IntegerField(), help_text="From and to, in characters of `text`."
    )


@extend_schema_serializer(component_name="OwnEdit")
class EditSerializer(ReadOnlyModelSerializer):
    word_ids = serializers.ListField(child=serializers.IntegerField())
    next_segments = serializers.ListField(child=serializers.IntegerField())
    sounds_like = serializers.DictField(child=serializers.CharField())
    waiting = serializers.CharField(help_text="What a pending edit waits for: a job or a repair.")
    reason = serializers.CharField(help_text="Why it is not simply accepted.")
    problem = ProblemSerializer(allow_null=True)
    revision = serializers.IntegerField(allow_null=True, help_text="The one that applied it.")

    class Meta:
        model = Edit
        fields = [
            *COPIED_FIELDS,
            *("segment", "next_segments", "speaker", "waiting", "reason", "problem", "revision"),
        ]
