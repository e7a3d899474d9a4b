"""Endpoints that list and store the current user's drafts."""

from collections.abc import Sequence
from typing import Any

from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user, get_or_create_current_user
from transcribe.accounts.throttling import EditThrottle
from transcribe.core.api.tags import DRAFTS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.login import LoginRequiredError
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionListener, IsCollectionVolunteer
from transcribe.drafts.models import Draft
from transcribe.drafts.selectors import get_readable_drafts
from transcribe.drafts.serializers import (
    DraftQuerySerializer,
    DraftSerializer,
    DraftWriteSerializer,
)
from transcribe.drafts.services.drafts import save_draft


class DraftThrottle(EditThrottle):
    """Counts separately, so that automatic draft uploads never cause an edit to be refused."""

    def get_cache_key(self, request: Request, view: object) -> str | None:
        cache_key = super().get_cache_key(request, view)
        return cache_key and f"drafts:{cache_key}"


@extend_schema(tags=[DRAFTS_TAG], parameters=[DraftQuerySerializer])
@method_decorator(never_cache, name="dispatch")
class DraftViewSet(RecordingMixin, BaseViewSet):
    serializer_class = DraftSerializer
    pagination_class = None
    throttle_classes = [DraftThrottle]

    def get_permissions(self) -> Sequence[BasePermission]:
        # Not CanEditRecording: text that was typed before a recording was locked must be stored.
        return [IsCollectionVolunteer() if self.action == "create" else IsCollectionListener()]

    @extend_schema(operation_id="list_drafts")
    def list(self, request: Request, **kwargs: Any) -> Response:
        """Your unsaved text in a recording. Nobody else can read it."""
        _check_author(request)
        user = get_current_user(request)
        drafts = get_readable_drafts(user).filter(recording=self.recording) if user else ()
        return Response(self.get_serializer(drafts, many=True).data)

    @extend_schema(
        operation_id="save_draft", request=DraftWriteSerializer, responses={200: DraftSerializer}
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Store or delete a draft of yours.

        The answer is what the server now holds for `key`: the highest version, where a deletion
        wins a tie. A request is therefore safe to retry.
        """
        _check_author(request)
        fields = validate_data(DraftWriteSerializer, request.data)
        draft = Draft(
            author=get_or_create_current_user(request),
            recording=self.recording,
            key=fields["key"],
            version=fields["version"],
            **(fields["content"] or {}),
        )
        return Response(self.get_serializer(save_draft(draft)).data)


def _check_author(request: Request) -> None:
    """A tab may outlive its login, and must not exchange drafts with the browser's next user."""
    query = validate_data(DraftQuerySerializer, request.query_params)
    if query.get("author", request.user.pk) != request.user.pk:
        raise LoginRequiredError
