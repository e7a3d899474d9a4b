"""Endpoints that create and export test sets, and reserve speakers for them."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.core.api.validation import validate_data
from transcribe.core.pages import get_upload_path_and_name
from transcribe.corpus.api_permissions import IsCollectionAdmin, IsCollectionReviewer
from transcribe.evaluation.api.base import (
    PREFER_PARAMETER,
    BaseEvaluationViewSet,
    build_job_response,
    is_async_preferred,
)
from transcribe.evaluation.downloads import build_test_set_response
from transcribe.evaluation.models import TestSet, Version
from transcribe.evaluation.selectors.test_sets import (
    get_named_speakers,
    get_speaker_statuses,
    get_test_sets,
)
from transcribe.evaluation.serializers import (
    ExportQuerySerializer,
    FreezeRequestSerializer,
    ImportRequestSerializer,
    ReferenceFixSerializer,
    SpeakerStatusSerializer,
    TestSetSerializer,
    VersionSerializer,
)
from transcribe.evaluation.services.freezing import freeze_test_set
from transcribe.evaluation.services.importing import import_test_set
from transcribe.evaluation.services.jobs import enqueue_freezing
from transcribe.evaluation.services.reservations import release_speaker, reserve_speaker
from transcribe.evaluation.services.versions import delete_test_set, fix_reference
from transcribe.jobs.serializers import JobSerializer


@extend_schema_view(
    list=extend_schema(operation_id="list_test_sets", summary="The collection's test sets.")
)
class TestSetViewSet(ListModelMixin, BaseEvaluationViewSet):
    serializer_class = TestSetSerializer

    def get_permissions(self) -> list[BasePermission]:
        if self.action in ("list", "export_version", "fix_reference"):
            return [IsCollectionReviewer()]
        return [IsCollectionAdmin()]

    def get_queryset(self) -> QuerySet[TestSet]:
        return get_test_sets(self.collection)

    @extend_schema(
        operation_id="freeze_test_set",
        parameters=[PREFER_PARAMETER],
        request=FreezeRequestSerializer,
        responses={201: VersionSerializer, 202: JobSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Freeze the manual text of the test stretches and of the reserved speakers."""
        name = validate_data(FreezeRequestSerializer, request.data)["name"]
        author = get_current_user(request)
        if is_async_preferred(request):
            return build_job_response(enqueue_freezing(self.collection, name, author))
        return _build_version_response(freeze_test_set(self.collection, name, author))

    @extend_schema(
        operation_id="import_test_set",
        request=ImportRequestSerializer,
        responses={201: VersionSerializer},
    )
    def import_file(self, request: Request, **kwargs: Any) -> Response:
        """Import a test set of your own."""
        data = validate_data(ImportRequestSerializer, request.data)
        path, filename = get_upload_path_and_name(data["file"])
        author = get_current_user(request)
        version = import_test_set(self.collection, data["name"], path, filename, author)
        return _build_version_response(version)

    @extend_schema(operation_id="delete_test_set", responses={204: None})
    def destroy(self, request: Request, **kwargs: Any) -> Response:
        """Delete a test set, with all its versions and systems."""
        delete_test_set(self.get_test_set())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(
        operation_id="export_test_set",
        parameters=[ExportQuerySerializer],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def export_version(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """Its references as JSON Lines, or its clips too."""
        query = validate_data(ExportQuerySerializer, request.query_params)
        version = self.load_leaderboard(query).version
        return build_test_set_response(request, version, include_audio=query["audio"])

    @extend_schema(
        operation_id="fix_reference",
        request=ReferenceFixSerializer,
        responses={201: VersionSerializer},
    )
    def fix_reference(self, request: Request, **kwargs: Any) -> Response:
        """Fix one clip's reference, as a new version."""
        text = validate_data(ReferenceFixSerializer, request.data).get("text", "")
        clip = get_object_or_404(self.get_test_set().clips, pk=kwargs["clip"], restricted=False)
        return _build_version_response(fix_reference(clip, text, get_current_user(request)))


class SpeakerReservationViewSet(BaseEvaluationViewSet):
    permission_classes = [IsCollectionAdmin]
    serializer_class = SpeakerStatusSerializer

    @extend_schema(operation_id="list_test_speakers")
    def list(self, request: Request, **kwargs: Any) -> Response:
        """The named speakers, and which of them are reserved for testing."""
        speakers = self.paginate_queryset(get_named_speakers(self.collection)) or []
        statuses = get_speaker_statuses(self.collection, speakers)
        return self.get_paginated_response(self.get_serializer(statuses, many=True).data)

    @extend_schema(operation_id="reserve_speaker", request=None, responses={204: None})
    def reserve_speaker(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Keep all of a speaker's speech out of training."""
        reserve_speaker(get_object_or_404(self.collection.speakers, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(operation_id="release_speaker", request=None, responses={204: None})
    def release_speaker(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Let a speaker who is in no test set be trained on again."""
        release_speaker(get_object_or_404(self.collection.speakers, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)


def _build_version_response(version: Version) -> Response:
    return Response(VersionSerializer(version).data, status.HTTP_201_CREATED)
