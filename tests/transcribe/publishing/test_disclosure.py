"""The content of every readable route: hidden recordings, history and restricted passages."""

import io
import re
import uuid
from datetime import date
from zipfile import ZipFile, is_zipfile

import pytest

from tests.factories import create_user
from tests.transcribe.clients import EditorClient
from tests.transcribe.corpus.factories import build_segment, create_recording_with_segments
from tests.transcribe.corrections.scripted_edits import apply_edit
from tests.transcribe.route_permissions import ADMIN, REVIEWER, ROUTE_PERMISSIONS, SITE_ADMIN
from tests.transcribe.seeded_site import SeededSite
from tests.transcribe.transcripts import find_word
from transcribe.accounts.models import Role
from transcribe.catalog.services.values import save_field_values
from transcribe.chapters.services import Content, create_chapter
from transcribe.comments.services import create_comment
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.exchange.exports import RECORDING_FORMATS
from transcribe.restrictions.services.restrictions import create_restriction
from transcribe.search.services.indexing import index_recording
from transcribe.suggestions.selectors import iter_vocabulary_sentences
from transcribe.team.services.claims import claim_recording
from transcribe.tiers.services.editing import add_tier, save_annotation

pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse")

HIDDEN_STATES = [
    {"status": Recording.Status.IN_PROGRESS, "locked": True},
    {"status": Recording.Status.IN_PROGRESS, "embargo_until": date.max},
    {"status": Recording.Status.COMPLETE},
    {"status": Recording.Status.SIGNED_OFF},
    {"status": Recording.Status.PUBLISHED, "embargo_until": date.max},
    {"status": Recording.Status.PUBLISHED, "withdrawn": True},
]
# These hold the user's own data, or nothing that depends on the database.
SKIPPED_ROUTES = {
    *("accounts/data/export/", "api/me/export/", "accounts/password/new/<str:key>/"),
    *("api/docs/", "api/schema/", "jsi18n/"),
}
RANDOM_TOKEN = re.compile(
    r'(name="csrfmiddlewaretoken" value|nonce)="[^"]*"|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}'
)


@pytest.fixture
def site(recording, collection):
    """A collection that gives the public all that it can, with one published recording."""
    seeded_site = SeededSite(recording)
    collection.visibility = Visibility.ANYONE
    collection.allows_public_originals = collection.allows_public_bulk_downloads = True
    collection.save()
    collection.recordings.filter(pk=recording.pk).update(status=Recording.Status.PUBLISHED)
    return seeded_site


def list_readable_urls(site, search_word, has_roles=False):
    urls = []
    for route, read_access, _write_access, *query in ROUTE_PERMISSIONS:
        if read_access is None or route in SKIPPED_ROUTES:
            continue
        if has_roles or not read_access & (REVIEWER | ADMIN | SITE_ADMIN):
            query = [f"q={search_word}"] if "search" in route else query
            urls.append(site.build_url(route, *query))
    collection_export = site.build_url("api/collections/<str:slug>/export/")
    return [
        *urls,
        "/search/",
        *(f"{collection_export}?as={key}" for key in ("metadata", "chapters", "html")),
    ]


def read_body(response):
    """Return the body as text. That of a ZIP file is its members' names and contents."""
    if response["Content-Type"].startswith(("audio/", "video/")):
        return ""
    content = b"".join(response)
    if is_zipfile(io.BytesIO(content)):
        archive = ZipFile(io.BytesIO(content))
        content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return RANDOM_TOKEN.sub("", content.decode(errors="ignore"))


def read_responses(client, urls):
    responses = {url: client.get(url) for url in urls}
    return {url: (item.status_code, read_body(item)) for url, item in responses.items()}


def find_urls_with_text(client, urls, pattern):
    responses = read_responses(client, urls)
    return [url for url, (_status, body) in responses.items() if re.search(pattern, body)]


def create_hidden_recording(collection, author, visitor, fields):
    """Create a recording with rows of every kind, all of which match a search for "room"."""
    recording = create_recording_with_segments(
        collection,
        build_segment(1, "the *secret room", "Secret Narrator"),
        title="Secret room",
        tags=["secret"],
        date=date(1950, 1, 1),
    )
    apply_edit(recording, author, "the", "a")
    add_tier(recording, "Notes")
    save_annotation(recording, author, recording.segments.get().pk, "Notes", "Secret room", "")
    save_field_values(recording, dict.fromkeys(collection.catalog_fields.all(), "Secret room"))
    create_chapter(recording, author, Content(0, "Secret room", "Secret room"))
    # The visitor worked on the recording while it was open for correction.
    create_comment(recording, visitor, "Secret room", 1, 2)
    claim_recording(recording, visitor)
    visitor.bookmarks.create(recording=recording, position=5)
    index_recording(recording.pk)
    collection.recordings.filter(pk=recording.pk).update(**fields)


