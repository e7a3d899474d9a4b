"""Endpoints that export a collection or a recording."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from transcribe.core.api.tags import FILES_TAG
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin, RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionListener
from transcribe.exchange.exports import EXPORT_KEYS, RECORDING_FORMATS
from transcribe.exchange.responses import build_collection_download, build_recording_download


def _build_format_parameter(keys: Iterable[str]) -> OpenApiParameter:
    """Document `as`. `parse_export_key` validates it, and also accepts aliases and extensions."""
    return OpenApiParameter("as", enum=list(keys), required=True)


@extend_schema(tags=[FILES_TAG])
class CollectionExportViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]

    @extend_schema(
        operation_id="export_collection",
        parameters=[
            _build_format_parameter(EXPORT_KEYS),
            OpenApiParameter("audio", bool, description="Add the originals."),
        ],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def retrieve(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """A ZIP of transcripts or of a training set, or the sheet of metadata.

        It is for members, unless the collection allows the public bulk downloads. A training set
        is for reviewers. A changed sheet goes back in as an upload.
        """
        return build_collection_download(request, self.collection)


@extend_schema(tags=[FILES_TAG])
class RecordingExportViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]

    @extend_schema(
        operation_id="export_recording",
        parameters=[_build_format_parameter(RECORDING_FORMATS)],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def retrieve(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The recording's transcript as a file."""
        return build_recording_download(request, self.recording)
