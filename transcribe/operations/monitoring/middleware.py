"""Middleware that serves /healthz and /readyz, and records the latency of other requests.

Probes use any host name and plain HTTP, so this runs before the middleware that checks those.
"""

import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase, JsonResponse

from transcribe.operations.monitoring.health import run_health_checks
from transcribe.operations.monitoring.metrics import REQUEST_SECONDS

View = Callable[[HttpRequest], HttpResponseBase]


def _build_readiness_response() -> JsonResponse:
    """Report ready if the database is up, which is all that saving an edit needs.

    The error messages are omitted because they may contain host names.
    """
    statuses = {
        name: "down" if error_message else "up"
        for name, error_message in run_health_checks().items()
    }
    is_ready = statuses["database"] == "up"
    return JsonResponse({"ready": is_ready, **statuses}, status=200 if is_ready else 503)


def monitor_requests(get_response: View) -> View:
    def handle_request(request: HttpRequest) -> HttpResponseBase:
        if request.path == "/healthz":
            return JsonResponse({"alive": True})
        if request.path == "/readyz":
            return _build_readiness_response()
        start_time = time.perf_counter()
        response = get_response(request)
        route = request.resolver_match.route if request.resolver_match else "other"
        elapsed_seconds = time.perf_counter() - start_time
        REQUEST_SECONDS.labels(route, f"{response.status_code // 100}xx").observe(elapsed_seconds)
        return response

    return handle_request
