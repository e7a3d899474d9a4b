"""Every route, read and written, by every kind of user."""

import json
import re
from copy import deepcopy
from datetime import date

import pytest
from django.db import transaction

from benchmarks.harness.routes import list_routes
from tests.factories import create_test_collection, create_user
from tests.transcribe.clients import EditorClient
from tests.transcribe.route_permissions import (
    ACCOUNT,
    ADMIN,
    ANYONE,
    LISTENER,
    MEMBER,
    NOBODY,
    REVIEWER,
    ROUTE_PERMISSIONS,
    SITE_ADMIN,
    UNBLOCKED,
    VOLUNTEER,
    WRITE_METHODS,
)
from tests.transcribe.seeded_site import SeededSite, create_operation, create_unapplied_edit
from transcribe.accounts.models import Role
from transcribe.accounts.services.tokens import create_token
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.models.recording import Recording

ANY_MEMBER = ACCOUNT | LISTENER | MEMBER
LISTENING_MEMBER = ANY_MEMBER | UNBLOCKED
PUBLIC = LISTENER | UNBLOCKED
UPLOAD_URL_SUFFIXES = (
    *("/recordings/", "/import/", "/systems/", "/models/", "/books/"),
    *("/rttm/", "/overwrite/preview/"),
)
EVERY_ROLE = LISTENING_MEMBER | VOLUNTEER | REVIEWER | ADMIN
# The routes that identify a recording, directly or through one of its rows.
RECORDING_ROUTE = re.compile(r"(api/)?(r|recordings|segments|edits|chapters|comments)/")
NEW_COMMENT = {"text": "Who is this?", "start": 1, "end": 2}
EMBED_ROUTE, CLIPS_ROUTE = "r/<int:pk>/embed/", "api/search/clips.zip"


def test_every_route_has_an_expected_permission():
    assert set(list_routes()) == {row[0] for row in ROUTE_PERMISSIONS}


def get_request_outcome(client, method, url):
    """Return "allowed", "denied" or an unexpected status code. The request is rolled back."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        is_upload = url.endswith(UPLOAD_URL_SUFFIXES)
        if method == "POST" and (is_upload or not url.startswith("/api/")):
            response = client.post(url)
        else:
            # This route validates its body before it checks for a block.
            body = NEW_COMMENT if url.endswith("/comments/") else {}
            response = client.generic(method, url, json.dumps(body), "application/json")
        transaction.set_rollback(True)
    client.cookies = cookies
    status = response.status_code
    if status in (401, 403, 404) or response.get("Location", "").startswith("/accounts/login/?"):
        return "denied"
    return "allowed" if status in (200, 201, 202, 204, 302, 400) else status


def find_mismatches(site, recording, users_by_name, rows=ROUTE_PERMISSIONS):
    """Return a line for each outcome that differs from `rows`."""
    mismatches = []
    for name, (user, granted) in users_by_name.items():
        client = EditorClient(user)
        user_route_values = {
            "edits/": create_unapplied_edit(recording, user).key,
            "operations/": create_operation(recording, user).key,
        }
        if not user.is_guest:
            user_route_values["tokens/"] = create_token(user, "Own")[0].pk
        for route, read_access, write_access, *query in rows:
            for method, required in (
                ("GET", read_access),
                (WRITE_METHODS.get(route, "POST"), write_access),
            ):
                expected = (
                    405 if required is None else "allowed" if required in granted else "denied"
                )
                actual = get_request_outcome(
                    client, method, site.build_url(route, *query, **user_route_values)
                )
                if actual != expected:
                    mismatches.append(f"{name}: {method} {route}: {actual}, not {expected}")
    return mismatches


def override_read_access(access_by_route):
    return [
        (route, access_by_route.get(route, read_access), *remainder)
        for route, read_access, *remainder in ROUTE_PERMISSIONS
    ]


@pytest.fixture
def site(recording):
    return SeededSite(recording)


@pytest.fixture
def guest():
    return create_user("guest:1", is_guest=True, is_active=False)


@pytest.fixture
def outsider():
    """An admin of another collection, to verify that a role there grants nothing here."""
    return create_user("outsider", create_test_collection(), Role.ADMIN)


def test_each_role_can_access_exactly_its_routes(site, recording, collection, guest, outsider):
    blocked_admin = create_user("blocked", collection, Role.ADMIN)
    blocked_admin.memberships.update(blocked=True)
    volunteer = create_user("volunteer", collection, Role.VOLUNTEER)
    users_by_name = {
        "guest": (guest, ANYONE),
        "outsider": (outsider, ACCOUNT),
        "listener": (create_user("listener", collection, Role.LISTENER), LISTENING_MEMBER),
        "blocked": (blocked_admin, ANY_MEMBER),
        "volunteer": (volunteer, LISTENING_MEMBER | VOLUNTEER),
        "reviewer": (create_user("reviewer", collection, Role.REVIEWER), EVERY_ROLE ^ ADMIN),
        "admin": (create_user("admin", collection, Role.ADMIN), EVERY_ROLE),
        "site admin": (site.site_admin, EVERY_ROLE | SITE_ADMIN),
    }
    # An embargo hides nothing from a member.
    collection.recordings.update(embargo_until=date.max)
    assert "\n".join(find_mismatches(site, recording, users_by_name)) == ""


def test_public_can_access_exactly_its_routes(site, recording, collection, guest, outsider):
    rows = override_read_access({EMBED_ROUTE: LISTENER, CLIPS_ROUTE: MEMBER})
    collection.visibility = Visibility.ANYONE
    collection.save()
    users_by_name = {
        "guest where anyone may edit": (guest, PUBLIC | VOLUNTEER),
        "outsider where anyone may edit": (outsider, PUBLIC | ACCOUNT | VOLUNTEER),
    }
    mismatches = find_mismatches(site, recording, users_by_name, rows)

    collection.visibility = Visibility.LISTEN
    collection.save()
    collection.recordings.update(status=Recording.Status.PUBLISHED)
    users_by_name = {"listening guest": (guest, PUBLIC), "listener": (outsider, PUBLIC | ACCOUNT)}
    assert "\n".join(mismatches + find_mismatches(site, recording, users_by_name, rows)) == ""


def test_every_route_of_a_hidden_recording_is_denied(site, recording, collection, guest, outsider):
    rows = [
        (route, None if read is None else NOBODY, None if write is None else NOBODY, *query)
        for route, read, write, *query in ROUTE_PERMISSIONS
        if RECORDING_ROUTE.match(route)
    ]
    collection.allows_public_originals = collection.allows_public_bulk_downloads = True
    mismatches = []
    for name, visibility, fields in (
        ("in progress", Visibility.LISTEN, {}),
        ("locked", Visibility.ANYONE, {"locked": True}),
        ("signed off", Visibility.ANYONE, {"status": "signed_off", "locked": False}),
        ("embargoed", Visibility.ANYONE, {"status": "published", "embargo_until": date.max}),
        ("withdrawn", Visibility.ANYONE, {"embargo_until": None, "withdrawn": True}),
    ):
        collection.visibility = visibility
        collection.save()
        collection.recordings.update(**fields)
        users_by_name = {f"guest, {name}": (guest, ANYONE), f"outsider, {name}": (outsider, ANYONE)}
        mismatches += find_mismatches(site, recording, users_by_name, rows)
    assert "\n".join(mismatches) == ""
