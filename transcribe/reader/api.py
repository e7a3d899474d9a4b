"""The content of the reading page, for other programs."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionListener
from transcribe.reader.links import build_embed_url, build_reader_url
from transcribe.reader.presentation import build_embed_code, build_reference
from transcribe.reader.selectors import load_reading_document
from transcribe.reader.serializers import ReadingSerializer


@extend_schema(tags=[COLLECTIONS_TAG])
class ReadingViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]
    serializer_class = ReadingSerializer

    @extend_schema(operation_id="get_reading")
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """The transcript in paragraphs, with its citation and its embed code."""
        recording = self.recording
        document = load_reading_document(recording)
        url, embed_url = build_reader_url(request, recording), build_embed_url(request, recording)
        reading = {
            "url": url,
            "citation": f"{build_reference(document)}. {url}",
            "embed_code": embed_url and build_embed_code(embed_url, recording.title),
            "paragraphs": document.paragraphs,
            "gaps": document.gaps,
        }
        return Response(self.get_serializer(reading).data)
