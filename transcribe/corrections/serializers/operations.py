"""The request that submits a structure operation, and the schema of `build_operation_status`."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from transcribe.core.api.fields import IdField, SecondsField
from transcribe.corpus.services.speakers import MAX_SPEAKER_NAME_LENGTH
from transcribe.corrections.limits import MAX_EDIT_CHARACTER_COUNT, MAX_OPERATION_SEGMENT_COUNT
from transcribe.corrections.models import Operation

REQUIRED_FIELDS_BY_KIND: dict[str, tuple[str, ...]] = {
    Operation.Kind.SPLIT: ("word_ids",),
    Operation.Kind.ASSIGN: ("speaker",),
    Operation.Kind.RETIME: ("start", "end"),
}


class NewOperationSerializer(serializers.Serializer[Any]):
    key = serializers.UUIDField(help_text="A new one of your choice.")
    kind = serializers.ChoiceField(Operation.Kind.choices)
    base_revision = serializers.IntegerField(min_value=0, help_text="The one that you read.")
    segment = IdField()
    next_segments = serializers.ListField(
        child=IdField(),
        max_length=MAX_OPERATION_SEGMENT_COUNT - 1,
        default=list,
        help_text="The further segments that the operation covers, in order.",
    )
    word_ids = serializers.ListField(
        child=IdField(),
        max_length=MAX_EDIT_CHARACTER_COUNT,
        default=list,
        help_text="Consecutive words of those segments. By default, all their words.",
    )
    speaker = serializers.CharField(
        max_length=MAX_SPEAKER_NAME_LENGTH,
        allow_blank=True,
        required=False,
        help_text="For `assign`: a name. An empty one means nobody known.",
    )
    start = SecondsField(required=False, help_text="For `retime`.")
    end = SecondsField(required=False, help_text="For `retime`.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for name in REQUIRED_FIELDS_BY_KIND.get(attrs["kind"], ()):
            if attrs.get(name, []) == []:
                raise serializers.ValidationError({name: _("This operation needs this field.")})
        return attrs


class OperationSerializer(serializers.Serializer[Any]):
    key = serializers.UUIDField()
    kind = serializers.ChoiceField(Operation.Kind.choices)
    state = serializers.ChoiceField(Operation.State.choices)
    reason = serializers.CharField(help_text="Why it failed.")
    revision = serializers.IntegerField(allow_null=True, help_text="The one that applied it.")
