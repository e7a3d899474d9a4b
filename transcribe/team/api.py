"""Endpoints for claims, a collection's progress, and what needs doing."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.api_permissions import HasAccount
from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import USERS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin, RecordingMixin
from transcribe.corpus.api_permissions import (
    CanEditRecording,
    IsCollectionListener,
    IsCollectionVolunteer,
)
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import get_request_access
from transcribe.corpus.selectors.visibility import get_visible_recordings
from transcribe.team.models import Claim
from transcribe.team.permissions import get_authorized_claimant_id
from transcribe.team.selectors.claims import get_user_claims, get_visible_claims, redact_claim
from transcribe.team.selectors.progress import compute_progress
from transcribe.team.selectors.todo import list_todo_sections
from transcribe.team.serializers import (
    ClaimantSerializer,
    ClaimSerializer,
    CollectionProgressSerializer,
    TodoListSerializer,
)
from transcribe.team.services.claims import assign_recording, claim_recording, release_claim


def _build_claim_page(
    view: BaseViewSet, collection: Collection, recordings: Iterable[Recording]
) -> Response:
    access, viewer = get_request_access(view.request, collection), get_current_user(view.request)
    page = view.paginate_queryset(get_visible_claims(recordings, access)) or []
    claims = [redact_claim(claim, viewer, access) for claim in page]
    return view.get_paginated_response(ClaimSerializer(claims, many=True).data)


@extend_schema(tags=[USERS_TAG])
class RecordingClaimViewSet(RecordingMixin, BaseViewSet):
    serializer_class = ClaimSerializer

    def get_permissions(self) -> list[BasePermission]:
        if self.action == "list":
            return [IsCollectionListener()]
        is_create = self.action == "create"
        return [CanEditRecording() if is_create else IsCollectionVolunteer(), HasAccount()]

    @extend_schema(operation_id="list_recording_claims")
    def list(self, request: Request, **kwargs: Any) -> Response:
        """Who is working on a recording."""
        return _build_claim_page(self, self.collection, [self.recording])

    @extend_schema(
        operation_id="claim_recording", request=ClaimantSerializer, responses={200: ClaimSerializer}
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Claim a recording, or assign it to someone.

        Others can still correct it, and claim it too. Repeating the request changes nothing.
        """
        actor, user_id = require_account(request), self._get_claimant_id()
        if user_id == actor.pk:
            claim = claim_recording(self.recording, actor)
        else:
            claim = assign_recording(self.recording, user_id, actor)
        access = get_request_access(request, self.collection)
        return Response(ClaimSerializer(redact_claim(claim, actor, access)).data)

    @extend_schema(
        operation_id="release_recording", request=ClaimantSerializer, responses={204: None}
    )
    def release_recording(self, request: Request, **kwargs: Any) -> Response:
        """Release a claim or an assignment."""
        release_claim(self.recording, self._get_claimant_id())
        return Response(status=status.HTTP_204_NO_CONTENT)

    def _get_claimant_id(self) -> int:
        user_id = validate_data(ClaimantSerializer, self.request.data).get("user")
        return get_authorized_claimant_id(self.request, self.recording, user_id)


@extend_schema(tags=[USERS_TAG])
class CollectionClaimViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]
    serializer_class = ClaimSerializer

    @extend_schema(operation_id="list_collection_claims")
    def list(self, request: Request, **kwargs: Any) -> Response:
        """Who is working on which of a collection's recordings."""
        recordings = get_visible_recordings(self.collection, get_current_user(request))
        return _build_claim_page(self, self.collection, recordings)


@extend_schema(tags=[USERS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_own_claims", summary="The recordings that you claimed or were assigned."
    )
)
class OwnClaimViewSet(ListModelMixin, BaseViewSet):
    permission_classes = [HasAccount]
    serializer_class = ClaimSerializer

    def get_queryset(self) -> QuerySet[Claim]:
        return get_user_claims(require_account(self.request))


@extend_schema(tags=[USERS_TAG])
class ProgressViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]

    @extend_schema(operation_id="get_progress", responses=CollectionProgressSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """How a collection's checked speech has grown."""
        recordings = get_visible_recordings(self.collection, get_current_user(request))
        return Response(CollectionProgressSerializer(compute_progress(recordings)).data)


@extend_schema(tags=[USERS_TAG])
class TodoViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionVolunteer]

    @extend_schema(operation_id="get_todo_list", responses=TodoListSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """What needs doing, for your role."""
        sections = list_todo_sections(self.collection, get_current_user(request))
        return Response(TodoListSerializer({"sections": sections}).data)
