"""Validation of the origins that may frame a collection's pages and read them through CORS."""

from collections.abc import Iterable
from urllib.parse import urlsplit

import regex
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

MAX_ORIGIN_COUNT = 50
DEFAULT_PORTS = {"http": 80, "https": 443}
# A host source of a Content-Security-Policy, without its wildcards.
HOST_PATTERN = regex.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")
MAX_QUOTED_LENGTH = 100


def normalize_origins(texts: Iterable[str]) -> list[str]:
    """Return the distinct origins in the form of an Origin header, or raise `ValidationError`."""
    origins = list(dict.fromkeys(_normalize_origin(text.strip()) for text in texts))
    if len(origins) > MAX_ORIGIN_COUNT:
        raise ValidationError(_("List at most %(limit)d sites.") % {"limit": MAX_ORIGIN_COUNT})
    return origins


def _normalize_origin(text: str) -> str:
    error = ValidationError(
        _("“%(text)s” is not a site's address. Write it as https://example.org, with no path.")
        % {"text": text[:MAX_QUOTED_LENGTH]}
    )
    try:
        url = urlsplit(text)
        host, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError:
        raise error from None
    has_extra_parts = url.path not in ("", "/") or url.query or url.fragment or "@" in url.netloc
    if url.scheme not in DEFAULT_PORTS or not HOST_PATTERN.fullmatch(host) or has_extra_parts:
        raise error
    has_default_port = port in (None, DEFAULT_PORTS[url.scheme])
    return f"{url.scheme}://{host}" if has_default_port else f"{url.scheme}://{host}:{port}"
