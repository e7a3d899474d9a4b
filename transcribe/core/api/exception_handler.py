"""DRF's exception handler."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS
from django.db import OperationalError
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import exceptions, views
from rest_framework.response import Response

from timedtext.exceptions import DoslovaError
from transcribe.core.disk import DISK_FULL_MESSAGE, is_disk_full_error
from transcribe.core.exceptions import translate_message
from transcribe.core.login import LoginRequiredError

logger = logging.getLogger(__name__)

NON_FIELD_KEYS = ("non_field_errors", NON_FIELD_ERRORS)


def handle_api_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Convert `error` to a response whose body is `{"detail": "one line"}`."""
    if isinstance(error, LoginRequiredError):
        is_browser = "request" not in context or context["request"].COOKIES
        detail = _("Log in to go on.") if is_browser else _("Log in, or send a token, to go on.")
        detail = str(error) or detail
        return Response({"detail": detail}, 401, headers={"WWW-Authenticate": "Bearer"})
    if isinstance(error, OperationalError):
        logger.warning("A request failed with a database error: %s", error)
        detail = _("The server could not do that. Try again in a while.")
        detail = _(DISK_FULL_MESSAGE) if is_disk_full_error(error) else detail
        return Response({"detail": detail}, 503, headers={"Retry-After": "5"})
    if isinstance(error, DoslovaError):
        return Response({"detail": translate_message(error)}, 400)
    if isinstance(error, exceptions.ValidationError):
        return Response({"detail": " ".join(_flatten_errors(error.detail))}, 400)
    if isinstance(error, Http404) and (not error.args or "given query" in str(error)):
        # The message of `get_object_or_404` names a model, and is not translated.
        return Response({"detail": _("There is no such thing here, or it is private.")}, 404)
    return views.exception_handler(error, context)


def _flatten_errors(detail: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for field, nested_detail in detail.items():
            yield from _flatten_errors(
                nested_detail, prefix if field in NON_FIELD_KEYS else f"{field}: "
            )
    elif isinstance(detail, list):
        for nested_detail in detail:
            yield from _flatten_errors(nested_detail, prefix)
    else:
        yield f"{prefix}{detail}"
