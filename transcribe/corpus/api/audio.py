"""Endpoints that serve a recording's audio."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionListener
from transcribe.corpus.download_permissions import require_original_downloads
from transcribe.corpus.responses import (
    build_clip_response,
    build_original_response,
    build_peaks_response,
    build_playback_response,
)
from transcribe.corpus.serializers import ClipQuerySerializer

RANGE_RESPONSES = {(200, "*/*"): OpenApiTypes.BINARY, (206, "*/*"): OpenApiTypes.BINARY}


@extend_schema(tags=[COLLECTIONS_TAG])
class AudioViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]

    @extend_schema(operation_id="get_audio", responses=RANGE_RESPONSES)
    def get_audio(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The playback copy, to which all times refer.

        The Range header asks for a part.
        """
        return build_playback_response(request, self.recording)

    @extend_schema(operation_id="get_original", responses=RANGE_RESPONSES)
    def get_original(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The file as it was uploaded, or the playback copy while a passage is restricted.

        It is for members, unless the collection allows the public its originals.
        """
        require_original_downloads(request, self.collection)
        return build_original_response(request, self.recording)

    @extend_schema(operation_id="get_peaks", responses=RANGE_RESPONSES)
    def get_peaks(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The waveform that the editor draws."""
        return build_peaks_response(request, self.recording)

    @extend_schema(
        operation_id="get_clip",
        parameters=[ClipQuerySerializer],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get_clip(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """A part of the recording, as a WAV file."""
        query = validate_data(ClipQuerySerializer, request.query_params)
        return build_clip_response(self.recording, query["start"], query["end"])
