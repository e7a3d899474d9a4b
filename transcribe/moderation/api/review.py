"""Endpoints for the review queue."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import REVIEW_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionReviewer
from transcribe.corrections.selectors.review_queue import get_review_queue
from transcribe.moderation.selectors.review import get_review_item_or_404, summarize_review_items
from transcribe.moderation.serializers.changes import UndoSummarySerializer
from transcribe.moderation.serializers.review import ReviewFilterSerializer, ReviewSummarySerializer
from transcribe.moderation.services.review import approve_review_item, decline_review_item


@extend_schema(tags=[REVIEW_TAG])
class ReviewQueueViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionReviewer]
    serializer_class = ReviewSummarySerializer

    @extend_schema(operation_id="list_review", parameters=[ReviewFilterSerializer])
    def list(self, request: Request, **kwargs: Any) -> Response:
        """The edits that wait for a second person, disputed ones first."""
        query = validate_data(ReviewFilterSerializer, request.query_params)
        page = self.paginate_queryset(get_review_queue(self.collection, query["show"]))
        summaries = summarize_review_items(page or [])
        return self.get_paginated_response(self.get_serializer(summaries, many=True).data)

    @extend_schema(operation_id="approve_edit", request=None, responses={204: None})
    def approve_item(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Confirm flagged words, or apply a disputed edit.

        A disputed edit whose words have changed since is refused, and returns to its author.
        """
        approve_review_item(get_review_item_or_404(self.collection, pk), require_account(request))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(
        operation_id="decline_edit", request=None, responses={200: UndoSummarySerializer, 204: None}
    )
    def decline_item(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Undo a flagged edit, or let a rejection stand.

        Flagged imported words become automatic text. If part of the edit stays, because someone has
        worked on it since, the status is 200 and the body names those passages.
        """
        edit = get_review_item_or_404(self.collection, pk)
        summary = decline_review_item(edit, require_account(request))
        if summary and summary.skipped_passages:
            return Response(UndoSummarySerializer(summary).data)
        return Response(status=status.HTTP_204_NO_CONTENT)
