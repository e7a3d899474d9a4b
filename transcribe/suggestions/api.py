"""Endpoints for suggestions. They never wait: a worker computes, and the client polls."""

from functools import cached_property
from typing import Any

from django.http import Http404
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import compute_ip_hash
from transcribe.accounts.throttling import EditThrottle
from transcribe.core.api.tags import EDITS_TAG
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api.segments import SegmentMixin
from transcribe.corpus.api_mixins import RecordingMixin
from transcribe.corpus.api_permissions import CanEditRecording
from transcribe.corpus.permissions import build_not_found_error
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.edits import find_edit_by_key
from transcribe.suggestions.models import SuggestionQuery
from transcribe.suggestions.serializers import SuggestionListSerializer
from transcribe.suggestions.services.queries import request_alternatives, request_repetitions

RESPONSES = {200: SuggestionListSerializer, 202: SuggestionListSerializer}


class SuggestionThrottle(EditThrottle):
    """Counts separately, so that suggestions never cause an edit to be refused."""

    def get_cache_key(self, request: Request, view: object) -> str:
        return f"suggestions:{request.user.pk or compute_ip_hash(request)}"

    def throttle_failure(self) -> bool:
        raise Throttled(self.wait(), _("That is too many requests for suggestions at once."))


@extend_schema(tags=[EDITS_TAG])
@method_decorator(never_cache, name="dispatch")
class AlternativeViewSet(SegmentMixin, BaseViewSet):
    permission_classes = [CanEditRecording]
    throttle_classes = [SuggestionThrottle]

    @extend_schema(operation_id="word_alternatives", responses=RESPONSES)
    def retrieve(self, request: Request, word_id: int, **kwargs: Any) -> Response:
        """What else a word may be: up to 5 replacements, the best first.

        A replacement may cover automatic words next to it too. Nothing is changed until you send
        one as an edit.
        """
        if all(row.id != word_id for row in self.segment.rows):
            raise Http404(_("That word has been changed."))
        return _build_response(request_alternatives(self.recording, self.segment, word_id))


@extend_schema(tags=[EDITS_TAG])
@method_decorator(never_cache, name="dispatch")
class RepetitionViewSet(RecordingMixin, BaseViewSet):
    permission_classes = [CanEditRecording]
    throttle_classes = [SuggestionThrottle]

    @cached_property
    def edit(self) -> Edit:
        if edit := find_edit_by_key(self.kwargs["key"]):
            return edit
        raise build_not_found_error(self.request)

    def get_recording_id(self) -> int:
        return self.edit.recording_id

    @extend_schema(operation_id="edit_repetitions", responses=RESPONSES)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """Where else the names that an edit corrected were probably said.

        It lists up to 50 runs of the recording's automatic words, in the order of the text. The
        list is empty for an edit that was not applied.
        """
        if self.edit.change_id:
            return _build_response(request_repetitions(self.recording, self.edit))
        is_pending = self.edit.state == Edit.State.PENDING
        return _build_response(SuggestionQuery(suggestions=None if is_pending else []))


def _build_response(query: SuggestionQuery) -> Response:
    status_code = status.HTTP_202_ACCEPTED if query.suggestions is None else status.HTTP_200_OK
    return Response({"suggestions": query.suggestions, "revision": query.revision}, status_code)
