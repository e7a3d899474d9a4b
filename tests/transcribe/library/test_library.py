import re
from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.factories import create_stored_recording, create_test_collection, create_user
from tests.transcribe.clients import EditorClient
from tests.transcribe.seeded_site import create_flagged_edit, create_unapplied_edit
from timedtext.records import Origin, Segment, Word
from transcribe.accounts.models import Invitation, Role
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.collections import load_collection_language

SETTINGS_DATA = {"name": "Tapes", "language": "en", "visibility": "private"}


def create_recording(collection, title, manual_word_count=0, **fields):
    """Create four one-word segments, of which the first `manual_word_count` are manual."""
    words = [
        Word(text, index, index + 1) for index, text in enumerate(["one", "two", "three", "four"])
    ]
    words[:manual_word_count] = [
        replace(word, origin=Origin.IMPORTED) for word in words[:manual_word_count]
    ]
    segments = [Segment(word.start, word.end, (word,)) for word in words]
    return create_stored_recording(collection, segments, aligner=False, title=title, **fields)


def list_titles(client, **query):
    return [recording.title for recording in client.get("/c/tapes/", query).context["page"]]


@pytest.fixture
def site_admin_client():
    return EditorClient(create_user("root", is_superuser=True))


def test_empty_library_shows_instructions_for_each_role(guest_client, outsider_client):
    assert "no admin yet" in guest_client.get("/").text
    admin_client = EditorClient(create_user("root", is_superuser=True))
    assert "Create a collection" in admin_client.get("/").text
    assert "no admin yet" not in guest_client.get("/").text
    assert "invitation link" in outsider_client.get("/").text


def test_library_shows_collection_totals(collection, volunteer_client, outsider_client):
    create_recording(collection, "A", manual_word_count=1, duration=3000)
    create_recording(collection, "B", manual_word_count=2, duration=725)
    page = volunteer_client.get("/").text
    assert "English · 2 recordings · 1:02:05" in page and "37% checked" in page
    assert "Tapes" not in outsider_client.get("/").text


def test_recordings_are_filtered_and_ordered(collection, volunteer_client):
    create_recording(
        collection, "Říční lázně (1)", manual_word_count=4, tags=["kazeta", "šum"], duration=30
    )
    create_recording(
        collection, "brod", manual_word_count=1, tags=["šum"], locked=True, duration=20
    )
    create_recording(collection, "Cesta", tags=["šumava"], duration=10)
    assert list_titles(volunteer_client) == ["brod", "Cesta", "Říční lázně (1)"]
    assert list_titles(volunteer_client, title="(1) ŘÍČNÍ") == ["Říční lázně (1)"]
    assert list_titles(volunteer_client, tag="šum") == ["brod", "Říční lázně (1)"]
    titles_by_state = [
        list_titles(volunteer_client, state=state) for state in ("new", "started", "done", "locked")
    ]
    assert titles_by_state == [["Cesta"], ["brod"], ["Říční lázně (1)"], ["brod"]]
    assert list_titles(volunteer_client, order="unchecked") == ["Cesta", "brod", "Říční lázně (1)"]
    assert len(list_titles(volunteer_client, order="x", state="x", tag="x", page="x")) == 3


def test_library_links_only_unfinished_and_accessible_bookmarks(collection, volunteer_client):
    started_recording, finished_recording = (
        create_recording(collection, "Begun"),
        create_recording(collection, "Finished"),
    )
    volunteer_client.get_transcript(started_recording, position=75)
    volunteer_client.get_transcript(finished_recording, position=598)
    volunteer_client.user.bookmarks.create(
        recording=create_recording(create_test_collection(), "Closed"), position=20
    )
    assert re.findall(r'href="(/r/[^"]+)"', volunteer_client.get("/").text) == [
        f"/r/{started_recording.pk}/?t=75.000"
    ]


