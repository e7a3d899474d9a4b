"""Django middleware that bounds the web process's database connections and file descriptors."""

from collections.abc import Callable
from contextlib import suppress
from threading import BoundedSemaphore

from django.db import close_old_connections, connection
from django.http import HttpRequest, HttpResponseBase

from transcribe.core.concurrency import get_view_limit

type GetResponse = Callable[[HttpRequest], HttpResponseBase]


def release_request_resources(get_response: GetResponse) -> GetResponse:
    """Release the database connection before the response is sent.

    Django releases it after the last byte, which a slow client can delay indefinitely.
    """

    def handle_request(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_upload = request.content_type == "multipart/form-data"
        if is_upload and response.status_code >= 400:
            _remove_partial_upload(request)
        if connection.in_atomic_block:
            return response
        if response.streaming or is_upload:
            # Also closes a persistent SQLite connection, which holds two file descriptors.
            connection.close()
        else:
            close_old_connections()
        return response

    return handle_request


def limit_concurrent_views(get_response: GetResponse) -> GetResponse:
    """Queue requests beyond `get_view_limit()`.

    Keep it last in MIDDLEWARE. It is synchronous, so Django runs all earlier middleware
    synchronously too, instead of switching threads twice for each.
    """
    view_slots = BoundedSemaphore(get_view_limit())

    def handle_request(request: HttpRequest) -> HttpResponseBase:
        with view_slots:
            return get_response(request)

    return handle_request


def _remove_partial_upload(request: HttpRequest) -> None:
    """After a disconnect or a failed write, Django leaves the file to the garbage collector."""
    for upload_handler in request.upload_handlers:
        # Closing the file flushes it, which fails again on a full disk. It is still removed.
        with suppress(OSError):
            upload_handler.upload_interrupted()
