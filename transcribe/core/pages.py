"""Helpers for HTML views: pagination, URLs, form data and flash messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from transcribe.core.exceptions import ServiceError, translate_message

PAGE_SIZE = 50


def build_public_url(request: HttpRequest, path: str) -> str:
    """Return an absolute URL for use outside the site, such as in an email."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def get_page(request: HttpRequest, items: Any, size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def get_post_data(request: HttpRequest) -> Any:
    """Return the POST data, or None for any other method, which leaves a form unbound."""
    return request.POST if request.method == "POST" else None


def get_upload_path_and_name(file: Any) -> tuple[Path, str]:
    """Return the temporary path of an uploaded file, and its client-side name."""
    return Path(file.temporary_file_path()), file.name


def redirect_with_query(request: HttpRequest, view_name: str, *args: object) -> HttpResponse:
    """Redirect to the view `view_name`, keeping the query string (filters and page number)."""
    response = redirect(view_name, *args)
    if request.GET:
        response["Location"] += f"?{request.GET.urlencode()}"
    return response


@contextmanager
def flash_service_errors(request: HttpRequest) -> Iterator[None]:
    """Suppress a `ServiceError` in the block, and show it as a flash message."""
    try:
        yield
    except ServiceError as error:
        messages.error(request, translate_message(error))
