"""Endpoints that list and upload recordings, and read and change their details."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.catalog.dates import get_recording_date
from transcribe.catalog.selectors.values import get_values_by_recording
from transcribe.catalog.services.values import save_values_by_key
from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data, validate_form
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.api_mixins import CollectionMixin, RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin, IsCollectionListener
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import get_request_access
from transcribe.corpus.services.import_trust import trust_imported_words
from transcribe.imports.serializers import UploadResultListSerializer, UploadSerializer
from transcribe.imports.uploads import submit_uploaded_files
from transcribe.jobs.recording_status import get_recording_statuses
from transcribe.library.forms.recordings import RecordingForm
from transcribe.library.selectors import filter_recordings
from transcribe.library.serializers.recordings import (
    RecordingFilterSerializer,
    RecordingInputSerializer,
    RecordingSerializer,
)


@extend_schema(tags=[COLLECTIONS_TAG])
class RecordingListViewSet(CollectionMixin, BaseViewSet):
    parser_classes = [MultiPartParser]

    def get_permissions(self) -> list[BasePermission]:
        return [IsCollectionAdmin() if self.action == "upload_files" else IsCollectionListener()]

    @extend_schema(
        operation_id="list_recordings",
        parameters=[RecordingFilterSerializer],
        responses=RecordingSerializer(many=True),
    )
    def list(self, request: Request, **kwargs: Any) -> Response:
        """A collection's recordings, by title unless you give an order."""
        filters = validate_data(RecordingFilterSerializer, request.query_params)
        recordings = filter_recordings(self.collection, get_current_user(request), **filters)
        page = self.paginate_queryset(recordings) or []
        context = _build_serializer_context(request, self.collection, page)
        return self.get_paginated_response(
            RecordingSerializer(page, many=True, context=context).data
        )

    @extend_schema(
        operation_id="upload", request=UploadSerializer, responses=UploadResultListSerializer
    )
    def upload_files(self, request: Request, **kwargs: Any) -> Response:
        """Upload recordings, transcripts and sheets of metadata.

        Each recording and sheet gets a receipt. What is queued is imported by a job.
        """
        validate_data(UploadSerializer, request.data)
        results = [
            replace(result, filename=filename)
            for filename, result in submit_uploaded_files(request, self.collection)
        ]
        if not results:
            raise ServiceError("Choose a recording to upload.")
        return Response(UploadResultListSerializer({"results": results}).data)


@extend_schema(tags=[COLLECTIONS_TAG])
class RecordingViewSet(RecordingMixin, BaseViewSet):
    def get_permissions(self) -> list[BasePermission]:
        return [IsCollectionListener() if self.action == "retrieve" else IsCollectionAdmin()]

    @extend_schema(operation_id="get_details", responses=RecordingSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """A recording's details."""
        return _build_details_response(request, self.recording)

    @extend_schema(
        operation_id="change_details",
        request=RecordingInputSerializer,
        responses=RecordingSerializer,
    )
    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        """Change the details that you send."""
        values = validate_data(RecordingInputSerializer, request.data, partial=True)
        data = {name: getattr(self.recording, name) for name in RecordingForm.Meta.fields} | values
        date = values.get("date", get_recording_date(self.recording))
        if date and "date_precision" in values:
            date = date.reduce_precision(Recording.DatePrecision(values["date_precision"]))
        form = RecordingForm(self.recording, data | {"date": date, "tags": ", ".join(data["tags"])})
        validate_form(form)
        with transaction.atomic():
            save_values_by_key(self.recording, values.get("fields", {}))
            return _build_details_response(request, form.save_metadata())

    @extend_schema(operation_id="trust_import", request=None, responses={204: None})
    def trust_import(self, request: Request, **kwargs: Any) -> Response:
        """Let the imported text train models, although some of it did not pass the check."""
        trust_imported_words(self.recording, get_current_user(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


def _build_details_response(request: Request, recording: Recording) -> Response:
    context = _build_serializer_context(request, recording.collection, [recording])
    return Response(RecordingSerializer(recording, context=context).data)


def _build_serializer_context(
    request: Request, collection: Collection, recordings: list[Recording]
) -> dict[str, Any]:
    access = get_request_access(request, collection)
    return {
        "statuses": get_recording_statuses(recordings, include_cause=access.is_member),
        "values": get_values_by_recording(recordings, include_private=access.role >= Role.ADMIN),
    }
