import uuid

import pytest

from tests.factories import create_stored_recording, create_user
from transcribe.accounts.models import Role
from transcribe.chapters import services
from transcribe.chapters.export import iter_chapter_rows
from transcribe.chapters.selectors import get_pending_chapters, list_chapters, search_chapters
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.members.services.guests import transfer_guest_data
from transcribe.moderation.services.history import undo_user_changes
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction


@pytest.fixture
def empty_recording(collection):
    return create_stored_recording(collection, [], filename="talk.wav")


def post_chapter(client, recording, start, title, **fields):
    body = {"start": start, "title": title, **fields}
    return client.post(f"/api/recordings/{recording.pk}/chapters/", body, "application/json")


def add_chapter(client, recording, start, title, **fields):
    response = post_chapter(client, recording, start, title, **fields)
    assert response.status_code == 200, response.content
    return response.json()["chapter"]


def save_chapter(client, chapter, **fields):
    body = {**chapter, "base_version": chapter["version"], **fields}
    return client.post(f"/api/chapters/{chapter['id']}/", body, "application/json")


def get_results(client, recording, path="chapters"):
    return client.get(f"/api/recordings/{recording.pk}/{path}/").json()["results"]


def list_titles(recording):
    return [chapter.title for chapter in list_chapters(recording)]


def search_titles(query):
    return [chapter.title for chapter in search_chapters(Recording.objects.all(), query)]


def test_chapters_are_searched_and_exported(empty_recording, volunteer_client):
    add_chapter(volunteer_client, empty_recording, 65.5, "Bouře --> <moře>")
    add_chapter(
        volunteer_client, empty_recording, 0, " The\nharbour ", synopsis="Nets\r\nand boats"
    )

    assert search_titles("boure") == ["Bouře --> <moře>"]
    assert search_titles('HARBOUR "nets and"') == ["The harbour"]
    assert search_titles("harbour boure") == search_titles(" ") == []
    assert volunteer_client.get(f"/r/{empty_recording.pk}/chapters.vtt").text == (
        "WEBVTT\n\n"
        "00:00:00.000 --> 00:01:05.500\nThe harbour\n\n"
        "00:01:05.500 --> 00:10:00.000\nBouře --&gt; &lt;moře&gt;\n"
    )
    assert list(iter_chapter_rows([empty_recording]))[1:] == [
        ("talk.wav", "talk", 0, 65.5, "The harbour", "Nets\nand boats"),
        ("talk.wav", "talk", 65.5, 600, "Bouře --> <moře>", ""),
    ]


def test_stale_save_conflicts_and_repeated_requests_change_nothing(
    empty_recording, volunteer_client, teammate_client
):
    key = str(uuid.uuid4())
    chapter = add_chapter(volunteer_client, empty_recording, 0, "Storm", key=key)
    assert add_chapter(volunteer_client, empty_recording, 0, "Storm", key=key) == chapter

    for _attempt in range(2):
        result = save_chapter(teammate_client, chapter, title="Gale").json()
        assert (result["conflict"], result["chapter"]["version"]) == (False, 2)
    for response in (
        save_chapter(volunteer_client, chapter, title="Tempest"),
        save_chapter(volunteer_client, chapter, deleted=True),
        post_chapter(volunteer_client, empty_recording, 0, "Storm", key=key),
    ):
        assert response.json()["conflict"]
        assert response.json()["chapter"]["title"] == "Gale"
    assert list_titles(empty_recording) == ["Gale"]


def test_deleted_chapter_is_restored_from_its_history(empty_recording, volunteer_client):
    chapter = add_chapter(volunteer_client, empty_recording, 0, "Storm", synopsis="In 1953.")
    save_chapter(volunteer_client, chapter, title="Spam", deleted=True)
    assert list_titles(empty_recording) == search_titles("spam") == []

    deletion, original = get_results(volunteer_client, empty_recording, "chapter-history")
    assert (deletion["deleted"], deletion["author"]) == (True, "volunteer")
    restored = original | {"id": original["chapter"], "version": original["current_version"]}
    save_chapter(volunteer_client, restored)
    assert [(item.title, item.synopsis) for item in list_chapters(empty_recording)] == [
        ("Storm", "In 1953.")
    ]


