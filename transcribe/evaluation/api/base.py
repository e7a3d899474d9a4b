"""The base class of the evaluation endpoints."""

from collections.abc import Mapping
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.core.api.tags import TEST_SETS_TAG
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionReviewer
from transcribe.evaluation.leaderboard.board import Leaderboard, get_leaderboard_or_404
from transcribe.evaluation.models import TestSet
from transcribe.jobs.models import Job
from transcribe.jobs.serializers import JobSerializer

# RFC 7240.
ASYNC_PREFERENCE = "respond-async"
PREFER_PARAMETER = OpenApiParameter(
    "Prefer",
    location=OpenApiParameter.HEADER,
    description=f"With `{ASYNC_PREFERENCE}`, slow work becomes a job, and the status is 202.",
)


def is_async_preferred(request: Request) -> bool:
    preferences = request.headers.get("Prefer", "").lower().split(",")
    return ASYNC_PREFERENCE in map(str.strip, preferences)


def build_job_response(job: Job) -> Response:
    return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


@extend_schema(tags=[TEST_SETS_TAG])
class BaseEvaluationViewSet(CollectionMixin, BaseViewSet):
    permission_classes: Any = [IsCollectionReviewer]
    _leaderboard: Leaderboard | None = None

    def get_test_set(self) -> TestSet:
        return get_object_or_404(self.collection.test_sets, pk=self.kwargs["pk"])

    def load_leaderboard(self, query: Mapping[str, Any] | None = None) -> Leaderboard:
        """Return the leaderboard that the validated `query` selects, or else the default one."""
        query = query or {}
        self._leaderboard = get_leaderboard_or_404(
            self.get_test_set(), query.get("version"), query.get("profile")
        )
        return self._leaderboard

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        if self._leaderboard:
            self._leaderboard.release_scores()
        return super().finalize_response(request, response, *args, **kwargs)
