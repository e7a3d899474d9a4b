"""Serializers for comments. Those for responses need a `Viewer` in their context."""

from typing import Any

from rest_framework import serializers

from transcribe.comments.models import MAX_TEXT_LENGTH, Comment
from transcribe.core.api.fields import SecondsField


class NewReplySerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=MAX_TEXT_LENGTH)
    key = serializers.UUIDField(
        required=False, help_text="Repeating a request with the same key adds no second comment."
    )


class NewThreadSerializer(NewReplySerializer):
    start = SecondsField()
    end = SecondsField()


class ThreadFilterSerializer(serializers.Serializer[Any]):
    resolved = serializers.BooleanField(default=False)


class CommentSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    text = serializers.CharField(help_text="Empty if it was deleted, but has replies.")
    author = serializers.SerializerMethodField(help_text="For display.")
    created = serializers.DateTimeField()
    can_delete = serializers.SerializerMethodField()

    def get_author(self, comment: Comment) -> str:
        return str(self.context["viewer"].format_author(comment))

    def get_can_delete(self, comment: Comment) -> bool:
        return bool(self.context["viewer"].can_delete(comment))


class ThreadSerializer(CommentSerializer):
    recording = serializers.IntegerField(source="recording_id")
    start = serializers.FloatField()
    end = serializers.FloatField()
    resolved = serializers.BooleanField(source="is_resolved")
    replies = CommentSerializer(many=True)
