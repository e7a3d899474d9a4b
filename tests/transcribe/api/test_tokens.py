from django.test import Client

from tests.factories import run_pending_work
from tests.transcribe.clients import build_edit_request
from tests.transcribe.transcripts import get_recording_text


def create_token_client(user_client):
    token = user_client.post("/api/tokens/", {"name": "Script"}, "application/json").json()
    headers = {"Authorization": f"Bearer {token['secret']}"}
    return token, Client(enforce_csrf_checks=True, headers=headers)


def test_token_authenticates_an_edit_without_a_cookie(volunteer_client, recording):
    _, token_client = create_token_client(volunteer_client)
    transcript = token_client.get(f"/api/recordings/{recording.pk}/transcript/").json()
    request = build_edit_request(transcript, "a {doll} that", "dog")
    response = token_client.post(
        f"/api/recordings/{recording.pk}/edits/", request, "application/json"
    )
    assert response.status_code == 201
    run_pending_work()
    assert "a dog that" in get_recording_text(recording)
    assert recording.edits.get().author == volunteer_client.user


def test_token_secret_is_returned_once_and_never_stored(volunteer_client):
    token, _ = create_token_client(volunteer_client)
    assert token["secret"] not in volunteer_client.get("/api/tokens/").text
    assert token["secret"] not in str(volunteer_client.user.tokens.values().get())


def test_revocation_and_password_change_invalidate_a_token(volunteer_client):
    (token, revoked_client), (_, other_client) = (
        create_token_client(volunteer_client),
        create_token_client(volunteer_client),
    )
    volunteer_client.delete(f"/api/tokens/{token['id']}/")
    assert (
        revoked_client.get("/api/me/").status_code,
        other_client.get("/api/me/").status_code,
    ) == (401, 200)
    volunteer_client.user.set_password("quite another phrase")
    volunteer_client.user.save()
    assert other_client.get("/api/me/").status_code == 401


def test_pagination_returns_every_row_once(owner_client, collection):
    names = [f"Speaker {number}" for number in range(7)]
    for name in names:
        collection.speakers.create(name=name)
    url = f"/api/collections/{collection.slug}/speakers/"
    pages = [owner_client.get(url, {"page": page, "page_size": 3}).json() for page in (1, 2, 3, 4)]
    assert [row["name"] for page in pages for row in page["results"]] == names
    assert [(page["total"], page["more"]) for page in pages] == [(7, True)] * 2 + [(7, False)] * 2
    assert owner_client.get(url, {"page_size": 10**6}).status_code == 400
