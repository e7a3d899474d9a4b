"""Rejects requests by their headers, before any of the body is read."""

import io
from importlib import import_module
from typing import NamedTuple

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import get_user
from django.core.handlers.asgi import ASGIRequest
from django.db import connection

from transcribe.accounts.models import Role, User
from transcribe.accounts.services.tokens import authenticate_token
from transcribe.core.disk import RESERVED_BYTES, get_free_bytes
from transcribe.corpus.selectors.roles import get_collections_with_role
from transcribe.serving.asgi_types import Scope
from transcribe.serving.large_uploads import is_large_upload

NO_SPACE_MESSAGE = "The server has too little free disk space for this upload."


class Rejection(NamedTuple):
    status: int
    detail: str


async def check_request_headers(scope: Scope) -> Rejection | None:
    headers = dict(scope["headers"])
    if b"transfer-encoding" in headers:
        return Rejection(411, "The request must state its Content-Length.")
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:
        return Rejection(400, "The address holds a null character.")
    size, limit = int(headers.get(b"content-length", 0)), settings.MAX_REQUEST_BYTES
    if size > limit and headers.get(b"content-type", b"").startswith(b"multipart/form-data"):
        if not await sync_to_async(_can_upload, thread_sensitive=False)(scope):
            return Rejection(401, "Log in as a reviewer or an admin to upload so much.")
        limit = settings.MAX_UPLOAD_BYTES
    if size > limit:
        return Rejection(413, f"The request is larger than the limit of {limit // 10**6:,} MB.")
    if is_large_upload(scope) and size + RESERVED_BYTES > get_free_bytes(settings.DATA_DIRECTORY):
        return Rejection(507, NO_SPACE_MESSAGE)
    return None


def _can_upload(scope: Scope) -> bool:
    request = ASGIRequest(scope, io.BytesIO())
    key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    try:
        token = authenticate_token(
            request.headers.get("Authorization", "").partition(" ")[2].strip()
        )
        user = token.user if token else get_user(request)
        return isinstance(user, User) and get_collections_with_role(user, Role.REVIEWER).exists()
    finally:
        connection.close()
