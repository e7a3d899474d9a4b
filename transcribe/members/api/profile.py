"""Endpoints for the current user's own account."""

from allauth.core import ratelimit
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.api_permissions import HasAccount
from transcribe.accounts.forms import PasswordConfirmationForm
from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import USERS_TAG
from transcribe.core.api.validation import validate_data, validate_form
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.selectors.roles import get_visible_collections
from transcribe.library.selectors import get_unfinished_bookmarks
from transcribe.members.data_export import build_data_export_response
from transcribe.members.serializers import (
    PasswordConfirmationSerializer,
    ProfileSerializer,
)
from transcribe.members.services.account_deletion import delete_account


@extend_schema(tags=[USERS_TAG])
class ProfileViewSet(BaseViewSet):
    permission_classes = [HasAccount]

    @extend_schema(operation_id="get_me", responses=ProfileSerializer)
    def retrieve(self, request: Request) -> Response:
        """Who you are, and where you left off."""
        user = require_account(request)
        bookmarks = get_unfinished_bookmarks(user, get_visible_collections(user))
        return Response(ProfileSerializer({"user": user, "bookmarks": bookmarks}).data)

    @extend_schema(operation_id="export_me", responses=OpenApiTypes.OBJECT)
    def export_data(self, request: Request) -> HttpResponseBase:
        """All that the site holds about you, as a JSON file."""
        return build_data_export_response(request, require_account(request))

    @extend_schema(
        operation_id="delete_me", request=PasswordConfirmationSerializer, responses={204: None}
    )
    def destroy(self, request: Request) -> Response:
        """Delete your account. Your edits stay, without your name."""
        user = require_account(request)
        data = validate_data(PasswordConfirmationSerializer, request.data)
        if not ratelimit.consume(request, action="reauthenticate", user=user):
            raise Throttled
        validate_form(PasswordConfirmationForm(user, data))
        delete_account(user)
        return Response(status=status.HTTP_204_NO_CONTENT)
