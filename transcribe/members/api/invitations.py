"""Endpoints that create, withdraw and accept invitations."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import DestroyModelMixin, ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.api_permissions import HasAccount
from transcribe.accounts.models import Invitation
from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import USERS_TAG
from transcribe.core.api.validation import validate_data, validate_form
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.pages import build_public_url
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin
from transcribe.members.forms import InvitationForm
from transcribe.members.selectors import find_accepted_invitation, get_valid_invitations
from transcribe.members.serializers import (
    AcceptedInvitationSerializer,
    CreatedInvitationSerializer,
    InvitationSerializer,
    NewInvitationSerializer,
)
from transcribe.members.services.invitations import accept_invitation, send_invitation


@extend_schema(tags=[USERS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_invitations", summary="The invitations that can still be used."
    ),
    destroy=extend_schema(operation_id="withdraw_invitation", summary="Withdraw an invitation."),
)
class InvitationViewSet(CollectionMixin, ListModelMixin, DestroyModelMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]
    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        if self.action == "list":
            return get_valid_invitations().filter(collection=self.collection).order_by("-pk")
        return self.collection.invitations.all()

    @extend_schema(
        operation_id="invite",
        request=NewInvitationSerializer,
        responses={201: CreatedInvitationSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Make a link with which one person joins, or up to `max_uses` people.

        It is mailed if you give an address and the site sends mail.
        """
        data = validate_data(NewInvitationSerializer, request.data)
        invitation = Invitation(collection=self.collection, sender=require_account(request))
        validate_form(InvitationForm(data, instance=invitation)).save()
        url = build_public_url(request, invitation.get_absolute_url())
        is_mailed = bool(invitation.email) and send_invitation(invitation, url)
        context = {"request": request, "is_mailed": is_mailed}
        serializer = CreatedInvitationSerializer(invitation, context=context)
        return Response(serializer.data, status.HTTP_201_CREATED)


@extend_schema(tags=[USERS_TAG])
class InvitationAcceptanceViewSet(BaseViewSet):
    permission_classes = [HasAccount]

    @extend_schema(operation_id="join", request=None, responses={200: AcceptedInvitationSerializer})
    def create(self, request: Request, token: str) -> Response:
        """Accept an invitation. Repeating the request uses nothing."""
        user = require_account(request)
        if not (invitation := find_accepted_invitation(token, user)):
            invitation = get_object_or_404(get_valid_invitations(), token=token)
            accept_invitation(invitation, user)
        return Response(AcceptedInvitationSerializer(invitation).data)
