"""Endpoints that preview, apply and undo a spelling change."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.permissions import require_account
from transcribe.core.api.pagination import PagePagination, PageQuerySerializer
from transcribe.core.api.tags import REVIEW_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionReviewer
from transcribe.corrections.services.undo import undo_changes
from transcribe.moderation.models import SpellingChange
from transcribe.moderation.selectors.spelling import get_spelling_changes, plan_spelling_change
from transcribe.moderation.serializers.changes import UndoSummarySerializer
from transcribe.moderation.serializers.spelling import (
    NewSpellingChangeSerializer,
    SpellingChangeSerializer,
    SpellingPreviewSerializer,
    SpellingQuerySerializer,
)
from transcribe.moderation.services.spelling import apply_spelling_change


@extend_schema(tags=[REVIEW_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_spelling_changes", summary="The spelling changes that were made."
    )
)
class SpellingChangeViewSet(CollectionMixin, ListModelMixin, BaseViewSet):
    permission_classes = [IsCollectionReviewer]
    serializer_class = SpellingChangeSerializer

    def get_queryset(self) -> QuerySet[SpellingChange]:
        return get_spelling_changes(self.collection).filter(words__gt=0)

    @extend_schema(
        operation_id="preview_spelling",
        parameters=[SpellingQuerySerializer, PageQuerySerializer],
        responses=SpellingPreviewSerializer,
    )
    def preview_change(self, request: Request, **kwargs: Any) -> Response:
        """Where a word stands, and which of those places a new spelling would change."""
        query = validate_data(SpellingQuerySerializer, request.query_params)
        plan = plan_spelling_change(
            self.collection, query["old"], query["new"], query.get("letters", False)
        )
        paginator = PagePagination()
        page = paginator.paginate_queryset(plan.preview_matches, request)
        preview = {
            **paginator.get_paginated_data(page),
            "changing": len(plan.changeable_matches),
            "digest": plan.digest,
        }
        return Response(SpellingPreviewSerializer(preview).data)

    @extend_schema(
        operation_id="change_spelling",
        request=NewSpellingChangeSerializer,
        responses={201: SpellingChangeSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Make the change that you previewed.

        It is refused if the text has changed since.
        """
        data = validate_data(NewSpellingChangeSerializer, request.data)
        plan = plan_spelling_change(
            self.collection, data["old"], data["new"], data.get("letters", False)
        )
        plan.check_digest(data["digest"])
        spelling_change = apply_spelling_change(plan, require_account(request))
        annotated_change = get_spelling_changes(self.collection).get(pk=spelling_change.pk)
        return Response(self.get_serializer(annotated_change).data, status.HTTP_201_CREATED)

    @extend_schema(operation_id="undo_spelling", request=None, responses=UndoSummarySerializer)
    def undo_change(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Undo a spelling change."""
        spelling_change = get_object_or_404(self.collection.spelling_changes, pk=pk)
        summary = undo_changes(spelling_change.changes.all(), require_account(request))
        return Response(UndoSummarySerializer(summary).data)
