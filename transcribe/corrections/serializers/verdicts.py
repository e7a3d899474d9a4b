"""The query and the response of the endpoints that long-poll for a verdict."""

from drf_spectacular.utils import extend_schema_serializer

from transcribe.core.api.fields import SecondsField
from transcribe.corrections.limits import MAX_WAIT_SECONDS
from transcribe.corrections.serializers.edits import EditSerializer
from transcribe.corrections.serializers.transcript import (
    TranscriptDeltaSerializer,
    TranscriptQuerySerializer,
)


class EditQuerySerializer(TranscriptQuerySerializer):
    wait = SecondsField(
        default=0, help_text=f"Seconds to wait for a verdict, up to {MAX_WAIT_SECONDS}."
    )


@extend_schema_serializer(component_name="EditWithNews")
class EditWithDeltaSerializer(EditSerializer):
    news = TranscriptDeltaSerializer(
        allow_null=True, help_text="What changed after `since`, once it is applied."
    )

    class Meta(EditSerializer.Meta):
        fields = [*EditSerializer.Meta.fields, "news"]
