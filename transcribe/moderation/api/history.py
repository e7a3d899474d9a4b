"""Endpoints that list and undo changes, by recording or by user, and that lock a recording."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import User
from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import REVIEW_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin, RecordingMixin
from transcribe.corpus.api_permissions import (
    CanEditRecording,
    IsCollectionMember,
    IsCollectionReviewer,
)
from transcribe.corpus.models.change import Change
from transcribe.members.permissions import get_authorized_user
from transcribe.moderation.permissions import get_authorized_change, get_outranked_user
from transcribe.moderation.selectors.contributions import (
    compute_contribution_totals,
    get_visible_contributions,
    get_visible_undoable_changes,
)
from transcribe.moderation.selectors.history import order_for_history, summarize_changes
from transcribe.moderation.serializers.changes import ChangeSummarySerializer, UndoSummarySerializer
from transcribe.moderation.serializers.contributions import (
    BulkUndoSerializer,
    ContributorSerializer,
)
from transcribe.moderation.services.history import (
    set_recording_locked,
    undo_single_change,
    undo_user_changes,
)


# Lists the changes that a subclass's `get_queryset` returns.
class BaseChangeViewSet(BaseViewSet):
    serializer_class = ChangeSummarySerializer

    def list(self, request: Request, **kwargs: Any) -> Response:
        page = self.paginate_queryset(order_for_history(self.get_queryset()))
        summaries = summarize_changes(page or [])
        return self.get_paginated_response(self.get_serializer(summaries, many=True).data)


@extend_schema(tags=[REVIEW_TAG])
@extend_schema_view(
    list=extend_schema(operation_id="list_changes", summary="A recording's history, newest first.")
)
class RecordingHistoryViewSet(RecordingMixin, BaseChangeViewSet):
    def get_permissions(self) -> Sequence[BasePermission]:
        return [CanEditRecording() if self.action == "undo_change" else IsCollectionMember()]

    def get_queryset(self) -> QuerySet[Change]:
        return self.recording.changes.all()

    @extend_schema(operation_id="undo_change", request=None, responses=UndoSummarySerializer)
    def undo_change(self, request: Request, revision: int, **kwargs: Any) -> Response:
        """Undo a change.

        Only a reviewer can undo someone else's.
        """
        change = get_authorized_change(request, self.recording, revision)
        summary = undo_single_change(change, get_current_user(request))
        return Response(UndoSummarySerializer(summary).data)


@extend_schema(tags=[REVIEW_TAG])
class RecordingLockViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [IsCollectionReviewer]

    @extend_schema(operation_id="lock", request=None, responses={204: None})
    def lock_recording(self, request: Request, **kwargs: Any) -> Response:
        """Let only reviewers change a recording."""
        set_recording_locked(self.recording, is_locked=True)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(operation_id="unlock", request=None, responses={204: None})
    def unlock_recording(self, request: Request, **kwargs: Any) -> Response:
        """Let volunteers correct it again."""
        set_recording_locked(self.recording, is_locked=False)
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(tags=[REVIEW_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_contributions",
        summary="Someone's changes, in the collections of which you are a member.",
    )
)
class ContributionViewSet(BaseChangeViewSet):
    @cached_property
    def contributor(self) -> User:
        return get_authorized_user(self.request, self.kwargs["pk"])

    def get_queryset(self) -> QuerySet[Change]:
        return get_visible_contributions(get_current_user(self.request), self.contributor)

    @extend_schema(operation_id="get_person", responses=ContributorSerializer)
    def get_totals(self, request: Request, **kwargs: Any) -> Response:
        """Someone's totals, in the collections of which you are a member."""
        totals = compute_contribution_totals(self.get_queryset())
        return Response(ContributorSerializer({"user": self.contributor, "totals": totals}).data)


@extend_schema(tags=[REVIEW_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_work", summary="What undoing all of someone's work would undo."
    )
)
class BulkUndoViewSet(CollectionMixin, BaseChangeViewSet):
    permission_classes = [IsCollectionReviewer]

    def get_queryset(self) -> QuerySet[Change]:
        author = get_outranked_user(self.request, self.collection, self.kwargs["pk"])
        return get_visible_undoable_changes(author, self.collection)

    @extend_schema(
        operation_id="undo_work", request=BulkUndoSerializer, responses=UndoSummarySerializer
    )
    def undo_all_changes(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Undo all the work of someone whose role is below yours."""
        block = validate_data(BulkUndoSerializer, request.data)["block"]
        author = get_outranked_user(request, self.collection, pk)
        summary = undo_user_changes(author, self.collection, require_account(request), block)
        return Response(UndoSummarySerializer(summary).data)
