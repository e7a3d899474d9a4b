"""Pagination for every list endpoint."""

from typing import Any

from django.core.paginator import Paginator
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.core.api.fields import MAX_INTEGER
from transcribe.core.api.validation import validate_data
from transcribe.core.pages import PAGE_SIZE

MAX_PAGE_SIZE = 1000
TOTAL_HELP_TEXT = "On all pages together."
MORE_HELP_TEXT = "Whether another page follows."


class PageQuerySerializer(serializers.Serializer[Any]):
    page = serializers.IntegerField(min_value=1, max_value=MAX_INTEGER, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)


# The base of a response that has further fields beside `results`.
class PageSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField(help_text=TOTAL_HELP_TEXT)
    more = serializers.BooleanField(help_text=MORE_HELP_TEXT)


class PagePagination(BasePagination):
    """Page-number pagination in which a page past the end is empty instead of a 404."""

    total_count: int
    has_next_page: bool

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = validate_data(PageQuerySerializer, request.query_params)
        paginator, page_number = Paginator(queryset, query["page_size"]), query["page"]
        self.total_count = paginator.count
        self.has_next_page = page_number < paginator.num_pages
        return list(paginator.page(page_number)) if page_number <= paginator.num_pages else []

    def get_paginated_data(self, results: Any) -> dict[str, Any]:
        return {"total": self.total_count, "more": self.has_next_page, "results": results}

    def get_paginated_response(self, data: Any) -> Response:
        return Response(self.get_paginated_data(data))

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {
                "total": {"type": "integer", "description": TOTAL_HELP_TEXT},
                "more": {"type": "boolean", "description": MORE_HELP_TEXT},
                "results": schema,
            },
            "required": ["more", "results", "total"],
        }

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return [
            {
                "in": "query",
                "name": name,
                "schema": {"type": "integer", "maximum": maximum, "minimum": 1, "default": default},
            }
            for name, maximum, default in (
                ("page", MAX_INTEGER, 1),
                ("page_size", MAX_PAGE_SIZE, PAGE_SIZE),
            )
        ]
