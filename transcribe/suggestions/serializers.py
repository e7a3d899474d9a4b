from typing import Any

from rest_framework import serializers


class SuggestionSerializer(serializers.Serializer[Any]):
    segment = serializers.IntegerField()
    word_ids = serializers.ListField(
        child=serializers.IntegerField(), help_text="The words that `text` would replace."
    )
    start = serializers.FloatField()
    end = serializers.FloatField()
    old_text = serializers.CharField()
    text = serializers.CharField(help_text="With the punctuation of `old_text`.")
    probability = serializers.FloatField(help_text="An estimate that `text` is right, from 0 to 1.")
    name = serializers.CharField(required=False, help_text="Of a repetition: the corrected name.")


class SuggestionListSerializer(serializers.Serializer[Any]):
    suggestions = SuggestionSerializer(
        many=True, allow_null=True, help_text="Null with status 202: send the request again."
    )
    revision = serializers.IntegerField(
        allow_null=True, help_text="The `base_revision` of an edit that applies a suggestion."
    )
