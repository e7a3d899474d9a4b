"""Serializers for the review queue."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.serializers import PersonSerializer
from transcribe.core.api.fields import StringListField
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.review_queue import REVIEW_STATES
from transcribe.moderation.serializers.changes import ExcerptSerializer


@extend_schema_serializer(component_name="WaitingEdit")
class ReviewSummarySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="edit.pk", read_only=True)
    state = serializers.ChoiceField(Edit.State.choices, source="edit.state", read_only=True)
    author = PersonSerializer(source="edit.author", allow_null=True, read_only=True)
    recording = serializers.IntegerField(source="edit.recording_id", read_only=True)
    segment = serializers.IntegerField(source="edit.segment_id", allow_null=True, read_only=True)
    start = serializers.FloatField(source="edit.start", read_only=True)
    end = serializers.FloatField(source="edit.end", read_only=True)
    old_text = serializers.CharField(source="edit.old_text", read_only=True)
    text = serializers.CharField(source="edit.text", read_only=True)
    sounds_like = serializers.DictField(
        source="edit.sounds_like", child=serializers.CharField(), read_only=True
    )
    created = serializers.DateTimeField(source="edit.created", read_only=True)
    doubt = serializers.CharField(source="reason", read_only=True, help_text="What to listen for.")
    excerpt = ExcerptSerializer(read_only=True)
    flagged_words = StringListField(
        read_only=True, help_text="As they stand in the transcript now."
    )
    is_imported = serializers.BooleanField(source="edit.is_imported", read_only=True)


class ReviewFilterSerializer(serializers.Serializer[Any]):
    show = serializers.ChoiceField(REVIEW_STATES, default="", allow_blank=True)
