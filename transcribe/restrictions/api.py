"""Endpoints that restrict a passage, withdraw a recording, and lift either."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.core.api.tags import RESTRICTIONS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin
from transcribe.restrictions.models import Restriction
from transcribe.restrictions.serializers import (
    EndDateSerializer,
    NewRestrictionSerializer,
    RestrictionSerializer,
    WithdrawalSerializer,
)
from transcribe.restrictions.services.restrictions import (
    create_restriction,
    lift_restriction,
    set_end_date,
)


@extend_schema(tags=[RESTRICTIONS_TAG])
@extend_schema_view(
    list=extend_schema(operation_id="list_restrictions", summary="A recording's restrictions.")
)
class RestrictionViewSet(RecordingMixin, ListModelMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]
    serializer_class = RestrictionSerializer
    lookup_url_kwarg = "restriction"

    def get_queryset(self) -> QuerySet[Restriction]:
        return self.recording.restrictions.all()

    @extend_schema(
        operation_id="restrict",
        request=NewRestrictionSerializer,
        responses={201: RestrictionSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Silence a passage, and take its words out of sight."""
        data = validate_data(NewRestrictionSerializer, request.data)
        return self._create_restriction((data["start"], data["end"]), data)

    @extend_schema(
        operation_id="withdraw_recording",
        request=WithdrawalSerializer,
        responses={201: RestrictionSerializer},
    )
    def withdraw_recording(self, request: Request, **kwargs: Any) -> Response:
        """Restrict a whole recording, and hide it from all but admins."""
        data = validate_data(WithdrawalSerializer, request.data)
        return self._create_restriction(None, data)

    @extend_schema(operation_id="set_restriction_end_date", request=EndDateSerializer)
    def change_end_date(self, request: Request, **kwargs: Any) -> Response:
        """Set, move or remove the day on which a restriction is lifted."""
        restriction = self.get_object()
        set_end_date(restriction, validate_data(EndDateSerializer, request.data)["ends_on"])
        return Response(self.get_serializer(restriction).data)

    @extend_schema(operation_id="lift_restriction", responses={204: None})
    def destroy(self, request: Request, **kwargs: Any) -> Response:
        """Bring the sound and the words back."""
        lift_restriction(self.get_object(), get_current_user(request))
        return Response(status=status.HTTP_204_NO_CONTENT)

    def _create_restriction(
        self, span: tuple[float, float] | None, data: dict[str, Any]
    ) -> Response:
        admin = get_current_user(self.request)
        restriction = create_restriction(
            self.recording, span, data["reason"], admin, data["ends_on"]
        )
        return Response(self.get_serializer(restriction).data, status.HTTP_201_CREATED)
