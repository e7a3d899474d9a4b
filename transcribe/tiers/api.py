"""Endpoints that read, write and search translations and notes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_or_create_current_user
from transcribe.core.api.tags import EDITS_TAG, REVIEW_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import (
    CanEditRecording,
    IsCollectionListener,
    IsCollectionMember,
)
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.permissions import MAX_PRIMARY_KEY
from transcribe.tiers.models import AnnotationRevision
from transcribe.tiers.selectors.annotations import get_readable_revisions, list_annotation_updates
from transcribe.tiers.serializers import (
    AnnotationEditSerializer,
    AnnotationQuerySerializer,
    AnnotationResultSerializer,
    AnnotationRevisionSerializer,
    AnnotationUpdatesSerializer,
    NewTierSerializer,
)
from transcribe.tiers.services.editing import add_tier, save_annotation


@extend_schema(tags=[EDITS_TAG])
class AnnotationViewSet(RecordingMixin, BaseViewSet):
    def get_permissions(self) -> Sequence[BasePermission]:
        return [IsCollectionListener() if self.action == "get_updates" else CanEditRecording()]

    @extend_schema(
        operation_id="list_annotations",
        parameters=[AnnotationQuerySerializer],
        responses=AnnotationUpdatesSerializer,
    )
    def get_updates(self, request: Request, **kwargs: Any) -> Response:
        """The translations and notes of a recording's sentences."""
        since = validate_data(AnnotationQuerySerializer, request.query_params)["since"]
        updates = list_annotation_updates(self.recording, since)
        return Response(AnnotationUpdatesSerializer(updates).data)

    @extend_schema(
        operation_id="save_annotation",
        request=AnnotationEditSerializer,
        responses=AnnotationResultSerializer,
    )
    def save_text(self, request: Request, **kwargs: Any) -> Response:
        """Write a sentence's translation or note. An empty text deletes it."""
        fields = validate_data(AnnotationEditSerializer, request.data)
        result = save_annotation(self.recording, get_or_create_current_user(request), **fields)
        return Response(AnnotationResultSerializer(result).data)

    @extend_schema(operation_id="add_tier", request=NewTierSerializer, responses={204: None})
    def create_tier(self, request: Request, **kwargs: Any) -> Response:
        """Add a tier for translations or notes."""
        add_tier(self.recording, validate_data(NewTierSerializer, request.data)["name"])
        return Response(status=204)


@extend_schema(tags=[REVIEW_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_annotation_revisions",
        summary="Who changed a sentence's translations and notes, newest first.",
    )
)
class AnnotationHistoryViewSet(RecordingMixin, ListModelMixin, BaseViewSet):
    permission_classes = [IsCollectionMember]
    serializer_class = AnnotationRevisionSerializer

    @cached_property
    def segments(self) -> QuerySet[Segment]:
        return Segment.objects.filter(pk=min(self.kwargs["pk"], MAX_PRIMARY_KEY))

    def get_recording_id(self) -> int | None:
        return self.segments.values_list("recording", flat=True).first()

    def get_queryset(self) -> QuerySet[AnnotationRevision]:
        revisions = get_readable_revisions().filter(annotation__segment__in=self.segments)
        return revisions.select_related("author", "annotation__tier").order_by("-pk")
