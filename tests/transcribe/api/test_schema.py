"""schemathesis against the whole API, on a collection with one object of each kind."""

import gc
import re
from itertools import chain

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, example, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from benchmarks.harness.routes import ROUTE_PARAMETER
from tests.transcribe.route_permissions import ROUTE_PERMISSIONS
from tests.transcribe.seeded_site import SeededSite
from transcribe.accounts.services.tokens import create_token
from transcribe.openapi.schema import get_schema

RESPONSE_CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
EXAMPLE_COUNT = 6
ROUTES_BY_PATH = {
    "/" + ROUTE_PARAMETER.sub("{}", route): (route, *query)
    for route, _get, _post, *query in ROUTE_PERMISSIONS
    if route.startswith("api/")
}


def normalize_path(path):
    return re.sub(r"{\w+}", "{}", path)


def test_schema_lists_every_api_path_with_a_summary_and_a_unique_id():
    paths = get_schema()["paths"]
    assert set(map(normalize_path, paths)) == set(ROUTES_BY_PATH) - {"/api/docs/", "/api/schema/"}
    operations = list(chain.from_iterable(methods.values() for methods in paths.values()))
    assert all(operation["summary"] for operation in operations)
    assert len({operation["operationId"] for operation in operations}) == len(operations)


def test_reference_page_lists_the_operations(guest_client):
    page = guest_client.get("/api/docs/").text
    assert "/api/recordings/{id}/edits/" in page
    assert "Freeze the manual text" in page


def fuzz_operation(operation, site, secret, succeeded):
    route, *query = ROUTES_BY_PATH[normalize_path(operation.path)]
    parts = zip(operation.path.split("/"), site.build_url(route).split("/"), strict=True)
    path_parameters = {name.strip("{}"): value for name, value in parts if name.startswith("{")}
    required_query = dict(pair.split("=") for pair in query[0].split("&")) if query else {}
    strategy = operation.as_strategy(generation_mode=GenerationMode.POSITIVE)
    strategy |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)
    headers = {"Authorization": f"Bearer {secret}", "Accept-Encoding": "identity"}
    valid_case = operation.Case(path_parameters=path_parameters, query=required_query)

    @given(case=strategy)
    @example(case=valid_case)
    @settings(
        max_examples=EXAMPLE_COUNT,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    def check_case(case):
        case.path_parameters = path_parameters
        with transaction.atomic():
            response = case.call(headers=headers, cookies={})
            transaction.set_rollback(True)
        case.validate_response(response, checks=RESPONSE_CHECKS)
        if response.status_code < 300:
            succeeded.add(operation.label)

    check_case()


# The WSGI test client streams nothing, and leaves requests for the garbage collector to close.
@pytest.mark.filterwarnings(
    "ignore:StreamingHttpResponse", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_fuzzed_requests_cause_no_server_error_and_conform_to_the_schema(recording, request):
    # As Django's test client does, or each request would close the transaction that rolls it back.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
        request.addfinalizer(lambda signal=signal: signal.connect(close_old_connections))
    site, succeeded, failures = SeededSite(recording), set(), []
    _, secret = create_token(site.site_admin, "Fuzzing")
    api_schema = schemathesis.openapi.from_wsgi("/api/schema/", WSGIHandler())
    operations = [result.ok() for result in api_schema.get_all_operations()]
    for operation in operations:
        try:
            fuzz_operation(operation, site, secret, succeeded)
        except BaseExceptionGroup as group:
            failures.append(f"{operation.label}: {group.exceptions}")
    gc.collect()
    assert not failures, "\n".join(failures)
    assert {operation.label for operation in operations if operation.method == "get"} <= succeeded
