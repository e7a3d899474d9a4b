"""Endpoints that split, join and retime segments, and give words to another speaker."""

from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import EDITS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import CanEditRecording, IsCollectionListener
from transcribe.corrections.selectors.operations import build_operation_status
from transcribe.corrections.serializers.operations import (
    NewOperationSerializer,
    OperationSerializer,
)
from transcribe.corrections.services.operations import submit_operation


@extend_schema(tags=[EDITS_TAG])
class OperationViewSet(RecordingMixin, BaseViewSet):
    def get_permissions(self) -> Sequence[BasePermission]:
        return [CanEditRecording() if self.action == "create" else IsCollectionListener()]

    @extend_schema(
        operation_id="submit_operation",
        request=NewOperationSerializer,
        responses={201: OperationSerializer, 200: OperationSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Split, join or move segments, or give words to another speaker.

        `split` starts a segment at the first of `word_ids`. `join` joins the segments that hold
        the words. `assign` gives the words to `speaker`. `retime` aligns the segment between
        `start` and `end`, and `realign` searches for it 15 seconds on each side; both are pending
        at first. Sending the same key again makes no second operation, and answers 200.
        """
        # Structure is not verified, so a guest's change could not be flagged for review.
        author = require_account(request)
        fields = validate_data(NewOperationSerializer, request.data)
        operation, is_created = submit_operation(self.recording, author, **fields)
        status_code = status.HTTP_201_CREATED if is_created else status.HTTP_200_OK
        return Response(build_operation_status(operation), status_code)

    @extend_schema(operation_id="get_operation", responses=OperationSerializer)
    def retrieve(self, request: Request, key: str, **kwargs: Any) -> Response:
        """An operation of yours, with its result."""
        operations = self.recording.operations.filter(author=require_account(request))
        return Response(build_operation_status(get_object_or_404(operations, key=key)))
