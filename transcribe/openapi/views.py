"""Serves the OpenAPI schema and the API reference page."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from transcribe.core.api.pagination import MAX_PAGE_SIZE
from transcribe.core.pages import PAGE_SIZE, build_public_url
from transcribe.openapi.reference import build_sections
from transcribe.openapi.schema import get_schema


@require_safe
@gzip_page
def serve_schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(get_schema(), json_dumps_params={"ensure_ascii": False})


@require_safe
@gzip_page
def show_reference(request: HttpRequest) -> HttpResponse:
    context = {
        "sections": build_sections(),
        "errors": get_schema()["components"]["responses"],
        "site_url": build_public_url(request, "/"),
        "default_page_size": PAGE_SIZE,
        "max_page_size": MAX_PAGE_SIZE,
    }
    return render(request, "api/reference.html", context)
