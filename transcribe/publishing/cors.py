"""CORS for reading, for the origins that a collection lists.

No credentials are allowed, so another site reads only what an anonymous visitor can.
"""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import Resolver404, ResolverMatch, resolve

from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.roles import get_visible_collections
from transcribe.corpus.selectors.visibility import get_all_visible_recordings

READ_METHODS = ("GET", "HEAD", "OPTIONS")
# The lookup from a recording to the row that `pk` identifies, by route prefix.
RECORDING_LOOKUPS = {"r/": "pk", "api/recordings/": "pk", "api/segments/": "segments"}
# These cover every public collection.
SITE_WIDE_ROUTE_PREFIXES = ("api/collections/", "api/search/")


def is_origin_allowed(request: HttpRequest, **kwargs: Any) -> bool:
    """Receive django-cors-headers' signal `check_request_enabled`."""
    origin = request.headers.get("Origin")
    if not origin or request.method not in READ_METHODS:
        return False
    try:
        match = resolve(request.path_info)
    except Resolver404:
        return False
    origin_lists = _get_addressed_collections(match).values_list("embed_origins", flat=True)
    return any(origin in origins for origins in origin_lists)


def _get_addressed_collections(match: ResolverMatch) -> QuerySet[Collection]:
    """Omit what the public cannot see, whose existence the header would reveal."""
    collections = get_visible_collections(None)
    if match.route.startswith("api/collections/<"):
        return collections.filter(slug=match.kwargs["slug"])
    if match.route.startswith(SITE_WIDE_ROUTE_PREFIXES):
        return collections
    for prefix, lookup in RECORDING_LOOKUPS.items():
        if match.route.startswith(prefix):
            recordings = get_all_visible_recordings(None).filter(**{lookup: match.kwargs["pk"]})
            return collections.filter(pk__in=recordings.values("collection"))
    return collections.none()
