"""The ASGI application."""

import gc
import json
import os
from importlib import import_module

from django.conf import settings
from django.core.asgi import get_asgi_application

from transcribe.serving.admission import AdmissionMiddleware
from transcribe.serving.asgi_types import Receive, Scope, Send
from transcribe.serving.large_uploads import LargeUploadApplication, is_large_upload
from transcribe.serving.thread_reuse import ThreadReuseMiddleware

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "transcribe.settings")
django_application = AdmissionMiddleware(ThreadReuseMiddleware(get_asgi_application()))
upload_application = LargeUploadApplication()

# It imports models, so Django must be set up first.
from transcribe.serving.request_limits import check_request_headers  # noqa: E402

# Exclude all loaded modules from garbage collection, which would double a long transcript's time.
import_module(settings.ROOT_URLCONF)
gc.freeze()
# The default threshold runs the collector dozens of times while a long transcript is loaded.
gc.set_threshold(100_000)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if rejection := await check_request_headers(scope):
        headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
        body = json.dumps({"detail": rejection.detail}).encode()
        await send({"type": "http.response.start", "status": rejection.status, "headers": headers})
        await send({"type": "http.response.body", "body": body})
        return
    # Behind a TLS proxy, a request came by HTTPS unless the proxy says otherwise.
    if settings.SECURE_SSL_REDIRECT:
        is_plain_http = dict(scope["headers"]).get(b"x-forwarded-proto") == b"http"
        scope["scheme"] = "http" if is_plain_http else "https"
    if is_large_upload(scope):
        await upload_application(scope, receive, send)
    else:
        await django_application(scope, receive, send)
