"""The check order of `BaseViewSet`, and `PagePagination`."""

import pytest

from transcribe.accounts.services.tokens import create_token


def test_denied_writes_count_toward_the_rate_limit(settings, volunteer_client):
    settings.EDITS_PER_MINUTE = 2
    url = "/api/collections/tapes/imports/steer/"
    assert [volunteer_client.post(url).status_code for _ in range(3)] == [403, 403, 429]


def test_allowed_write_is_counted_once(settings, owner_client):
    settings.EDITS_PER_MINUTE = 2
    url, body = "/api/collections/tapes/imports/steer/", {"action": "pause"}
    statuses = [owner_client.post(url, body, "application/json").status_code for _ in range(3)]
    assert statuses == [204, 204, 429]


def test_unsupported_method_is_rejected_before_the_permission_check(guest_client):
    assert guest_client.put("/api/tokens/").status_code == 405
    assert guest_client.head("/api/tokens/").status_code == 401


@pytest.mark.parametrize(
    ("page_number", "expected_names", "expected_more"),
    [(1, ["c", "b"], True), (2, ["a"], False), (3, [], False)],
)
def test_page_has_total_more_and_results(
    outsider_client, page_number, expected_names, expected_more
):
    for name in "abc":
        create_token(outsider_client.user, name)
    page = outsider_client.get("/api/tokens/", {"page": page_number, "page_size": 2}).json()
    assert (page["total"], page["more"]) == (3, expected_more)
    assert [token["name"] for token in page["results"]] == expected_names


@pytest.mark.parametrize(("name", "value"), [("page", 0), ("page", "last"), ("page_size", 1001)])
def test_invalid_page_parameter_is_rejected(outsider_client, name, value):
    response = outsider_client.get("/api/tokens/", {name: value})
    assert response.status_code == 400 and response.json()["detail"].startswith(f"{name}: ")
