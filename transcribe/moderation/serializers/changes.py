"""Serializers for diffs, logged changes and the result of an undo."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.serializers import PersonSerializer
from transcribe.corpus.models.change import Change


class ExcerptSerializer(serializers.Serializer[Any]):
    before = serializers.CharField(source="old_text", read_only=True)
    after = serializers.CharField(source="new_text", read_only=True)
    start = serializers.FloatField()
    end = serializers.FloatField()


@extend_schema_serializer(component_name="LogEntry")
class ChangeSummarySerializer(serializers.Serializer[Any]):
    recording = serializers.IntegerField(source="change.recording_id")
    revision = serializers.IntegerField(source="change.revision")
    kind = serializers.ChoiceField(Change.Kind.choices, source="change.kind")
    author = PersonSerializer(source="change.author", allow_null=True)
    created = serializers.DateTimeField(source="change.created")
    undone_in = serializers.IntegerField(
        source="change.reverted_by.revision", allow_null=True, help_text="A revision."
    )
    excerpts = ExcerptSerializer(many=True)
    more = serializers.IntegerField(
        source="omitted_segment_count", help_text="Further segments that it changed."
    )
    speaker = serializers.CharField(source="speaker_name")


class SkippedPassageSerializer(serializers.Serializer[Any]):
    recording = serializers.IntegerField(source="recording.pk")
    start = serializers.FloatField()
    end = serializers.FloatField()
    text = serializers.CharField(help_text="What it reads now.")


@extend_schema_serializer(component_name="Undone")
class UndoSummarySerializer(serializers.Serializer[Any]):
    changes = serializers.IntegerField(source="change_count")
    skipped = serializers.IntegerField(
        source="skipped_count", help_text="Places that someone has worked on since."
    )
    skipped_passages = SkippedPassageSerializer(many=True)
    restricted = serializers.IntegerField(
        source="restricted_count", help_text="Undone changes whose words stay hidden."
    )
