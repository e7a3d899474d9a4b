"""Endpoints that list and rename speakers."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionListener, IsCollectionReviewer
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.segment import Speaker
from transcribe.corpus.permissions import build_not_found_error, get_authorized_recording
from transcribe.corpus.selectors.visibility import get_visible_speakers
from transcribe.corpus.serializers import SpeakerNameSerializer, SpeakerSerializer
from transcribe.corpus.services.speakers import rename_speaker


class CanRenameSpeaker(IsCollectionReviewer):
    """Require a reviewer for a collection-wide speaker, and a volunteer for a recording's label."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if recording_id := view.speaker.recording_id:
            get_authorized_recording(request, recording_id, Role.VOLUNTEER)
            return True
        return super().has_permission(request, view)


@extend_schema(tags=[COLLECTIONS_TAG])
@extend_schema_view(
    list=extend_schema(operation_id="list_speakers", summary="The collection's speakers.")
)
class SpeakerListViewSet(CollectionMixin, ListModelMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]
    serializer_class = SpeakerSerializer

    def get_queryset(self) -> QuerySet[Speaker]:
        speakers = self.collection.speakers.exclude_abandoned()
        visible_speakers = get_visible_speakers(get_current_user(self.request))
        return (speakers & visible_speakers).order_by("name", "pk")


@extend_schema(tags=[COLLECTIONS_TAG])
class SpeakerViewSet(BaseViewSet):
    permission_classes = [CanRenameSpeaker]

    @cached_property
    def speaker(self) -> Speaker:
        if speaker := Speaker.objects.filter(pk=self.kwargs["pk"]).first():
            return speaker
        raise build_not_found_error(self.request)

    @property
    def collection(self) -> Collection:
        return self.speaker.collection

    @extend_schema(
        operation_id="speaker", request=SpeakerNameSerializer, responses=SpeakerNameSerializer
    )
    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        """Rename a speaker.

        A volunteer may name a label that belongs to one recording.
        """
        # A speaker's name is not verified, so a guest's change could not be flagged for review.
        author = require_account(request)
        if not (name := validate_data(SpeakerNameSerializer, request.data)["name"]):
            raise ServiceError("Type the speaker's name.")
        rename_speaker(self.speaker, name, author)
        return Response({"name": name})