def test_hidden_recordings_change_no_response_to_the_public(site, collection, recording):
    outsider = create_user("outsider")
    clients = [EditorClient(None), EditorClient(outsider)]
    member_client = EditorClient(create_user("listener", collection, Role.LISTENER))
    urls = [*list_readable_urls(site, "room"), f"/people/{outsider.pk}/"]
    expected_responses = [read_responses(client, urls) for client in clients]
    member_hit_count = member_client.get("/api/search/counts/?q=room").json()["total"]

    for fields in HIDDEN_STATES:
        create_hidden_recording(collection, site.author, outsider, fields)

    for client, expected in zip(clients, expected_responses, strict=True):
        actual = read_responses(client, urls)
        assert [url for url in urls if actual[url] != expected[url]] == []
    sentences = iter_vocabulary_sentences(Recording.objects.get(pk=recording.pk), 0)
    assert "secret" not in {word.wordform for words in sentences for word in words}
    # A member sees all but the withdrawn one.
    counts = member_client.get("/api/search/counts/?q=room").json()
    assert counts["total"] == member_hit_count + len(HIDDEN_STATES) - 1
    assert {
        "/search/",
        "/search/?q=room",
        "/api/search/annotations/?q=room",
        "/api/collections/tapes/speakers/",
        "/api/collections/tapes/export/?as=metadata",
        "/c/tapes/",
        f"/api/recordings/{recording.pk}/transcript/",
    } <= set(find_urls_with_text(member_client, urls, "Secret"))


def test_public_sees_no_removed_text_and_no_author(site, collection, recording):
    stale_request = EditorClient(None).build_edit(recording, "Lurwick.", "town.")
    apply_edit(recording, site.author, "Lurwick.", "Shetland.")
    segment = recording.segments.get(pk=stale_request["segment"])
    add_tier(recording, "Notes")
    for text, base_text in (("In Lurwick", ""), ("In town", "In Lurwick")):
        save_annotation(recording, site.author, segment.pk, "Notes", text, base_text)
    claim_recording(recording, site.author)
    index_recording(recording.pk)
    site.route_values |= {"segments/": segment.pk, "word_id": find_word(recording, "shetland").id}
    urls = [
        *list_readable_urls(site, "lurwic*"),
        *(f"/r/{recording.pk}/export/?as={key}" for key in RECORDING_FORMATS),
    ]
    pattern = f"Lurwick|{site.author.username}"

    for client in (EditorClient(None), EditorClient(create_user("outsider"))):
        assert find_urls_with_text(client, urls, pattern) == []
        response = client.post_edit(recording, stale_request | {"key": str(uuid.uuid4())})
        assert response.status_code == 201 and "Lurwick" not in response.text

    member_client = EditorClient(create_user("volunteer", collection, Role.VOLUNTEER))
    assert {
        site.build_url("r/<int:pk>/history/"),
        site.build_url("api/segments/<int:pk>/words/<int:word_id>/"),
        site.build_url("api/segments/<int:pk>/annotation-history/"),
    } <= set(find_urls_with_text(member_client, urls, "Lurwick"))
    assert member_client.post_edit(recording, stale_request).json()["old_text"] == "Lurwick."


def test_nobody_sees_a_restricted_passage(site, recording):
    word = find_word(recording, "lurwick")
    create_chapter(recording, site.author, Content(word.start, "At Lurwick", ""))
    create_comment(recording, site.author, "Is it Lurwick?", word.start, word.end)
    urls = list_readable_urls(site, "lurwic*", has_roles=True)
    guest_client, admin_client = EditorClient(None), EditorClient(site.site_admin)
    assert guest_client.get("/api/search/counts/?q=lurwick").json()["total"] == 1
    assert "Lurwick" in guest_client.get(f"/r/{recording.pk}/read/").text

    create_restriction(Recording.objects.get(pk=recording.pk), (word.start, word.end), "", None)

    for client in (guest_client, admin_client):
        assert find_urls_with_text(client, urls, "Lurwick") == []
        assert client.get("/api/search/counts/?q=lurwick").json()["total"] == 0


@pytest.mark.parametrize(
    "url", ["/api/recordings/%s/details/", "/api/recordings/%s/transcript/", "/r/%s/?view=editor"]
)
def test_cause_of_a_failed_job_is_only_for_members(
    recording, collection, client, volunteer_client, url
):
    collection.visibility = Visibility.LISTEN
    collection.save()
    collection.recordings.update(status=Recording.Status.PUBLISHED)
    job_fields = {"state": "failed", "message": "No such file: /srv/novak.wav"}
    collection.jobs.create(kind="align", recording=recording, position=1, **job_fields)
    public_text = client.get(url % recording.pk).text
    assert "could not be processed" in public_text
    assert "novak" not in public_text
    assert "novak" in volunteer_client.get(url % recording.pk).text
