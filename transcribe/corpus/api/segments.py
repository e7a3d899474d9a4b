"""Endpoints under one segment: a word's details, and the segment's speaker."""

from functools import cached_property
from typing import Any

from django.db.models import Q
from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import CanEditRecording, IsCollectionListener
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.permissions import build_not_found_error, get_request_access
from transcribe.corpus.selectors.segments import get_segment_by_id
from transcribe.corpus.selectors.words import build_word_details
from transcribe.corpus.serializers import (
    NamedSpeakerSerializer,
    SpeakerNameSerializer,
    WordDetailsSerializer,
)
from transcribe.corpus.services.speakers import set_segment_speaker


class SegmentMixin(RecordingMixin):
    @cached_property
    def segment(self) -> Segment:
        if segment := get_segment_by_id(self.kwargs["pk"]):
            return segment
        raise build_not_found_error(self.request)

    def get_recording_id(self) -> int:
        return self.segment.recording_id


@extend_schema(tags=[COLLECTIONS_TAG])
class WordViewSet(SegmentMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]

    @extend_schema(operation_id="word", responses=WordDetailsSerializer)
    def retrieve(self, request: Request, word_id: int, **kwargs: Any) -> Response:
        """One word, with its phones and its history.

        The history is empty unless you are a member.
        """
        is_member = get_request_access(request, self.collection).is_member
        details = build_word_details(
            self.collection, self.segment, word_id, include_history=is_member
        )
        if details is None:
            raise Http404(_("That word has been changed."))
        return Response(details)


@extend_schema(tags=[COLLECTIONS_TAG])
class SegmentSpeakerViewSet(SegmentMixin, BaseViewSet):
    permission_classes = [CanEditRecording]

    @extend_schema(
        operation_id="segment_speaker",
        request=SpeakerNameSerializer,
        responses=NamedSpeakerSerializer,
    )
    def set_speaker(self, request: Request, pk: int) -> Response:
        """Say who speaks a segment. An empty name means nobody known."""
        # A speaker's name is not verified, so a guest's change could not be flagged for review.
        author = require_account(request)
        name = validate_data(SpeakerNameSerializer, request.data)["name"]
        set_segment_speaker(self.recording, Q(pk=pk), name, author)
        self.segment.refresh_from_db(fields=["speaker"])
        return Response({"id": self.segment.speaker_id, "name": name})
