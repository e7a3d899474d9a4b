from typing import Any

from rest_framework import serializers

from transcribe.chapters.models import MAX_SYNOPSIS_LENGTH, MAX_TITLE_LENGTH
from transcribe.core.api.fields import IdField, SecondsField


class ChapterContentSerializer(serializers.Serializer[Any]):
    start = SecondsField(help_text="The chapter ends where the next one starts.")
    title = serializers.CharField(max_length=MAX_TITLE_LENGTH)
    synopsis = serializers.CharField(allow_blank=True, max_length=MAX_SYNOPSIS_LENGTH)


class NewChapterSerializer(ChapterContentSerializer):
    synopsis = serializers.CharField(allow_blank=True, default="", max_length=MAX_SYNOPSIS_LENGTH)
    key = serializers.UUIDField(
        required=False, help_text="Repeating a request with the same key adds no second chapter."
    )


class BaseVersionSerializer(serializers.Serializer[Any]):
    base_version = IdField(help_text="The chapter's `version` when you read it.")


class ChapterEditSerializer(ChapterContentSerializer, BaseVersionSerializer):
    deleted = serializers.BooleanField(source="is_removed", default=False)


class ChapterSerializer(ChapterContentSerializer):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    pending = serializers.BooleanField(
        source="is_pending", help_text="A non-member wrote it, and it awaits a reviewer."
    )
    deleted = serializers.BooleanField(source="is_removed")


class ChapterResultSerializer(serializers.Serializer[Any]):
    conflict = serializers.BooleanField(
        source="has_conflict", help_text="Its version was not `base_version`, so nothing was saved."
    )
    chapter = ChapterSerializer()


class ChapterRevisionSerializer(ChapterContentSerializer):
    chapter = serializers.IntegerField(source="chapter_id")
    version = serializers.IntegerField()
    current_version = serializers.IntegerField(
        source="chapter.version", help_text="The `base_version` with which to restore this one."
    )
    deleted = serializers.BooleanField(source="is_removed")
    author = serializers.CharField(allow_null=True)
    created = serializers.DateTimeField()
