"""Enumeration of the site's URL routes, and construction of a URL for each."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.urls import URLResolver, get_resolver

ROUTE_PARAMETER = re.compile(r"<\w+:(\w+)>|\(\?P<(\w+)>[^)]*\)")


def list_routes(patterns: Iterable[Any] | None = None, prefix: str = "") -> Iterator[str]:
    """Yield the full route of each of `patterns`; by default, of the root URL configuration."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from list_routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def build_route_url(route: str, values: Mapping[str, object], query: str = "") -> str:
    """Substitute `values` for the parameters of `route`.

    A value's key is the parameter's name, or else the preceding path segment, such as "jobs/".
    """

    def get_parameter_value(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        preceding_segment = route[: match.start()].split("/")[-2] + "/"
        return str(values[name] if name in values else values[preceding_segment])

    path = ROUTE_PARAMETER.sub(get_parameter_value, route).replace("^", "").replace("$", "")
    return f"/{path}?{query}" if query else f"/{path}"
