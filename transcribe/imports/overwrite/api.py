"""The endpoints that preview and confirm an overwrite."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.core.api.tags import FILES_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin
from transcribe.imports.overwrite.preview import confirm_preview
from transcribe.imports.overwrite.uploads import preview_upload
from transcribe.imports.serializers import MessageField, TranscriptUploadSerializer


class OverwriteUploadSerializer(TranscriptUploadSerializer):
    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        return {name: fields[name] for name in ("file", "encoding", "tier", "recording")}


class OverwriteDifferenceSerializer(serializers.Serializer[Any]):
    start = serializers.FloatField()
    end = serializers.FloatField()
    tier = serializers.CharField(help_text="Empty for the speech.")
    old = serializers.ListField(child=serializers.CharField(), source="old_lines")
    new = serializers.ListField(child=serializers.CharField(), source="new_lines")
    manual = serializers.BooleanField(source="is_manual", help_text="`old` has a person's work.")


class OverwritePreviewSerializer(serializers.Serializer[Any]):
    differences = OverwriteDifferenceSerializer(many=True, source="rows")
    messages = serializers.ListField(child=MessageField(), help_text="How the file was read.")
    token = serializers.CharField(help_text="Empty if there are no differences.")


class OverwriteTokenSerializer(serializers.Serializer[Any]):
    token = serializers.CharField(help_text="From the preview.")


class OverwriteJobSerializer(serializers.Serializer[Any]):
    job = serializers.IntegerField()


@extend_schema(tags=[FILES_TAG])
class OverwritePreviewViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="preview_overwrite",
        request=OverwriteUploadSerializer,
        responses=OverwritePreviewSerializer,
    )
    def compare_file(self, request: Request, **kwargs: Any) -> Response:
        """List what a transcript file would replace, manual words included. It changes nothing."""
        validate_data(OverwriteUploadSerializer, request.data)
        return Response(OverwritePreviewSerializer(preview_upload(request, self.recording)).data)


@extend_schema(tags=[FILES_TAG])
class OverwriteViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]

    @extend_schema(
        operation_id="overwrite", request=OverwriteTokenSerializer, responses=OverwriteJobSerializer
    )
    def queue_overwrite(self, request: Request, **kwargs: Any) -> Response:
        """Queue a previewed overwrite. Whatever was changed after the preview stays."""
        token = validate_data(OverwriteTokenSerializer, request.data)["token"]
        job = confirm_preview(self.recording, token, get_current_user(request))
        return Response({"job": job.pk})
