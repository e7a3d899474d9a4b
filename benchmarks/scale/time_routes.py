"""Times every route in process, as an admin. Each request's transaction is rolled back.

Run it with `run_site_module`.
"""

import json
import sys
import time
from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple, TypedDict

import numpy as np
from django.db import connection, transaction
from django.test import Client

from benchmarks.harness.routes import build_route_url, list_routes
from transcribe.accounts.models import User

MAX_RUN_COUNT = 20
# A request is not repeated once its runs have taken this long in total.
MAX_TOTAL_MS = 2000
# Each key is a substring of the routes that get the query string.
QUERY_STRINGS = {
    "search": "q=práce",
    "/clip": "start=10&end=20",
    "spelling": "old=třešně&new=třešňe",
    "collections/<str:slug>/export": "as=vtt",
    "recordings/<int:pk>/export": "as=vtt",
}
# By the last segment of the route.
REQUEST_BODIES: dict[str, dict[str, object]] = {
    "restrictions/": {"start": "600", "end": "610"},
    "speaker/": {"name": "Anna"},
    "role/": {"role": "reviewer"},
    "tests/": {"name": "Second"},
    "freeze/": {"name": "Second"},
    "spelling/": {"old": "třešně", "new": "třešňe"},
    "invitations/": {"role": "volunteer"},
    "tokens/": {"name": "Script"},
    "dictionary/": {"word": "Weinfurter", "respelling": "vajnfurtr"},
}
# A write to these would end the session, or delete a stored file that a rollback cannot restore.
GET_ONLY_ROUTES = ("logout", "restrictions", "withdraw", "delete")


class RouteTiming(TypedDict):
    p95_ms: float
    first_ms: float
    query_count: int
    is_page: bool


class TimedResponse(NamedTuple):
    response: Any
    elapsed_ms: float
    query_count: int


def send_request(client: Client, method: str, route: str, url: str) -> TimedResponse:
    """Send one request and roll it back. A streaming response is timed to its first chunk."""
    statements: list[str] = []
    body = REQUEST_BODIES.get(route.rstrip("/").rpartition("/")[2] + "/", {})

    def record_statement(execute: Any, sql: str, *arguments: Any) -> Any:
        # The batches of one bulk insert count as one query.
        statement = sql.partition(" VALUES ")[0]
        if not (statement.startswith("INSERT") and statements[-1:] == [statement]):
            statements.append(statement)
        return execute(sql, *arguments)

    with transaction.atomic(), connection.execute_wrapper(record_statement):
        start_time = time.perf_counter()
        if method == "POST" and not route.startswith("api/"):
            response = client.post(url, body)
        else:
            response = client.generic(method, url, json.dumps(body), "application/json")
        if response.streaming and not response.is_async:  # type: ignore[attr-defined]
            next(iter(response), None)
        elapsed_ms = 1000 * (time.perf_counter() - start_time)
        transaction.set_rollback(True)
    return TimedResponse(response, elapsed_ms, len(statements))


def time_route(client: Client, method: str, route: str, url: str) -> RouteTiming | None:
    """Return the timing of repeated requests, or None if the route rejects the request."""
    response, first_ms, query_count = send_request(client, method, route, url)
    is_html = response.get("Content-Type", "").startswith("text/html")
    # An HTML body in response to a write means that the form was invalid.
    if response.status_code >= 400 or (is_html and method != "GET" and response.content):
        return None
    if method in ("PATCH", "DELETE") and not route.startswith("api/"):
        return None
    times_ms = [first_ms] if first_ms > MAX_TOTAL_MS and method != "GET" else []
    while len(times_ms) < MAX_RUN_COUNT and sum(times_ms) < MAX_TOTAL_MS:
        _response, elapsed_ms, query_count = send_request(client, method, route, url)
        times_ms.append(elapsed_ms)
    print(f"{max(times_ms):7.0f} ms  {method} /{route}", file=sys.stderr)
    return RouteTiming(
        p95_ms=float(np.percentile(times_ms, 95)),
        first_ms=first_ms,
        query_count=query_count,
        is_page=is_html and method == "GET",
    )


def main(parameters: Mapping[str, object], route_filter: str = "") -> dict[str, RouteTiming]:
    """Time the routes that contain `route_filter`, with `parameters` from `seed_site`."""
    # As in the server, this excludes all loaded modules from garbage collection.
    import_module("transcribe.asgi")
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username="admin"))
    # The time to undo a user's edits grows with their number, so POST uses a user with few.
    post_parameters = {**parameters, "people/": parameters["single_recording_author"]}
    timings = {}
    for route in (route for route in list_routes() if route_filter in route):
        query = next((query for key, query in QUERY_STRINGS.items() if key in route), "")
        is_get_only = any(name in route for name in GET_ONLY_ROUTES)
        for method in ("GET",) if is_get_only else ("GET", "POST", "PATCH", "DELETE"):
            url = build_route_url(route, post_parameters if method == "POST" else parameters, query)
            if timing := time_route(client, method, route, url):
                timings[f"{method} /{route}"] = timing
    return timings
