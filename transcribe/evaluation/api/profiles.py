"""Endpoints for custom scoring profiles and proposed equivalence rules."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.core.api.validation import validate_data, validate_form
from transcribe.evaluation.api.base import BaseEvaluationViewSet
from transcribe.evaluation.forms import ProfileForm
from transcribe.evaluation.models import StoredProfile
from transcribe.evaluation.serializers import (
    LeaderboardQuerySerializer,
    ProfileRequestSerializer,
    ProposalSerializer,
    RuleSerializer,
    StoredProfileSerializer,
)
from transcribe.evaluation.services.profiles import (
    approve_equivalence,
    decline_equivalence,
    save_profile,
)


@extend_schema_view(
    list=extend_schema(
        operation_id="list_profiles", summary="Every version of the collection's own profiles."
    )
)
class ProfileViewSet(ListModelMixin, BaseEvaluationViewSet):
    serializer_class = StoredProfileSerializer

    def get_queryset(self) -> QuerySet[StoredProfile]:
        return self.collection.profiles.all()

    @extend_schema(
        operation_id="save_profile",
        request=ProfileRequestSerializer,
        responses={201: StoredProfileSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Write a profile, or the next version of one."""
        data = validate_data(ProfileRequestSerializer, request.data)
        cleaned_data = validate_form(ProfileForm(data)).cleaned_data
        profile = save_profile(
            self.collection,
            cleaned_data["name"],
            cleaned_data["text"],
            get_current_user(request),
            base_version=data["after"],
        )
        return Response(StoredProfileSerializer(profile).data, status.HTTP_201_CREATED)


class RuleViewSet(BaseEvaluationViewSet):
    serializer_class = ProposalSerializer

    @extend_schema(operation_id="list_proposals", parameters=[LeaderboardQuerySerializer])
    def list(self, request: Request, **kwargs: Any) -> Response:
        """Equivalences that the systems' frequent substitutions suggest."""
        query = validate_data(LeaderboardQuerySerializer, request.query_params)
        proposals = self.paginate_queryset(self.load_leaderboard(query).get_proposals())
        return self.get_paginated_response(self.get_serializer(proposals, many=True).data)

    @extend_schema(
        operation_id="approve_rule",
        parameters=[LeaderboardQuerySerializer],
        request=RuleSerializer,
        responses={201: StoredProfileSerializer},
    )
    def approve_rule(self, request: Request, **kwargs: Any) -> Response:
        """Add an equivalence to the profile, as its next version."""
        query = validate_data(LeaderboardQuerySerializer, request.query_params)
        pair = _validate_pair(request)
        profile_key = self.load_leaderboard(query).profile_key
        profile = approve_equivalence(self.collection, profile_key, pair, get_current_user(request))
        return Response(StoredProfileSerializer(profile).data, status.HTTP_201_CREATED)

    @extend_schema(operation_id="decline_rule", request=RuleSerializer, responses={204: None})
    def decline_rule(self, request: Request, **kwargs: Any) -> Response:
        """Never propose this equivalence again."""
        pair = _validate_pair(request)
        decline_equivalence(self.get_test_set().collection, pair)
        return Response(status=status.HTTP_204_NO_CONTENT)


def _validate_pair(request: Request) -> tuple[str, str]:
    data = validate_data(RuleSerializer, request.data)
    return data["reference"], data["hypothesis"]
