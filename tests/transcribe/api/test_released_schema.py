"""A client that was generated from the OpenAPI schema of release 0.1.0 keeps working."""

import pytest

from tests.releases.archives import load_json

PROSE_KEYS = {"description", "summary", "title", "tags", "info"}


def find_breaking_changes(released, current, path="", is_request=False):
    """Yield the path of each released element that is missing or different, or newly required."""
    if isinstance(released, dict) and isinstance(current, dict):
        if is_request and set(current.get("required", ())) - set(released.get("required", ())):
            yield f"{path}/required"
        has_field_names = path.endswith("/properties")
        for key, value in released.items():
            if has_field_names or not (key in PROSE_KEYS or (key == "required" and is_request)):
                in_request = is_request or key.endswith("Request")
                yield from find_breaking_changes(
                    value, current.get(key), f"{path}/{key}", in_request
                )
    elif path.endswith("/parameters"):
        old, new = ({item["name"]: item for item in items or ()} for items in (released, current))
        yield from (f"{path}/{name}" for name in new.keys() - old if new[name].get("required"))
        yield from find_breaking_changes(old, new, f"{path}/properties")
    elif isinstance(released, list) and isinstance(current, list):
        for value in released:
            if all(any(find_breaking_changes(value, candidate)) for candidate in current):
                yield path
    elif released != current:
        yield path or "value"


def test_schema_has_no_breaking_change(guest_client):
    current = guest_client.get("/api/schema/").json()
    assert list(find_breaking_changes(load_json("openapi.json"), current)) == []


@pytest.mark.parametrize(
    "mutate",
    [
        lambda schema: schema["paths"].pop("/api/me/"),
        lambda schema: schema["paths"]["/api/me/"]["get"].update(operationId="renamed"),
        lambda schema: schema["paths"]["/api/search/"]["get"]["parameters"].pop(0),
        lambda schema: schema["components"]["schemas"]["OwnEdit"]["properties"].pop("reason"),
        lambda schema: schema["components"]["schemas"]["NewSpellingRequest"]["required"].append(
            "x"
        ),
    ],
)
def test_breaking_change_is_detected(mutate):
    changed = load_json("openapi.json")
    mutate(changed)
    assert len(list(find_breaking_changes(load_json("openapi.json"), changed))) == 1
