"""Endpoints that read and write chapters."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user, get_or_create_current_user
from transcribe.chapters.models import Chapter, ChapterRevision
from transcribe.chapters.selectors import get_readable_chapters
from transcribe.chapters.serializers import (
    BaseVersionSerializer,
    ChapterEditSerializer,
    ChapterResultSerializer,
    ChapterRevisionSerializer,
    ChapterSerializer,
    NewChapterSerializer,
)
from transcribe.chapters.services import Content, approve_chapter, create_chapter, update_chapter
from transcribe.core.api.tags import NOTES_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import (
    CanEditRecording,
    IsCollectionListener,
    IsCollectionMember,
    IsCollectionReviewer,
)
from transcribe.corpus.permissions import MAX_PRIMARY_KEY


@extend_schema(tags=[NOTES_TAG])
@extend_schema_view(
    list=extend_schema(operation_id="list_chapters", summary="A recording's chapters, by time.")
)
class RecordingChapterViewSet(RecordingMixin, ListModelMixin, BaseViewSet):
    serializer_class = ChapterSerializer

    def get_permissions(self) -> Sequence[BasePermission]:
        return [CanEditRecording() if self.action == "create" else IsCollectionListener()]

    def get_queryset(self) -> QuerySet[Chapter]:
        chapters = get_readable_chapters(self.recording, get_current_user(self.request))
        return chapters.filter(is_removed=False)

    @extend_schema(
        operation_id="create_chapter",
        request=NewChapterSerializer,
        responses={200: ChapterResultSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Add a chapter. A non-member's chapter waits for a reviewer."""
        fields = validate_data(NewChapterSerializer, request.data)
        author, key = get_or_create_current_user(request), fields.pop("key", None)
        result = create_chapter(self.recording, author, Content(**fields), key)
        return Response(ChapterResultSerializer(result).data)


@extend_schema(tags=[NOTES_TAG])
class ChapterViewSet(RecordingMixin, BaseViewSet):
    def get_permissions(self) -> Sequence[BasePermission]:
        return [IsCollectionReviewer() if self.action == "approve" else CanEditRecording()]

    def get_recording_id(self) -> int | None:
        chapters = Chapter.objects.filter(pk=min(self.kwargs["pk"], MAX_PRIMARY_KEY))
        return chapters.values_list("recording", flat=True).first()

    def get_object(self) -> Chapter:
        chapters = get_readable_chapters(self.recording, get_current_user(self.request))
        return get_object_or_404(chapters, pk=self.kwargs["pk"])

    @extend_schema(
        operation_id="save_chapter",
        request=ChapterEditSerializer,
        responses=ChapterResultSerializer,
    )
    def save_content(self, request: Request, **kwargs: Any) -> Response:
        """Change, delete or restore a chapter."""
        chapter, fields = self.get_object(), validate_data(ChapterEditSerializer, request.data)
        author, base_version = get_or_create_current_user(request), fields.pop("base_version")
        result = update_chapter(chapter, author, Content(**fields), base_version)
        return Response(ChapterResultSerializer(result).data)

    @extend_schema(
        operation_id="approve_chapter",
        request=BaseVersionSerializer,
        responses=ChapterResultSerializer,
    )
    def approve(self, request: Request, **kwargs: Any) -> Response:
        """Make a pending chapter public."""
        fields = validate_data(BaseVersionSerializer, request.data)
        return Response(ChapterResultSerializer(approve_chapter(self.get_object(), **fields)).data)


@extend_schema(tags=[NOTES_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_chapter_revisions",
        summary="Every version of a recording's chapters, newest first.",
    )
)
class ChapterHistoryViewSet(RecordingMixin, ListModelMixin, BaseViewSet):
    permission_classes = [IsCollectionMember]
    serializer_class = ChapterRevisionSerializer

    def get_queryset(self) -> QuerySet[ChapterRevision]:
        chapters = get_readable_chapters(self.recording, get_current_user(self.request))
        revisions = ChapterRevision.objects.filter(chapter__in=chapters)
        return revisions.select_related("author", "chapter").order_by("-pk")
