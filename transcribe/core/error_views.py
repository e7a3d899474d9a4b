"""Handlers for errors raised outside a view: JSON under /api/, and an HTML page elsewhere."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views import defaults


def _build_api_error_response(
    request: HttpRequest, status: int, detail: str
) -> HttpResponse | None:
    is_api_request = request.path.startswith("/api/")
    return JsonResponse({"detail": detail}, status=status) if is_api_request else None


def handle_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _build_api_error_response(request, 400, str(exception)) or defaults.bad_request(
        request, exception
    )


def handle_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _("The API has no such address. /api/docs/ lists them all.")
    return _build_api_error_response(request, 404, detail) or defaults.page_not_found(
        request, exception
    )


def render_server_error(request: HttpRequest) -> HttpResponse:
    detail = _("The server could not do that. Try again in a while.")
    return _build_api_error_response(request, 500, detail) or defaults.server_error(request)
