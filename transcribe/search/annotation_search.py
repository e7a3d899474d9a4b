"""The page and the endpoint that search translations and notes."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.mixins import ListModelMixin

from transcribe.core.api.exception_handler import handle_api_exception
from transcribe.core.api.tags import SEARCH_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.exceptions import ServiceError
from transcribe.core.pages import get_page
from transcribe.search.query.parser import MAX_QUERY_LENGTH
from transcribe.search.serializers import (
    RecordingQuerySerializer,
    list_field_filters,
    parse_search_params,
)
from transcribe.tiers.models import Annotation
from transcribe.tiers.selectors.annotations import search_annotations
from transcribe.tiers.serializers import LABEL_HELP_TEXT, AnnotationHitSerializer

# Filters that the search of speech passes on, and that the form must keep.
HIDDEN_PARAMETERS = ("collection", "recording", "speaker", "since", "until")


class AnnotationSearchSerializer(RecordingQuerySerializer):
    q = serializers.CharField(allow_blank=True, default="", max_length=MAX_QUERY_LENGTH)
    tier = serializers.CharField(allow_blank=True, default="", help_text=LABEL_HELP_TEXT)
    speaker = serializers.CharField(allow_blank=True, default="")


@require_safe
def show_annotation_search(request: HttpRequest) -> HttpResponse:
    filters = [(name, request.GET[name]) for name in HIDDEN_PARAMETERS if request.GET.get(name)]
    for name, value in list_field_filters(request):
        filters += [("field", name), ("value", value)]
    context: dict[str, Any] = {"query_params": request.GET, "filters": filters}
    try:
        page = get_page(request, _find_annotations(request))
        context |= {"page": page, "hits": AnnotationHitSerializer(page, many=True).data}
    except (ServiceError, ValidationError) as error:
        context["error_message"] = handle_api_exception(error, {}).data["detail"]  # type: ignore[union-attr]
    return render(request, "tiers/search.html", context)


@extend_schema(tags=[SEARCH_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="search_annotations",
        summary="Find text in translations, notes and glosses.",
        parameters=[AnnotationSearchSerializer],
    )
)
class AnnotationSearchViewSet(ListModelMixin, BaseViewSet):
    serializer_class = AnnotationHitSerializer

    def get_queryset(self) -> QuerySet[Annotation]:
        return _find_annotations(self.request)


def _find_annotations(request: HttpRequest) -> QuerySet[Annotation]:
    data = validate_data(AnnotationSearchSerializer, request.GET)
    recordings = parse_search_params(request).scope.get_recordings()
    return search_annotations(recordings, data["q"], data["speaker"], data["tier"])
