"""Endpoints that submit an edit, poll for its verdict, and dispute or dismiss it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user, get_or_create_current_user
from transcribe.core.api.tags import EDITS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.login import LoginRequiredError
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import CanEditRecording, IsCollectionListener
from transcribe.corpus.permissions import get_authorized_recording
from transcribe.corrections.limits import MAX_WAIT_SECONDS
from transcribe.corrections.long_polling import wait_for_verdict
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.edit_status import build_edit_status
from transcribe.corrections.selectors.edits import find_edit_by_key
from transcribe.corrections.serializers.edits import EditSerializer, NewEditSerializer
from transcribe.corrections.serializers.verdicts import EditQuerySerializer, EditWithDeltaSerializer
from transcribe.corrections.services import review
from transcribe.corrections.services.polling import poll_transcript
from transcribe.corrections.services.submission import submit_edit


@extend_schema(tags=[EDITS_TAG])
class EditViewSet(RecordingMixin, BaseViewSet):
    def get_permissions(self) -> Sequence[BasePermission]:
        if self.action in ("create", "dispute_edit"):
            return [CanEditRecording()]
        return [IsCollectionListener()]

    def get_recording_id(self) -> int | None:
        return self.edit.recording_id if "key" in self.kwargs else super().get_recording_id()

    @cached_property
    def edit(self) -> Edit:
        return self._load_own_edit()

    @extend_schema(
        operation_id="submit",
        request=NewEditSerializer,
        parameters=[EditQuerySerializer],
        responses={201: EditWithDeltaSerializer, 200: EditWithDeltaSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Send an edit, which the audio then checks.

        It replaces `word_ids`, which may continue into `next_segments`, with `text`. With no words,
        it fills the gap between `left_id` and `right_id`; with no segment, the time from `start` to
        `end`. The same text confirms the words. Sending the same key again makes no second edit,
        and answers 200.
        """
        fields = validate_data(NewEditSerializer, request.data)
        query = validate_data(EditQuerySerializer, request.query_params)
        author = get_or_create_current_user(request)
        edit, is_created = submit_edit(self.recording, author, **fields)
        status_code = status.HTTP_201_CREATED if is_created else status.HTTP_200_OK
        return Response(self._poll_verdict(edit, query), status_code)

    @extend_schema(
        operation_id="edit", parameters=[EditQuerySerializer], responses=EditWithDeltaSerializer
    )
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """An edit of yours, with its verdict."""
        query = validate_data(EditQuerySerializer, request.query_params)
        return Response(self._poll_verdict(self.edit, query))

    @extend_schema(operation_id="dispute", request=None, responses=EditSerializer)
    def dispute_edit(self, request: Request, **kwargs: Any) -> Response:
        """Send your rejected edit to a reviewer."""
        review.dispute_edit(self.edit)
        return Response(build_edit_status(self._load_own_edit()))

    @extend_schema(operation_id="dismiss", request=None, responses=EditSerializer)
    def dismiss_edit(self, request: Request, **kwargs: Any) -> Response:
        """Give up an edit of yours that was not applied."""
        review.dismiss_edit(self.edit)
        return Response(build_edit_status(self._load_own_edit()))

    def _load_own_edit(self) -> Edit:
        user = get_current_user(self.request)
        if user is None:
            raise LoginRequiredError
        edit = find_edit_by_key(self.kwargs["key"])
        if edit is None or edit.author_id != user.pk:
            raise Http404(_("You have no such edit."))
        return edit

    def _poll_verdict(self, edit: Edit, query: dict[str, Any]) -> dict[str, Any]:
        """Wait up to `query["wait"]` seconds, and return data for `EditWithDeltaSerializer`."""
        if query["wait"] and edit.state == Edit.State.PENDING:
            wait_for_verdict(edit.pk, min(query["wait"], MAX_WAIT_SECONDS))
            edit = find_edit_by_key(edit.key) or edit
        # This saves `build_edit_status` two queries for a pending edit.
        edit.recording = self.recording
        data = build_edit_status(edit) | {"news": None}
        if "since" in query and edit.change:
            # Reload the recording, because its revision has advanced during the wait.
            recording = get_authorized_recording(self.request, edit.recording_id)
            data["news"] = poll_transcript(recording, get_current_user(self.request), query)
        return data
