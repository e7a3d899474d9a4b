from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from transcribe.core.api.fields import SecondsField
from transcribe.corpus.word_rows import REDACTED_TEXT
from transcribe.drafts.models import Draft

MAX_TEXT_LENGTH = 10_000
MAX_EDITOR_STATE_LENGTH = 100_000
MAX_TIME_RANGE_COUNT = 1_000
# JavaScript's Number.MAX_SAFE_INTEGER.
MAX_VERSION = 2**53 - 1


class DraftQuerySerializer(serializers.Serializer[Any]):
    author = serializers.IntegerField(
        required=False, help_text="Your id. The answer is 401 if somebody else is logged in."
    )


class DraftContentSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(
        max_length=MAX_TEXT_LENGTH, allow_blank=True, trim_whitespace=False
    )
    editor_state = serializers.CharField(
        max_length=MAX_EDITOR_STATE_LENGTH,
        help_text="What the editor needs to restore the text. The server does not read it.",
    )
    time_ranges = serializers.ListField(
        child=serializers.ListField(child=SecondsField(), min_length=2, max_length=2),
        min_length=1,
        max_length=MAX_TIME_RANGE_COUNT,
        help_text="Pairs of start and end. A restriction that overlaps one hides the draft.",
    )

    def validate_editor_state(self, editor_state: str) -> str:
        if editor_state == REDACTED_TEXT:
            raise serializers.ValidationError(_("This value is reserved."))
        return editor_state


class DraftWriteSerializer(serializers.Serializer[Any]):
    key = serializers.UUIDField(help_text="A new one for each draft that you start or take over.")
    version = serializers.IntegerField(
        min_value=1, max_value=MAX_VERSION, help_text="Higher with each change of `content`."
    )
    content = DraftContentSerializer(
        allow_null=True, help_text="Null deletes this version and all earlier ones."
    )


class DraftSerializer(serializers.Serializer[Any]):
    key = serializers.UUIDField()
    version = serializers.IntegerField()
    content = serializers.SerializerMethodField(help_text="Null if deleted or restricted.")
    restricted = serializers.BooleanField(
        source="is_redacted", help_text="It is listed again when the restriction is lifted."
    )

    @extend_schema_field(DraftContentSerializer(allow_null=True))
    def get_content(self, draft: Draft) -> dict[str, Any] | None:
        if draft.is_deleted or draft.is_redacted:
            return None
        return DraftContentSerializer(draft).data
