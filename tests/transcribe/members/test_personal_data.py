"""Personal data export and account deletion."""

import json
import uuid

from django.apps import apps

from tests.factories import PASSWORD, create_user
from tests.transcribe.clients import EditorClient
from tests.transcribe.corrections.scripted_edits import build_segment, create_recording
from tests.transcribe.transcripts import get_recording_text
from transcribe.accounts.models import Role
from transcribe.accounts.services.tokens import authenticate_token, create_token
from transcribe.members.services.account_deletion import delete_account
from transcribe.members.services.guests import transfer_guest_data
from transcribe.operations.backup.tables import dump_table, get_backup_models


def test_export_contains_only_the_users_own_data(recording, volunteer_client, teammate_client):
    volunteer_client.edit_text(recording, "doll", "submarine")
    teammate_client.edit_text(recording, "doll", "dog")
    data = json.loads(b"".join(volunteer_client.get("/accounts/data/export/")))
    assert data["account"]["username"] == "volunteer"
    assert [(edit["old_text"], edit["text"], edit["state"]) for edit in data["edits"]] == [
        ("doll", "submarine", "rejected")
    ]
    assert data["roles"] == [{"role": Role.VOLUNTEER, "blocked": False, "in_collection": "Tapes"}]
    assert data["changes"] == [] and "pbkdf2" not in json.dumps(data)


def test_account_deletion_keeps_edits_and_erases_the_name(recording, collection, reviewer_client):
    user = create_user("ludmila", collection, Role.VOLUNTEER, email="ludmila@example.org")
    client, other_session_client = EditorClient(user), EditorClient(user)
    _token, secret = create_token(user, "Script")
    client.edit_text(recording, "doll", "dog")
    assert "not your password" in client.post("/accounts/data/", {"password": "guess"}).text
    assert client.post("/accounts/data/", {"password": PASSWORD}).status_code == 302

    assert not any(
        b"ludmila" in chunk for model in get_backup_models(apps) for chunk in dump_table(model)
    )
    assert (
        other_session_client.get("/api/me/").status_code == 401
        and authenticate_token(secret) is None
    )
    assert " dog " in get_recording_text(recording)
    assert f"Former volunteer {user.pk}" in reviewer_client.get(f"/r/{recording.pk}/history/").text
    reviewer_client.post(f"/api/collections/tapes/people/{user.pk}/undo/", {}, "application/json")
    assert " doll " in get_recording_text(recording)


def test_last_admin_cannot_delete_their_account(owner_client):
    response = owner_client.post("/api/me/delete/", {"password": PASSWORD}, "application/json")
    assert "last admin" in response.json()["detail"]
    assert owner_client.get("/api/me/").json()["name"] == "owner"


def test_guest_comment_moves_to_the_account_and_is_exported_and_erased(collection):
    recording = create_recording(collection, build_segment("on the farm", 1))
    guest = create_user("guest:1", is_guest=True, is_active=False)
    user = create_user("ludmila", collection, Role.VOLUNTEER)
    recording.comments.create(key=uuid.uuid4(), author=guest, start=1, end=2, text="My aunt")
    transfer_guest_data(guest, user)
    data = json.loads(b"".join(EditorClient(user).get("/api/me/export/")))
    assert [comment["text"] for comment in data["comments"]] == ["My aunt"]
    delete_account(user)
    assert not recording.comments.exists()
