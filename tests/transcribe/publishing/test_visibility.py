"""Who sees which recording, what the public may download, and CORS."""

from datetime import timedelta
from itertools import product

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.factories import create_stored_recording, create_test_collection, create_user
from tests.transcribe.clients import EditorClient
from transcribe.accounts.models import NO_ROLE, Role
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.roles import get_collection_access
from transcribe.corpus.selectors.visibility import get_visible_recordings, is_recording_visible

ORIGIN = "https://archive.example"
ALLOW_ORIGIN = "Access-Control-Allow-Origin"


@pytest.fixture
def published_recording(collection, recording):
    Collection.objects.update(visibility=Visibility.LISTEN)
    Recording.objects.update(status=Recording.Status.PUBLISHED)
    return recording


def patch_public_access(client, **values):
    return client.patch("/api/collections/tapes/public-access/", values, "application/json")


def test_query_and_predicate_agree_for_every_state(collection):
    today = timezone.localdate()
    states = product(
        Recording.Status, (None, today, today + timedelta(1)), (False, True), (False, True)
    )
    recordings = Recording.objects.bulk_create(
        Recording(
            collection=collection,
            checksum=index,
            **dict(zip(("status", "embargo_until", "locked", "withdrawn"), state, strict=True)),
        )
        for index, state in enumerate(states)
    )
    users = {
        "anonymous": None,
        "guest": create_user("guest:1", is_guest=True),
        "outsider": create_user("outsider"),
        "blocked outsider": create_user("blocked", collection, NO_ROLE),
        "blocked admin": create_user("former", collection, Role.ADMIN),
        "listener": create_user("listener", collection, Role.LISTENER),
        "admin": create_user("admin", collection, Role.ADMIN),
        "site admin": create_user("root", is_superuser=True),
    }
    collection.memberships.filter(user__username__in=["blocked", "former"]).update(blocked=True)
    counts = {name: [] for name in users}
    for visibility, (name, user) in product(Visibility, users.items()):
        collection.visibility = visibility
        collection.save()
        access = get_collection_access(collection, user)
        visible = set(get_visible_recordings(collection, user, include_withdrawn=True))
        assert visible == {item for item in recordings if is_recording_visible(item, access)}
        counts[name].append(len(visible))
    # By visibility. Of the 48 recordings, 24 are not withdrawn, 4 are public and 2 are open.
    assert counts == {
        "anonymous": [0, 4, 4, 6],
        "guest": [0, 4, 4, 6],
        "outsider": [0, 4, 6, 6],
        "blocked outsider": [0, 4, 4, 4],
        "blocked admin": [24] * 4,
        "listener": [24] * 4,
        "admin": [48] * 4,
        "site admin": [48] * 4,
    }


def test_poll_queries_the_membership_once(recording, volunteer_client):
    with CaptureQueriesContext(connection) as queries:
        volunteer_client.get_transcript(recording, since=recording.revision)
    assert sum("* FROM corpus_membership" in query["sql"] for query in queries) == 1


def test_public_lands_on_the_reading_page_unless_it_can_edit(published_recording, guest_client):
    url = published_recording.get_absolute_url()
    assert guest_client.get(f"{url}?t=5").url == f"{url}read/?t=5"
    assert guest_client.get(f"{url}?view=editor").status_code == 200
    listener = create_user("listener", published_recording.collection, Role.LISTENER)
    assert EditorClient(listener).get(url).status_code == 200
    Collection.objects.update(visibility=Visibility.ANYONE)
    assert guest_client.get(url).status_code == 200


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse")
def test_each_kind_of_download_needs_its_own_setting(
    published_recording, owner_client, outsider_client
):
    urls = [
        f"/r/{published_recording.pk}/export/?as=txt",
        f"/r/{published_recording.pk}/download",
        "/c/tapes/export/?as=txt",
        "/api/search/clips.zip?q=room",
        "/api/collections/tapes/export/?as=txt&audio=true",
    ]
    for originals, bulk, expected_statuses in (
        (False, False, [200, 403, 403, 403, 403]),
        (True, False, [200, 200, 403, 403, 403]),
        (False, True, [200, 403, 200, 200, 403]),
        (True, True, [200] * 5),
    ):
        patch_public_access(
            owner_client, allows_public_originals=originals, allows_public_bulk_downloads=bulk
        )
        assert [outsider_client.get(url).status_code for url in urls] == expected_statuses
        page = outsider_client.get(f"/r/{published_recording.pk}/details/").text
        assert (
            "/download" in page,
            "/c/tapes/export/" in outsider_client.get("/c/tapes/").text,
        ) == (
            originals,
            bulk,
        )


def test_origins_are_stored_as_a_browser_sends_them(owner_client):
    texts = ["HTTPS://Archive.Example:443/", ORIGIN, "http://localhost:8080", "https://háčky.cz"]
    response = patch_public_access(owner_client, embed_origins=texts)
    expected = [ORIGIN, "http://localhost:8080", "https://xn--hky-ela4t.cz"]
    assert response.json()["embed_origins"] == Collection.objects.get().embed_origins == expected


def test_invalid_origin_is_named_in_the_error(owner_client):
    for text in (
        *("*", "null", "archive.example", "https://*.example", "https://a.example/path"),
        *("https://a.example;script-src", "https://a b.example", "https://me@a.example"),
        *("ftp://a.example", "https://a.example:99999", "https://", "https://a..example"),
    ):
        response = patch_public_access(owner_client, embed_origins=[text])
        assert response.status_code == 400 and text in response.json()["detail"], text
    assert Collection.objects.get().embed_origins == []


def test_cors_covers_only_reading_what_the_listing_collection_publishes(
    published_recording, owner_client, guest_client
):
    patch_public_access(owner_client, embed_origins=[ORIGIN])
    draft = create_stored_recording(published_recording.collection, [])
    other_collection = create_test_collection("Other", visibility=Visibility.LISTEN)
    other_recording = create_stored_recording(other_collection, [], status="published")
    transcript_url = f"/api/recordings/{published_recording.pk}/transcript/"

    def get_allowed_origin(url, method="GET", origin=ORIGIN):
        response = guest_client.generic(method, url, headers={"Origin": origin})
        assert "Access-Control-Allow-Credentials" not in response
        return response.get(ALLOW_ORIGIN)

    segment = published_recording.segments.earliest("start")
    for url in (
        transcript_url,
        f"/r/{published_recording.pk}/audio",
        f"/api/segments/{segment.pk}/words/{segment.words[0].id}/",
        "/api/collections/tapes/recordings/",
        "/api/search/?q=room",
    ):
        assert get_allowed_origin(url) == ORIGIN, url
        assert get_allowed_origin(url, origin="https://other.example") is None
    for url in (
        f"/api/recordings/{draft.pk}/transcript/",
        f"/api/recordings/{other_recording.pk}/transcript/",
        f"/api/recordings/{10**30}/transcript/",
        "/api/collections/other/",
        "/api/me/",
        "/accounts/login/",
    ):
        assert get_allowed_origin(url) is None, url
    assert get_allowed_origin(f"/api/recordings/{published_recording.pk}/edits/", "POST") is None
    preflight = guest_client.options(
        transcript_url, headers={"Origin": ORIGIN, "Access-Control-Request-Method": "GET"}
    )
    assert preflight["Access-Control-Allow-Methods"] == "GET, HEAD"
    assert preflight["Access-Control-Allow-Headers"] == "range"

    Collection.objects.update(visibility=Visibility.PRIVATE)
    assert get_allowed_origin(transcript_url) is get_allowed_origin("/api/search/?q=a") is None
