"""Server-side drafts: ordering, privacy, limits, restrictions and accounts."""

import json
import uuid

import pytest
from django.apps import apps

from tests.factories import PASSWORD, create_stored_recording, create_user
from tests.transcribe.clients import EditorClient
from timedtext.records import Segment, Word
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.drafts.models import Draft
from transcribe.drafts.serializers import MAX_EDITOR_STATE_LENGTH, MAX_TEXT_LENGTH
from transcribe.drafts.services import drafts
from transcribe.operations.backup.tables import dump_table, get_backup_models
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction

DRAFT_KEY = "7d444840-9dc0-41d1-b245-5ffdce74fad2"


@pytest.fixture
def short_recording(collection):
    """A recording without audio, which is much faster to create than the demo talk."""
    segment = Segment(start=0, end=1, words=(Word("doll", 0, 1),))
    return create_stored_recording(collection, [segment], False)


def get_url(recording):
    return f"/api/recordings/{recording.pk}/drafts/"


def post_draft(client, recording, text, version=1, key=DRAFT_KEY, query="", **content_fields):
    content = text and {
        "text": text,
        "editor_state": json.dumps({"text": text}),
        "time_ranges": [[26.5, 26.5]],
        **content_fields,
    }
    body = {"key": str(key), "version": version, "content": content}
    return client.post(get_url(recording) + query, body, "application/json")


def list_texts(client, recording):
    return [draft["content"]["text"] for draft in client.get(get_url(recording)).json()]


def find_tables_containing(text):
    return [
        model.__name__
        for model in get_backup_models(apps)
        if text.encode() in b"".join(dump_table(model))
    ]


def test_highest_version_wins_in_any_order(short_recording, volunteer_client):
    post_draft(volunteer_client, short_recording, "dogs", version=2)
    response = post_draft(volunteer_client, short_recording, "dog", version=1).json()
    assert (response["version"], response["content"]["text"]) == (2, "dogs")
    post_draft(volunteer_client, short_recording, "dove", key=uuid.uuid4())
    assert list_texts(volunteer_client, short_recording) == ["dogs", "dove"]


def test_deletion_blocks_late_uploads_but_not_newer_text(short_recording, volunteer_client):
    post_draft(volunteer_client, short_recording, "quagga", version=2)
    post_draft(volunteer_client, short_recording, None, version=2)
    for version in (1, 2):
        assert (
            post_draft(volunteer_client, short_recording, "quagga", version).json()["content"]
            is None
        )
    assert find_tables_containing("quagga") == []

    post_draft(volunteer_client, short_recording, "dove", version=3)
    post_draft(volunteer_client, short_recording, None, version=2)
    assert list_texts(volunteer_client, short_recording) == ["dove"]


def test_drafts_are_private_to_their_author(short_recording, volunteer_client, owner_client):
    post_draft(volunteer_client, short_recording, "dog")
    assert list_texts(owner_client, short_recording) == []
    assert (
        post_draft(owner_client, short_recording, "cat", version=1).json()["content"]["text"]
        == "cat"
    )
    post_draft(owner_client, short_recording, None, version=9)
    assert list_texts(volunteer_client, short_recording) == ["dog"]


def test_request_for_another_author_is_unauthorized(
    short_recording, volunteer_client, teammate_client
):
    query = f"?author={volunteer_client.user.pk}"
    assert post_draft(teammate_client, short_recording, "dog", query=query).status_code == 401
    assert teammate_client.get(get_url(short_recording) + query).status_code == 401
    assert post_draft(volunteer_client, short_recording, "dog", query=query).status_code == 200


def test_locked_recording_accepts_drafts(short_recording, volunteer_client):
    Recording.objects.update(locked=True)
    assert post_draft(volunteer_client, short_recording, "dog").status_code == 200


@pytest.mark.parametrize(
    "content_fields",
    [
        {"text": "x" * (MAX_TEXT_LENGTH + 1)},
        {"text": "a\0b"},
        {"editor_state": "x" * (MAX_EDITOR_STATE_LENGTH + 1)},
        {"editor_state": "[restricted]"},
        {"time_ranges": []},
        {"time_ranges": [[1]]},
    ],
)
def test_invalid_content_is_rejected(short_recording, volunteer_client, content_fields):
    response = post_draft(volunteer_client, short_recording, **{"text": "dog", **content_fields})
    assert (response.status_code, Draft.objects.count()) == (400, 0)


