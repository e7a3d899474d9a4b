"""Endpoints for recordings' status and embargo, and for a collection's public access."""

from collections.abc import Sequence
from typing import Any, cast

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin, RecordingMixin
from transcribe.corpus.api_permissions import (
    CanEditRecording,
    IsCollectionAdmin,
    IsCollectionMember,
)
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.visibility import get_visible_recordings
from transcribe.publishing.serializers import (
    BulkPublicationResultSerializer,
    BulkPublicationSerializer,
    PublicAccessSerializer,
    PublicationChangesSerializer,
    PublicationSerializer,
)
from transcribe.publishing.services import PublicationChanges, update_publication


@extend_schema(tags=[COLLECTIONS_TAG])
class PublicationViewSet(RecordingMixin, BaseViewSet):
    def get_permissions(self) -> Sequence[BasePermission]:
        if self.action == "retrieve":
            return [IsCollectionMember()]
        return [CanEditRecording(), IsCollectionMember()]

    @extend_schema(operation_id="get_publication", responses=PublicationSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """A recording's status and embargo."""
        return Response(PublicationSerializer(self.recording).data)

    @extend_schema(
        operation_id="change_publication",
        request=PublicationChangesSerializer,
        responses=PublicationSerializer,
    )
    def partial_update(self, request: Request, pk: int) -> Response:
        """Change a recording's status, its embargo, or both.

        A volunteer marks it complete, a reviewer signs it off, and an admin publishes it or sets
        an embargo.
        """
        changes = cast(
            PublicationChanges, validate_data(PublicationChangesSerializer, request.data)
        )
        update_publication(self.collection, [pk], changes, require_account(request))
        self.recording.refresh_from_db()
        return Response(PublicationSerializer(self.recording).data)


@extend_schema(tags=[COLLECTIONS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_publications", summary="The status and embargo of each recording."
    )
)
class PublicationListViewSet(CollectionMixin, ListModelMixin, BaseViewSet):
    serializer_class = PublicationSerializer

    def get_permissions(self) -> Sequence[BasePermission]:
        return [IsCollectionMember() if self.action == "list" else IsCollectionAdmin()]

    def get_queryset(self) -> QuerySet[Recording]:
        user = require_account(self.request)
        recordings = get_visible_recordings(self.collection, user, include_withdrawn=True)
        return recordings.select_related("status_changed_by").order_by("pk")

    @extend_schema(
        operation_id="change_publications",
        request=BulkPublicationSerializer,
        responses={200: BulkPublicationResultSerializer},
    )
    def update_many(self, request: Request, **kwargs: Any) -> Response:
        """Change the status or the embargo of many recordings: all of them, or none."""
        values = validate_data(BulkPublicationSerializer, request.data)
        recording_ids, admin = values.pop("recordings"), require_account(request)
        changes = cast(PublicationChanges, values)
        return Response(
            {"changed": update_publication(self.collection, recording_ids, changes, admin)}
        )


@extend_schema(tags=[COLLECTIONS_TAG])
class PublicAccessViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]
    serializer_class = PublicAccessSerializer

    @extend_schema(operation_id="get_public_access")
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """What the public may download, and the origins that may embed and read the collection."""
        return Response(PublicAccessSerializer(self.collection).data)

    @extend_schema(operation_id="change_public_access")
    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        """Change the settings that you send."""
        values = validate_data(PublicAccessSerializer, request.data, partial=True)
        for name, value in values.items():
            setattr(self.collection, name, value)
        self.collection.save(update_fields=list(values))
        return Response(PublicAccessSerializer(self.collection).data)
