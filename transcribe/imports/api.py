"""The endpoint that imports a transcript into an existing recording."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.core.api.tags import FILES_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin
from transcribe.imports.serializers import TranscriptUploadSerializer, UploadResultSerializer
from transcribe.imports.uploads import submit_uploaded_transcript


@extend_schema(tags=[FILES_TAG])
class TranscriptImportViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="import_transcript",
        request=TranscriptUploadSerializer,
        responses=UploadResultSerializer,
    )
    def import_transcript(self, request: Request, **kwargs: Any) -> Response:
        """Queue a transcript to replace the recording's automatic words. Manual words stay."""
        validate_data(TranscriptUploadSerializer, request.data)
        result = submit_uploaded_transcript(request, self.recording)
        return Response(UploadResultSerializer(result).data)
