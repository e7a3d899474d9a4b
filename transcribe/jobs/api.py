"""Endpoints that report job progress and control the import queue."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.core.api.tags import JOBS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin
from transcribe.jobs.models import Job
from transcribe.jobs.selectors import get_import_queue
from transcribe.jobs.serializers import (
    ImportActionSerializer,
    JobFilterSerializer,
    JobSerializer,
    QueueActionSerializer,
)
from transcribe.jobs.services.control import apply_queue_action


@extend_schema(tags=[JOBS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_jobs",
        summary="All of a collection's jobs, newest first.",
        parameters=[JobFilterSerializer],
    ),
    retrieve=extend_schema(operation_id="get_job", summary="How far a job has come."),
)
class JobViewSet(CollectionMixin, ListModelMixin, RetrieveModelMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        jobs = self.collection.jobs.order_by("-pk")
        if self.action == "list":
            return jobs.filter(**validate_data(JobFilterSerializer, self.request.query_params))
        return jobs


@extend_schema(tags=[JOBS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_imports",
        summary="The import queue: what runs, what failed, and what waits, in its order.",
    )
)
class ImportQueueViewSet(CollectionMixin, ListModelMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        return get_import_queue(self.collection)

    @extend_schema(
        operation_id="steer_imports", request=QueueActionSerializer, responses={204: None}
    )
    def control_queue(self, request: Request, **kwargs: Any) -> Response:
        """Pause, resume or retry all imports."""
        action = validate_data(QueueActionSerializer, request.data)["action"]
        apply_queue_action(self.get_queryset(), action)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(
        operation_id="steer_import", request=ImportActionSerializer, responses={204: None}
    )
    def control_job(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Pause, resume, retry, move or remove one import.

        A job that is in no state for the action is left alone. `remove` forgets a recording whose
        import failed before it made any text.
        """
        action = validate_data(ImportActionSerializer, request.data)["action"]
        job = get_object_or_404(self.collection.jobs, pk=pk)
        apply_queue_action(self.get_queryset().filter(pk=pk), action, job)
        return Response(status=status.HTTP_204_NO_CONTENT)
