"""Serves large uploads through Django's WSGI handler, which parses the body as it arrives.

The ASGI handler spools the whole body to a temporary file first, so each uploaded file would be
written to disk twice.
"""

import asyncio
from contextlib import suppress
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.exceptions import BadRequest
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, connection

from transcribe.core.concurrency import get_upload_limit
from transcribe.serving.asgi_types import Event, Receive, Scope, Send

# The longest pause between two chunks. A stalled upload holds a thread and a temporary file.
RECEIVE_TIMEOUT_SECONDS = 300


def is_large_upload(scope: Scope) -> bool:
    """Django keeps a body of up to FILE_UPLOAD_MAX_MEMORY_SIZE bytes in memory."""
    headers = dict(scope["headers"])
    return (
        headers.get(b"content-type", b"").startswith(b"multipart/form-data")
        and int(headers.get(b"content-length", 0)) > settings.FILE_UPLOAD_MAX_MEMORY_SIZE
    )


class UploadHandler(TemporaryFileUploadHandler):
    """Returns a pooled database connection before it waits for the client's file data."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        if not connection.in_atomic_block:
            close_old_connections()


class LargeUploadApplication:
    def __init__(self) -> None:
        self._application: Any = WSGIMiddleware(
            get_wsgi_application(),  # type: ignore[arg-type]
            workers=get_upload_limit(),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_more_body = True

        async def receive_chunk() -> Event:
            nonlocal has_more_body
            try:
                event = await asyncio.wait_for(receive(), RECEIVE_TIMEOUT_SECONDS)
            except TimeoutError:
                event = {"type": "http.disconnect"}
            has_more_body = event.get("more_body", False)
            # a2wsgi would pass a truncated body to Django as a complete one.
            if event["type"] == "http.disconnect":
                raise BadRequest("The client stopped before the end of the body.")
            return event

        async def send_after_body(event: Event) -> None:
            # A client that is still sending would get a connection reset instead of the response.
            with suppress(BadRequest):
                while has_more_body:
                    await receive_chunk()
            await send(event)

        await self._application(scope, receive_chunk, send_after_body)