def test_undoing_all_work_restores_the_chapters_of_other_users(
    empty_recording, volunteer_client, teammate_client, reviewer_client
):
    chapter = add_chapter(volunteer_client, empty_recording, 0, "Storm")
    changed = save_chapter(teammate_client, chapter, title="Spam").json()["chapter"]
    save_chapter(teammate_client, changed, deleted=True)
    add_chapter(teammate_client, empty_recording, 9, "More spam")

    undo_user_changes(teammate_client.user, empty_recording.collection, reviewer_client.user, False)

    assert list_titles(empty_recording) == ["Storm"]


@pytest.mark.parametrize("client_name", ["guest_client", "outsider_client"])
def test_chapter_of_a_non_member_waits_for_a_reviewer(
    client_name, request, collection, empty_recording, volunteer_client, reviewer_client
):
    collection.visibility = Visibility.ANYONE
    collection.save()
    client = request.getfixturevalue(client_name)
    chapter = add_chapter(client, empty_recording, 5, "Storm")
    changed = save_chapter(client, chapter, title="Gale").json()["chapter"]

    assert list_titles(empty_recording) == search_titles("gale") == []
    assert get_results(volunteer_client, empty_recording) == []
    assert get_results(client, empty_recording) == [changed]
    assert get_pending_chapters(collection).count() == 1

    url = f"/api/chapters/{chapter['id']}/approve/"
    assert reviewer_client.post(url, {"base_version": 1}, "application/json").json()["conflict"]
    assert list_titles(empty_recording) == []
    reviewer_client.post(url, {"base_version": 2}, "application/json")
    for fields in ({"title": "Spam"}, {"deleted": True}):
        assert "Only the collection's team" in save_chapter(client, changed, **fields).text
    assert list_titles(empty_recording) == ["Gale"]


def test_guest_chapter_passes_to_the_account_and_stays_pending(empty_recording, collection):
    guest, user = (
        create_user("guest", is_guest=True),
        create_user("anna", collection, Role.LISTENER),
    )
    chapter = services.create_chapter(empty_recording, guest, services.Content(0, "Storm")).chapter

    transfer_guest_data(guest, user)

    chapter.refresh_from_db()
    assert (chapter.creator, chapter.revisions.get().author) == (user, user)
    assert chapter.is_pending


def test_invalid_chapters_are_refused(empty_recording, volunteer_client, monkeypatch):
    monkeypatch.setattr(services, "MAX_CHAPTER_COUNT", 1)
    add_chapter(volunteer_client, empty_recording, 0, "Storm")
    for start, title, expected_error in (
        (600, "Late", "within the recording"),
        ("NaN", "Never", "start: "),
        (1, " ", "title: "),
        (1, "x" * 201, "200"),
        (1, "Second", "may have 1 chapters"),
    ):
        response = post_chapter(volunteer_client, empty_recording, start, title)
        assert response.status_code == 400
        assert expected_error in response.json()["detail"]


def test_restriction_hides_its_chapter_until_it_is_lifted(recording, owner_client):
    chapters = [
        add_chapter(owner_client, recording, start, title)
        for start, title in ((0, "Opening"), (20, "Secret"), (50, "Ending"), (22, "Moved secret"))
    ]
    save_chapter(owner_client, chapters[3], start=55, title="Moved")
    restriction = create_restriction(recording, (30, 32), "", None)

    # Neither a new boundary nor a second restriction reveals it, or hides the new chapter.
    add_chapter(owner_client, recording, 21, "Written afterward")
    create_restriction(recording, (51, 52), "", None)

    assert [(item.title, item.end) for item in list_chapters(recording)] == [
        ("Opening", 20),
        ("Written afterward", 50),
    ]
    assert search_titles("secret") == []
    for url in (
        f"/api/recordings/{recording.pk}/chapters/",
        f"/api/recordings/{recording.pk}/chapter-history/",
        f"/r/{recording.pk}/chapters.vtt",
    ):
        assert "ecret" not in owner_client.get(url).text
    personal_data = owner_client.get("/api/me/export/").getvalue()
    assert b"Opening" in personal_data
    assert b"ecret" not in personal_data
    assert save_chapter(owner_client, chapters[1], base_version=9).status_code == 404
    assert "restricted passage" in post_chapter(owner_client, recording, 31, "Inside").text

    lift_restriction(restriction, None)
    assert list_titles(recording) == ["Opening", "Secret", "Written afterward", "Moved"]
