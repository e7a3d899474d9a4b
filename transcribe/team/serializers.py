from typing import Any

from rest_framework import serializers

from transcribe.accounts.serializers import PersonSerializer
from transcribe.core.api.fields import IdField
from transcribe.team.selectors.todo import MAX_ITEM_COUNT, TodoKind

PENDING_HELP_TEXT = "The number of recordings that are still being counted, as after an upgrade."


class ClaimSerializer(serializers.Serializer[Any]):
    recording = serializers.IntegerField(source="recording_id")
    user = PersonSerializer(allow_null=True, help_text="Only members see other people's names.")
    assigned_by = PersonSerializer(allow_null=True, help_text="Null unless it is an assignment.")
    created = serializers.DateTimeField()


class ClaimantSerializer(serializers.Serializer[Any]):
    user = IdField(required=False, help_text="By default you. Only a reviewer may give another.")


class ProgressPointSerializer(serializers.Serializer[Any]):
    day = serializers.DateField()
    checked_seconds = serializers.FloatField(help_text="In all, by the end of that day (UTC).")


class CollectionProgressSerializer(serializers.Serializer[Any]):
    days = ProgressPointSerializer(source="points", many=True)
    speech_seconds = serializers.FloatField()
    pending = serializers.IntegerField(source="pending_count", help_text=PENDING_HELP_TEXT)


class TodoItemSerializer(serializers.Serializer[Any]):
    recording = serializers.IntegerField(source="recording.pk")
    title = serializers.CharField(source="recording.title")
    count = serializers.IntegerField(
        source="occurrence_count",
        allow_null=True,
        help_text="Of chapters, comments, edits or words.",
    )
    start = serializers.FloatField(allow_null=True, help_text="Of the first of them, in seconds.")


class TodoSectionSerializer(serializers.Serializer[Any]):
    topic = serializers.ChoiceField(TodoKind.values, source="kind")
    total = serializers.IntegerField(source="recording_count", help_text="Of recordings.")
    items = TodoItemSerializer(many=True, help_text=f"The first {MAX_ITEM_COUNT}.")


class TodoListSerializer(serializers.Serializer[Any]):
    sections = TodoSectionSerializer(many=True, help_text="Those that are not empty.")