def test_query_counts_do_not_grow_with_row_counts(collection, owner_client):
    first_recording = create_recording(collection, "First")
    author = create_user("author", collection, Role.VOLUNTEER)
    collection_paths = ["", "review/", "people/", "people/invitations/", "imports/"]
    collection_paths += [f"people/{author.pk}/undo/", "spelling/", "spelling/?old=four&new=fore"]
    urls = ["/", f"/r/{first_recording.pk}/history/", f"/people/{author.pk}/"]
    urls += [f"/c/tapes/{name}" for name in collection_paths]

    def add_rows(word):
        recording = create_recording(collection, word, tags=[word])
        other_user = create_user(word, create_test_collection(visibility="listen"), Role.ADMIN)
        for edited_recording in (first_recording, recording):
            create_flagged_edit(edited_recording, author, word, "ten")
        create_flagged_edit(first_recording, other_user, "ten", "nine")
        create_unapplied_edit(recording, other_user, "four", state="disputed", in_review=True)
        collection.jobs.create(kind="import", recording=recording, position=1, state="paused")
        collection.spelling_changes.create(author=other_user, old=word, new="ten", words=1)
        owner_client.user.bookmarks.create(recording=recording, position=5)
        Invitation.objects.create(
            collection=collection, sender=owner_client.user, role=Role.LISTENER
        )

    def count_queries(url):
        owner_client.get(url)
        with CaptureQueriesContext(connection) as queries:
            assert owner_client.get(url).status_code == 200
        return len(queries)

    add_rows("one")
    initial_counts = {url: count_queries(url) for url in urls}
    add_rows("two")
    add_rows("three")
    assert {url: count_queries(url) for url in urls} == initial_counts


def test_new_collection_is_private_and_its_creator_is_its_admin(site_admin_client):
    assert (
        site_admin_client.get("/collections/new/").context["form"]["visibility"].value()
        == "private"
    )
    data = {
        **SETTINGS_DATA,
        "name": "Přednášky",
        "language": "cs",
        "mixed_0": "de",
        "mixed_1": "de",
    }
    assert "Přednášky" in site_admin_client.post("/collections/new/", data, follow=True).text
    collection = Collection.objects.get()
    assert (collection.slug, collection.language, collection.mixed) == ("přednášky", "cs", ["de"])
    assert collection.memberships.get(user=site_admin_client.user).role == Role.ADMIN
    assert "already exists" in site_admin_client.post("/collections/new/", data).text


def test_language_can_be_defined_by_a_letter_table(site_admin_client):
    data = {**SETTINGS_DATA, "language": "other", "code": "rmc", "like": "sk"}
    response = site_admin_client.post("/collections/new/", {**data, "letters": "a a\nb"})
    assert "Line 2 of the letter" in response.text
    assert "needs this" in site_admin_client.post("/collections/new/", data).text
    letter_table = {"letters": "a a\r\nch x\r\nl l"}
    assert (
        "choose “Another"
        in site_admin_client.post("/collections/new/", {**SETTINGS_DATA, **letter_table}).text
    )
    site_admin_client.post("/collections/new/", {**data, **letter_table})
    language = load_collection_language(Collection.objects.get())
    assert language.pronounce_word("lacha")[0] == ("l", "a", "x", "a")


def test_language_is_fixed_once_there_are_recordings(collection, owner_client):
    owner_client.post("/c/tapes/settings/", {**SETTINGS_DATA, "language": "cs"})
    create_recording(collection, "A")
    changes = {"name": "Reels", "language": "de", "draft_model": "openai/whisper-small"}
    owner_client.post("/c/tapes/settings/", {**SETTINGS_DATA, **changes})
    stored_values = Collection.objects.values_list("name", "slug", "language", "draft_model").get()
    assert stored_values == ("Reels", "tapes", "cs", "openai/whisper-small")


def test_unlisted_draft_model_is_rejected(collection, owner_client):
    response = owner_client.post(
        "/c/tapes/settings/", {**SETTINGS_DATA, "draft_model": "someone/else"}
    )
    assert "valid choice" in response.text


def test_changing_the_guide_creates_a_version(collection, owner_client, volunteer_client):
    for text in ("Digits.\nAlways.", "<b>Words</b>.", "<b>Words</b>."):
        owner_client.post("/c/tapes/guide/edit/", {"text": text, "fillers": "um"})
    assert (collection.guides.count(), collection.guide.fillers) == (2, "um")
    assert "&lt;b&gt;Words" in volunteer_client.get("/c/tapes/guide/").text
    first_version_page = volunteer_client.get("/c/tapes/guide/", {"version": 1}).text
    assert "Digits.<br>Always." in first_version_page and "no longer applies" in first_version_page


def test_recording_metadata_is_saved_and_displayed(collection, owner_client, volunteer_client):
    url = f"/r/{create_recording(collection, 'A').pk}/details/"
    data = {"title": "Side A", "date": "1974-05-02", "rights": "CC0", "tags": " tape,, a  hum,tape"}
    owner_client.post(url, data)
    assert Recording.objects.values_list("title", "tags").get() == ("Side A", ["a hum", "tape"])
    assert all(value in volunteer_client.get(url).text for value in ("CC0", "May 2, 1974", "a hum"))
