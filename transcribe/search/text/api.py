"""The endpoints that search the catalogue and chapters."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.catalog.selectors.fields import get_visible_fields
from transcribe.chapters.selectors import search_chapters
from transcribe.core.api.tags import SEARCH_TAG
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.search.serializers import (
    CatalogQuerySerializer,
    RecordingQuerySerializer,
    parse_search_params,
)
from transcribe.search.text.catalog import search_catalog
from transcribe.search.text.serializers import CatalogHitSerializer, ChapterHitSerializer


@extend_schema(tags=[SEARCH_TAG])
class TextSearchViewSet(BaseViewSet):
    def build_page_response(self, hits: Any) -> Response:
        page = self.paginate_queryset(hits)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class CatalogSearchViewSet(TextSearchViewSet):
    serializer_class = CatalogHitSerializer

    @extend_schema(operation_id="search_recordings", parameters=[CatalogQuerySerializer])
    def list(self, request: Request) -> Response:
        """Find recordings by their titles and fields. Without `q`, only the filters apply."""
        params, fields = parse_search_params(request), get_visible_fields(get_current_user(request))
        return self.build_page_response(
            search_catalog(params.query, params.scope, fields, params.match_mode)
        )


class ChapterSearchViewSet(TextSearchViewSet):
    serializer_class = ChapterHitSerializer

    @extend_schema(operation_id="search_chapters", parameters=[RecordingQuerySerializer])
    def list(self, request: Request) -> Response:
        """Find text in the titles and synopses of chapters."""
        params = parse_search_params(request)
        return self.build_page_response(
            search_chapters(params.scope.get_recordings(), params.query)
        )
