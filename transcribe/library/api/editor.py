"""The endpoints from which the editor loads a recording and polls its transcript."""

from typing import Any

from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionListener
from transcribe.corrections.serializers.transcript import (
    TranscriptDeltaSerializer,
    TranscriptQuerySerializer,
)
from transcribe.corrections.services.polling import poll_transcript
from transcribe.library.editor_data import build_editor_data
from transcribe.library.serializers.editor import EditorRecordingSerializer


@extend_schema(tags=[COLLECTIONS_TAG])
class EditorRecordingViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]

    @extend_schema(operation_id="recording", responses=EditorRecordingSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """A recording as the editor opens it, with what you may do."""
        return Response(build_editor_data(request, self.recording))


@extend_schema(tags=[COLLECTIONS_TAG])
@method_decorator([gzip_page, never_cache], name="dispatch")
class TranscriptViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]

    @extend_schema(
        operation_id="transcript",
        parameters=[TranscriptQuerySerializer],
        responses=TranscriptDeltaSerializer,
    )
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """The whole transcript, or what has changed in it."""
        query = validate_data(TranscriptQuerySerializer, request.query_params)
        return Response(poll_transcript(self.recording, get_current_user(request), query))
