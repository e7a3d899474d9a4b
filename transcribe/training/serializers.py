from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.core.api.fields import IdField, StringListField
from transcribe.core.api.serializers import ReadOnlyModelSerializer
from transcribe.corpus.models.collection import Collection
from transcribe.jobs.serializers import JobSerializer
from transcribe.model_registry.models import Book, Run, Stage


class TrainingSettingsSerializer(serializers.ModelSerializer[Collection]):
    class Meta:
        model = Collection
        fields = ["strictness", "retrain_minutes"]


class RejectionCountSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField()
    rejected = serializers.IntegerField(source="rejected_count")
    overturned = serializers.IntegerField(source="overturned_count", help_text="By a reviewer.")


class TrainingStateSerializer(serializers.Serializer[Any]):
    strictness = serializers.CharField()
    retrain_minutes = serializers.IntegerField()
    manual_seconds = serializers.FloatField()
    new_seconds = serializers.FloatField(allow_null=True, help_text="Since the last retraining.")
    estimate_minutes = serializers.IntegerField(help_text="How long a retraining would take.")
    trade_off = serializers.DictField(
        child=serializers.DictField(child=serializers.IntegerField()),
        help_text="By strictness: the active aligner's verdicts on right and wrong held-out text.",
    )
    accepted = serializers.IntegerField()
    flagged = serializers.IntegerField()
    rejected = serializers.IntegerField()
    rejections = RejectionCountSerializer(many=True)


class TrainingRunSerializer(ReadOnlyModelSerializer):
    job = JobSerializer()
    log = serializers.ListField(child=StringListField(), help_text="Times and lines.")
    losses = serializers.DictField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="By kind of model, the loss of each step.",
    )

    class Meta:
        model = Run
        fields = ["job", "manual_seconds", "log", "losses"]


class ModelVersionSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    kind = serializers.ChoiceField(Stage.choices)
    active = serializers.BooleanField()
    manual_seconds = serializers.FloatField(help_text="What it was trained on.")
    settings = serializers.DictField()
    scores = serializers.DictField(help_text="On held-out speech.")
    summary = serializers.CharField()
    created = serializers.DateTimeField()


@extend_schema_serializer(component_name="TimesEngine")
class TimingEngineSerializer(serializers.Serializer[Any]):
    engine = serializers.ChoiceField(["doslova", "mfa"])


@extend_schema_serializer(component_name="TimesChoice")
class TimingEngineUpdateSerializer(TimingEngineSerializer):
    retime = serializers.BooleanField(default=False, help_text="Also of the text that is there.")


@extend_schema_serializer(component_name="TrainingFile")
class FileUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


@extend_schema_serializer(component_name="ListedBook")
class BookSerializer(ReadOnlyModelSerializer):
    class Meta:
        model = Book
        fields = ["id", "name", "words", "created"]


@extend_schema_serializer(component_name="Redrafting")
class RedraftRequestSerializer(serializers.Serializer[Any]):
    recordings = serializers.ListField(
        child=IdField(), max_length=10_000, required=False, help_text="Without it, all."
    )


class QueuedRecordingsSerializer(serializers.Serializer[Any]):
    queued = serializers.IntegerField(help_text="The number of recordings.")
