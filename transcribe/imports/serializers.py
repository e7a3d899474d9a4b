"""Serializers for uploads and their results."""

from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from transcribe.core.exceptions import translate_message
from transcribe.imports.results import UploadResult

UPLOAD_OUTCOMES = ["queued", "applied", "duplicate", "failed"]


class MessageField(serializers.CharField):
    """Represents a `Message` in the active language."""

    def to_representation(self, value: Any) -> str:
        return translate_message(value)


class ReadOptionsSerializer(serializers.Serializer[Any]):
    """How a transcript file is to be read."""

    manual = serializers.BooleanField(required=False, help_text="People wrote the transcripts.")
    encoding = serializers.CharField(required=False, allow_blank=True, help_text="Else detected.")
    tier = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="The tiers that hold the speech.",
    )
    recording = serializers.CharField(
        required=False, allow_blank=True, help_text="Which one, in a file that holds several."
    )


class UploadSerializer(ReadOptionsSerializer):
    # An empty file gets its own failed result, and must not invalidate the whole request.
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        required=False,
        help_text="Recordings, transcripts of the same names, and sheets of metadata.",
    )
    no_draft = serializers.BooleanField(required=False, help_text="Make no machine draft.")


class TranscriptUploadSerializer(ReadOptionsSerializer):
    file = serializers.FileField(allow_empty_file=True)


class OmissionSerializer(serializers.Serializer[Any]):
    reason = MessageField(help_text="What was set aside, and why.")
    excerpts = serializers.ListField(child=serializers.CharField())


class ReadReportSerializer(serializers.Serializer[Any]):
    """What was read from a transcript file."""

    file = serializers.CharField(source="transcript_name")
    format = serializers.CharField(source="report.format_name")
    speakers = serializers.ListField(child=serializers.CharField(), source="report.speakers")
    segment_count = serializers.IntegerField(source="report.segment_count")
    word_count = serializers.IntegerField(source="report.word_count")
    omissions = OmissionSerializer(many=True, source="report.omissions")
    messages = serializers.ListField(
        child=MessageField(),
        source="report.messages",
        help_text="A summary, the notes on reading, and last a sentence for each omission.",
    )
    first_lines = serializers.ListField(
        child=serializers.CharField(), source="report.preview_lines"
    )


@extend_schema_serializer(component_name="Receipt")
class UploadResultSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(UPLOAD_OUTCOMES)
    detail = MessageField()
    job = serializers.IntegerField(
        source="job.pk",
        allow_null=True,
        help_text="The import job. Its final status reports unused tracks and corrected times.",
    )
    report = serializers.SerializerMethodField()

    @extend_schema_field(ReadReportSerializer(allow_null=True))
    def get_report(self, result: UploadResult) -> dict[str, Any] | None:
        return ReadReportSerializer(result).data if result.report else None


@extend_schema_serializer(component_name="FileReceipt")
class FileUploadResultSerializer(UploadResultSerializer):
    name = serializers.CharField(source="filename")
    recording = serializers.IntegerField(source="recording.pk", allow_null=True)


@extend_schema_serializer(component_name="Receipts")
class UploadResultListSerializer(serializers.Serializer[Any]):
    results = FileUploadResultSerializer(many=True)
