"""503 responses for requests that failed because of the disk, database or file storage."""

import sys

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from transcribe.core.disk import DISK_FULL_MESSAGE, is_disk_full_error
from transcribe.core.error_views import render_server_error
from transcribe.core.storage import StorageUnavailableError

RETRY_AFTER_SECONDS = 5


def describe_outage(error: BaseException | None) -> str:
    """Return a message for the user, or "" if `error` is not an outage."""
    if is_disk_full_error(error):
        return _(DISK_FULL_MESSAGE)
    if isinstance(error, StorageUnavailableError):
        return _("The server cannot reach its audio files. Try again in a while.")
    if isinstance(error, OperationalError):
        return _("The server could not do that. Try again in a while.")
    return ""


def handle_server_error(request: HttpRequest) -> HttpResponse:
    """Respond as `handler500`. Django calls it in an `except` block, which sets the exception."""
    detail = describe_outage(sys.exception())
    if not detail:
        return render_server_error(request)
    headers = {"Retry-After": str(RETRY_AFTER_SECONDS)}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=503, headers=headers)
    # Rendered without the request, whose user and messages need the database.
    page = render_to_string("503.html", {"detail": detail})
    return HttpResponse(page, status=503, headers=headers)
