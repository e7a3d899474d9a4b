"""Endpoints for the leaderboard, its submissions and their errors."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.core.api.validation import validate_data
from transcribe.core.pages import get_upload_path_and_name
from transcribe.evaluation.api.base import (
    PREFER_PARAMETER,
    BaseEvaluationViewSet,
    build_job_response,
    is_async_preferred,
)
from transcribe.evaluation.serializers import (
    BreakdownQuerySerializer,
    BreakdownSerializer,
    LeaderboardQuerySerializer,
    LeaderboardSerializer,
    LineQuerySerializer,
    ScoredLineSerializer,
    SubmissionRequestSerializer,
    SubmissionSerializer,
)
from transcribe.evaluation.services.jobs import (
    enqueue_draft_submission_if_slow,
    enqueue_ranking_if_slow,
)
from transcribe.evaluation.services.submissions import submit_hypotheses, submit_machine_draft
from transcribe.jobs.serializers import JobSerializer


class LeaderboardViewSet(BaseEvaluationViewSet):
    @extend_schema(
        operation_id="get_leaderboard",
        parameters=[LeaderboardQuerySerializer, PREFER_PARAMETER],
        responses={200: LeaderboardSerializer, 202: JobSerializer},
    )
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """Every system's figures under the two conditions, best first."""
        query = validate_data(LeaderboardQuerySerializer, request.query_params)
        leaderboard, user = self.load_leaderboard(query), get_current_user(request)
        if is_async_preferred(request) and (job := enqueue_ranking_if_slow(leaderboard, user)):
            return build_job_response(job)
        return Response(LeaderboardSerializer(leaderboard).data)


# The URL parameter `system` is the id of a submission.
class SubmissionViewSet(BaseEvaluationViewSet):
    @extend_schema(
        operation_id="add_system",
        request=SubmissionRequestSerializer,
        responses={201: SubmissionSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Store a system's hypotheses."""
        data = validate_data(SubmissionRequestSerializer, request.data)
        version = self.load_leaderboard().version
        path, filename = get_upload_path_and_name(data["file"])
        author = get_current_user(request)
        submission = submit_hypotheses(version, data["system"], path, filename, author)
        return Response(SubmissionSerializer(submission).data, status.HTTP_201_CREATED)

    @extend_schema(
        operation_id="add_own_draft",
        parameters=[PREFER_PARAMETER],
        request=None,
        responses={201: SubmissionSerializer, 202: JobSerializer},
    )
    def submit_draft(self, request: Request, **kwargs: Any) -> Response:
        """Enter the machine's first draft of these clips as a system."""
        version, author = self.load_leaderboard().version, get_current_user(request)
        if is_async_preferred(request) and (
            job := enqueue_draft_submission_if_slow(version, author)
        ):
            return build_job_response(job)
        submission = submit_machine_draft(version, author)
        return Response(SubmissionSerializer(submission).data, status.HTTP_201_CREATED)

    @extend_schema(operation_id="withdraw_system", responses={204: None})
    def destroy(self, request: Request, system: int, **kwargs: Any) -> Response:
        """Delete a system's hypotheses."""
        get_object_or_404(self.get_test_set().submissions, pk=system).delete()
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(
        operation_id="list_errors",
        parameters=[LineQuerySerializer],
        responses=ScoredLineSerializer(many=True),
    )
    def list_errors(self, request: Request, system: int, **kwargs: Any) -> Response:
        """A system's lines, each aligned with its reference."""
        query = validate_data(LineQuerySerializer, request.query_params)
        leaderboard = self.load_leaderboard(query)
        submission = get_object_or_404(leaderboard.test_set.submissions, pk=system)
        summary = leaderboard.get_error_summary(submission)
        clip_ids = summary.get_clip_ids(query["condition"], include_correct=query["all"])
        page_clip_ids = self.paginate_queryset(clip_ids) or []
        lines = leaderboard.score_lines(submission, query["condition"], page_clip_ids)
        return self.get_paginated_response(ScoredLineSerializer(lines, many=True).data)

    @extend_schema(
        operation_id="break_down",
        parameters=[BreakdownQuerySerializer],
        responses=BreakdownSerializer,
    )
    def get_breakdown(self, request: Request, system: int, **kwargs: Any) -> Response:
        """A system's word errors by one property of the clips or of the words."""
        query = validate_data(BreakdownQuerySerializer, request.query_params)
        leaderboard = self.load_leaderboard(query)
        submission = get_object_or_404(leaderboard.test_set.submissions, pk=system)
        strict, language_aware = leaderboard.get_breakdowns(submission, query["by"])
        return Response(BreakdownSerializer({"strict": strict, "aware": language_aware}).data)
