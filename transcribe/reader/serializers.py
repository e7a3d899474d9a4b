from typing import Any

from rest_framework import serializers


class ReadingTranslationSerializer(serializers.Serializer[Any]):
    tier = serializers.CharField(source="label")
    language = serializers.CharField()
    text = serializers.CharField()


class ReadingParagraphSerializer(serializers.Serializer[Any]):
    start = serializers.FloatField()
    end = serializers.FloatField()
    speaker = serializers.CharField()
    text = serializers.CharField()
    authorship = serializers.CharField(help_text="`manual`, `mixed` or `automatic`.")
    translations = ReadingTranslationSerializer(many=True)


class ReadingGapSerializer(serializers.Serializer[Any]):
    start = serializers.FloatField()
    end = serializers.FloatField()
    is_restricted = serializers.BooleanField(help_text="If false, it is not transcribed.")


class ReadingSerializer(serializers.Serializer[Any]):
    url = serializers.URLField(help_text="Add `?t=START&end=END` to link to a passage.")
    citation = serializers.CharField()
    embed_code = serializers.CharField(help_text="Empty unless another site may embed it.")
    paragraphs = ReadingParagraphSerializer(many=True)
    gaps = ReadingGapSerializer(many=True)
