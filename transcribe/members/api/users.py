"""Endpoints for a collection's members and the site's accounts."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from transcribe.accounts.api_permissions import HasAccount, IsSiteAdmin
from transcribe.accounts.models import User
from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import USERS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin, IsCollectionReviewer
from transcribe.members.permissions import build_authorized_reset_link
from transcribe.members.selectors import (
    annotate_activity,
    get_collection_users,
    search_accounts,
    search_collection_users,
)
from transcribe.members.serializers import (
    AccountSerializer,
    LinkSerializer,
    MemberSerializer,
    NameFilterSerializer,
    NewRoleSerializer,
)
from transcribe.members.services.roles import set_blocked, set_role, set_site_admin


@extend_schema(tags=[USERS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_members",
        summary="A collection's members and contributors.",
        parameters=[NameFilterSerializer],
    ),
    retrieve=extend_schema(operation_id="get_member", summary="One member or contributor."),
)
class MemberViewSet(CollectionMixin, ListModelMixin, RetrieveModelMixin, BaseViewSet):
    serializer_class = MemberSerializer

    def get_permissions(self) -> list[BasePermission]:
        return [IsCollectionAdmin() if self.action == "update_role" else IsCollectionReviewer()]

    def get_queryset(self) -> QuerySet[User]:
        if self.action == "list":
            query = validate_data(NameFilterSerializer, self.request.query_params)
            return search_collection_users(self.collection, query["q"])
        return get_collection_users(self.collection)

    def get_serializer(self, *args: Any, **kwargs: Any) -> BaseSerializer[Any]:
        # The schema generator passes no instance.
        if args:
            users = args[0] if kwargs.get("many") else args[:1]
            annotate_activity(users, self.collection, require_account(self.request))
        return super().get_serializer(*args, **kwargs)

    @extend_schema(operation_id="set_role", request=NewRoleSerializer, responses={204: None})
    def update_role(self, request: Request, **kwargs: Any) -> Response:
        """Change someone's role.

        Newcomers join by an invitation.
        """
        role = validate_data(NewRoleSerializer, request.data)["role"]
        set_role(self.collection, self.get_object(), role)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(operation_id="block", request=None, responses={204: None})
    def block_user(self, request: Request, **kwargs: Any) -> Response:
        """Block someone whose role is below yours. They can still listen."""
        actor = require_account(request)
        set_blocked(self.collection, self.get_object(), blocked=True, actor=actor)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(operation_id="unblock", request=None, responses={204: None})
    def unblock_user(self, request: Request, **kwargs: Any) -> Response:
        """Lift a block."""
        actor = require_account(request)
        set_blocked(self.collection, self.get_object(), blocked=False, actor=actor)
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(tags=[USERS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_accounts",
        summary="Every account on the site.",
        parameters=[NameFilterSerializer],
    )
)
class AccountViewSet(ListModelMixin, BaseViewSet):
    permission_classes = [IsSiteAdmin]
    serializer_class = AccountSerializer

    def get_queryset(self) -> QuerySet[User]:
        if self.action == "list":
            query = validate_data(NameFilterSerializer, self.request.query_params)
            return search_accounts(query["q"])
        return search_accounts()

    @extend_schema(operation_id="promote", request=None, responses={204: None})
    def promote_user(self, request: Request, **kwargs: Any) -> Response:
        """Make someone a site admin."""
        set_site_admin(self.get_object(), is_admin=True)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(operation_id="demote", request=None, responses={204: None})
    def demote_user(self, request: Request, **kwargs: Any) -> Response:
        """Remove someone as a site admin."""
        set_site_admin(self.get_object(), is_admin=False)
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(tags=[USERS_TAG])
class PasswordResetLinkViewSet(BaseViewSet):
    permission_classes = [HasAccount]

    @extend_schema(operation_id="make_password_link", request=None, responses={200: LinkSerializer})
    def create(self, request: Request, pk: int) -> Response:
        """Make a link with which someone sets a new password.

        It is for a site admin, or for an admin of every collection that the person belongs to.
        """
        _user, link = build_authorized_reset_link(request, pk)
        return Response(LinkSerializer({"link": link}).data)
