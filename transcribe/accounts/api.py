"""Endpoints for the current user's API tokens."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import DestroyModelMixin, ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.api_permissions import HasAccount
from transcribe.accounts.forms import TokenForm
from transcribe.accounts.models import Token
from transcribe.accounts.permissions import require_account
from transcribe.accounts.serializers import (
    CreatedTokenSerializer,
    NewTokenSerializer,
    TokenSerializer,
)
from transcribe.accounts.services.tokens import create_token
from transcribe.core.api.tags import USERS_TAG
from transcribe.core.api.validation import validate_data, validate_form
from transcribe.core.api.viewsets import BaseViewSet


@extend_schema(tags=[USERS_TAG])
@extend_schema_view(
    list=extend_schema(operation_id="list_tokens", summary="Your tokens."),
    destroy=extend_schema(operation_id="revoke_token", summary="Revoke a token."),
)
class TokenViewSet(ListModelMixin, DestroyModelMixin, BaseViewSet):
    permission_classes = [HasAccount]
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[Token]:
        return require_account(self.request).tokens.all()

    @extend_schema(
        operation_id="make_token",
        request=NewTokenSerializer,
        responses={201: CreatedTokenSerializer},
    )
    def create(self, request: Request) -> Response:
        """Make a token."""
        form = validate_form(TokenForm(validate_data(NewTokenSerializer, request.data)))
        token, secret = create_token(require_account(request), form.cleaned_data["name"])
        serializer = CreatedTokenSerializer(token, context={"secret": secret})
        return Response(serializer.data, status.HTTP_201_CREATED)
