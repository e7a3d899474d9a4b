"""Endpoints that list, name, detect and import a recording's speakers."""

from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.exceptions import translate_message
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import (
    CanEditRecording,
    IsCollectionListener,
    IsCollectionReviewer,
)
from transcribe.corpus.serializers import SpeakerNameSerializer
from transcribe.jobs.serializers import JobSerializer
from transcribe.speakers.permissions import can_see_suggested_names
from transcribe.speakers.selectors.jobs import get_latest_detection_job
from transcribe.speakers.selectors.summaries import summarize_speakers
from transcribe.speakers.serializers import (
    DetectionRequestSerializer,
    RttmResultSerializer,
    RttmUploadSerializer,
    SpeakerSummarySerializer,
)
from transcribe.speakers.services.naming import name_speaker
from transcribe.speakers.services.rttm import MAX_RTTM_BYTES, import_rttm
from transcribe.speakers.services.scheduling import enqueue_detection


@extend_schema(tags=[COLLECTIONS_TAG])
class RecordingSpeakerListViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]

    @extend_schema(
        operation_id="list_recording_speakers", responses=SpeakerSummarySerializer(many=True)
    )
    def list(self, request: Request, **kwargs: Any) -> Response:
        """A recording's speakers, in order of first appearance."""
        with_suggestions = can_see_suggested_names(request, self.recording)
        summaries = summarize_speakers(self.recording, with_suggestions)
        page = self.paginate_queryset(summaries)
        return self.get_paginated_response(SpeakerSummarySerializer(page, many=True).data)


@extend_schema(tags=[COLLECTIONS_TAG])
class RecordingSpeakerViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [CanEditRecording]

    @extend_schema(
        operation_id="name_recording_speaker",
        request=SpeakerNameSerializer,
        responses=SpeakerNameSerializer,
    )
    def set_name(self, request: Request, speaker_id: int, **kwargs: Any) -> Response:
        """Name all of a speaker's segments in this recording.

        The name of another speaker merges the two.
        """
        author = require_account(request)
        name = validate_data(SpeakerNameSerializer, request.data)["name"]
        name_speaker(self.recording, speaker_id, name, author)
        return Response({"name": name})


@extend_schema(tags=[COLLECTIONS_TAG])
class DetectionViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionReviewer]

    @extend_schema(operation_id="get_speaker_detection", responses=JobSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """The recording's latest speaker detection job."""
        if not (job := get_latest_detection_job(self.recording)):
            raise Http404(_("Speakers have not been detected in this recording."))
        return Response(JobSerializer(job).data)

    @extend_schema(
        operation_id="detect_speakers",
        request=DetectionRequestSerializer,
        responses={202: JobSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Detect who speaks when. Speakers from a file or from a person stay as they are."""
        speaker_count = validate_data(DetectionRequestSerializer, request.data)["speaker_count"]
        job = enqueue_detection(self.recording, speaker_count, get_current_user(request))
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


@extend_schema(tags=[COLLECTIONS_TAG])
class RttmViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionReviewer]
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="import_rttm", request=RttmUploadSerializer, responses=RttmResultSerializer
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Label the segments from an RTTM file. Speakers from a transcript or a person stay."""
        data = validate_data(RttmUploadSerializer, request.data)["file"].read(MAX_RTTM_BYTES + 1)
        message = import_rttm(self.recording, data, get_current_user(request))
        return Response({"message": translate_message(message)})