def test_draft_and_tombstone_counts_are_limited(short_recording, volunteer_client, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_DRAFT_COUNT", 1)
    monkeypatch.setattr(drafts, "MAX_TOMBSTONE_COUNT", 2)
    post_draft(volunteer_client, short_recording, "dog")
    response = post_draft(volunteer_client, short_recording, "cat", key=uuid.uuid4())
    assert "1 unsaved sentences at most" in response.json()["detail"]
    assert post_draft(volunteer_client, short_recording, "dogs", version=2).status_code == 200

    deleted_keys = [uuid.uuid4() for _ in range(3)]
    for key in deleted_keys:
        post_draft(volunteer_client, short_recording, None, key=key)
    stored_keys = set(Draft.objects.values_list("key", flat=True))
    assert stored_keys == {uuid.UUID(DRAFT_KEY), *deleted_keys[1:]}


def test_draft_uploads_do_not_consume_the_edit_rate(short_recording, volunteer_client, settings):
    settings.EDITS_PER_MINUTE = 1
    statuses = [post_draft(volunteer_client, short_recording, "dog").status_code for _ in range(2)]
    assert statuses == [200, 429]
    assert volunteer_client.post_edit(short_recording, {}).status_code == 400


def test_restriction_moves_drafts_into_the_vault_until_lifted(recording, volunteer_client):
    late_key, discarded_key = uuid.uuid4(), uuid.uuid4()
    post_draft(volunteer_client, recording, "quagga")
    post_draft(volunteer_client, recording, "okapi", key=discarded_key)
    post_draft(volunteer_client, recording, "elsewhere", key=uuid.uuid4(), time_ranges=[[60, 61]])
    restriction = create_restriction(recording, (26, 27), "", None)
    [restricted_range] = volunteer_client.get_transcript(recording)["restricted"]
    assert restricted_range["start"] <= 26 and 27 <= restricted_range["end"] < 30

    response = post_draft(volunteer_client, recording, "quagga late", key=late_key).json()
    assert (response["content"], response["restricted"]) == (None, True)
    post_draft(volunteer_client, recording, "quagga later", key=late_key, version=2)
    post_draft(volunteer_client, recording, None, key=discarded_key)
    assert list_texts(volunteer_client, recording) == ["elsewhere"]
    assert b"quagga" not in b"".join(volunteer_client.get("/accounts/data/export/"))
    assert (find_tables_containing("quagga"), find_tables_containing("okapi")) == (["Vault"], [])

    lift_restriction(restriction, None)
    assert list_texts(volunteer_client, recording) == ["quagga", "elsewhere", "quagga later"]


def test_drafts_are_exported_and_erased_with_the_account(
    recording, volunteer_client, teammate_client
):
    post_draft(volunteer_client, recording, "quagga")
    post_draft(volunteer_client, recording, "quagga too", key=uuid.uuid4(), time_ranges=[[60, 61]])
    post_draft(teammate_client, recording, "okapi")
    exported = json.loads(b"".join(volunteer_client.get("/accounts/data/export/")))
    assert [draft["text"] for draft in exported["drafts"]] == ["quagga", "quagga too"]

    restriction = create_restriction(recording, (26, 27), "", None)
    assert volunteer_client.post("/accounts/data/", {"password": PASSWORD}).status_code == 302
    assert find_tables_containing("quagga") == []
    lift_restriction(restriction, None)
    assert list_texts(teammate_client, recording) == ["okapi"]


def test_guest_drafts_move_to_the_account_on_login(short_recording, collection, guest_client):
    collection.visibility = Visibility.ANYONE
    collection.save()
    user = create_user("ludmila")
    post_draft(EditorClient(user), short_recording, "older", version=1)
    post_draft(guest_client, short_recording, "newer", version=2)
    post_draft(guest_client, short_recording, "another", key=uuid.uuid4())
    assert list_texts(EditorClient(None), short_recording) == []

    guest_client.post("/accounts/login/", {"login": "ludmila", "password": PASSWORD})
    assert list_texts(EditorClient(user), short_recording) == ["newer", "another"]
