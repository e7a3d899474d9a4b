"""Claims and assignments."""

import json

import pytest

from tests.factories import create_stored_recording, create_user
from tests.transcribe.clients import EditorClient
from tests.transcribe.corrections.scripted_edits import build_segment
from transcribe.accounts.models import NO_ROLE, Role
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.members.services.account_deletion import delete_account
from transcribe.members.services.roles import set_blocked, set_role
from transcribe.team.models import Claim
from transcribe.team.services import claims as claim_services


def post_claim(client, recording, action="", **fields):
    url = f"/api/recordings/{recording.pk}/claims/{action}"
    return client.post(url, fields, "application/json")


def list_claimant_names(client):
    claims = client.get("/api/collections/tapes/claims/").json()["results"]
    return [claim["user"] and claim["user"]["name"] for claim in claims]


def test_claim_is_shown_to_others_and_blocks_nothing(recording, volunteer_client, teammate_client):
    assert [post_claim(volunteer_client, recording).status_code for _ in range(2)] == [200, 200]
    for url in ("/c/tapes/", f"/r/{recording.pk}/"):
        assert "<bdi>volunteer</bdi> is working on this" in teammate_client.get(url).text
        assert "You are working on this" in volunteer_client.get(url).text
    assert "Your recordings" in volunteer_client.get("/").text
    assert "Your recordings" not in teammate_client.get("/").text

    edit = teammate_client.build_edit(recording, "farm", "hill")
    assert teammate_client.post_edit(recording, edit).status_code == 201
    post_claim(teammate_client, recording)
    assert list_claimant_names(teammate_client) == ["volunteer", "teammate"]
    post_claim(volunteer_client, recording, "release/")
    assert list_claimant_names(teammate_client) == ["teammate"]


def test_only_a_reviewer_acts_for_another_user(
    recording, reviewer_client, volunteer_client, teammate_client
):
    user_id = volunteer_client.user.pk
    assert post_claim(teammate_client, recording, user=user_id).status_code == 403
    post_claim(reviewer_client, recording, user=user_id)
    assert post_claim(teammate_client, recording, "release/", user=user_id).status_code == 403
    assert teammate_client.post(f"/r/{recording.pk}/release/", {"user": user_id}).status_code == 403
    (claim,) = volunteer_client.get("/api/me/claims/").json()["results"]
    assert (claim["recording"], claim["assigned_by"]["name"]) == (recording.pk, "reviewer")
    post_claim(reviewer_client, recording, "release/", user=user_id)
    assert not Claim.objects.exists()


def test_assignee_must_be_an_unblocked_volunteer(
    collection, recording, reviewer_client, volunteer_client, outsider_client
):
    set_blocked(collection, volunteer_client.user, True, reviewer_client.user)
    listener = create_user("listener", collection, Role.LISTENER)
    for user_id in (listener.pk, volunteer_client.user.pk, outsider_client.user.pk, 10**6):
        response = post_claim(reviewer_client, recording, user=user_id)
        assert "only to a member" in response.json()["detail"]


@pytest.mark.parametrize("event", ["removed", "demoted", "blocked", "deleted", "signed off"])
def test_claim_ends(collection, recording, reviewer_client, volunteer_client, event):
    user = volunteer_client.user
    post_claim(volunteer_client, recording)
    set_role(collection, user, Role.VOLUNTEER)
    assert Claim.objects.exists()
    if event == "blocked":
        set_blocked(collection, user, True, reviewer_client.user)
    elif event == "deleted":
        delete_account(user)
    elif event == "signed off":
        for status in (Recording.Status.COMPLETE, Recording.Status.SIGNED_OFF):
            reviewer_client.post(f"/r/{recording.pk}/status/", {"status": status})
    else:
        set_role(collection, user, NO_ROLE if event == "removed" else Role.LISTENER)
    assert not Claim.objects.exists()


def test_non_members_see_no_names_but_their_own(
    recording, reviewer_client, outsider_client, guest_client
):
    Collection.objects.update(visibility=Visibility.ANYONE)
    claimant = create_user("ludmila", recording.collection, Role.VOLUNTEER)
    post_claim(reviewer_client, recording, user=claimant.pk)
    post_claim(outsider_client, recording)
    assert list_claimant_names(outsider_client) == [None, "outsider"]
    assert list_claimant_names(guest_client) == [None, None]
    for client in (outsider_client, guest_client):
        assert "Someone is working on this" in client.get("/c/tapes/").text
        for url in ("/c/tapes/", f"/r/{recording.pk}/", f"/api/recordings/{recording.pk}/claims/"):
            text = client.get(url).text
            assert (
                "ludmila" not in text and "<bdi>reviewer" not in text and '"reviewer"' not in text
            )

    Collection.objects.update(visibility=Visibility.LISTEN)
    Recording.objects.update(status=Recording.Status.PUBLISHED)
    assert list_claimant_names(guest_client) == []
    assert list_claimant_names(reviewer_client) == ["ludmila"]


def test_withdrawn_recording_is_not_listed_for_its_claimant(recording, volunteer_client):
    post_claim(volunteer_client, recording)
    Recording.objects.update(withdrawn=True)
    assert "Your recordings" not in volunteer_client.get("/").text
    assert list_claimant_names(volunteer_client) == []


def test_own_claims_are_limited_but_assignments_are_not(
    collection, recording, reviewer_client, volunteer_client, monkeypatch
):
    monkeypatch.setattr(claim_services, "MAX_OWN_CLAIM_COUNT", 1)
    other = create_stored_recording(collection, [build_segment("yes", 1)], aligner=False)
    post_claim(volunteer_client, recording)
    assert "Release one first" in post_claim(volunteer_client, other).json()["detail"]
    assert post_claim(reviewer_client, other, user=volunteer_client.user.pk).status_code == 200


@pytest.mark.parametrize("next_url", ["https://example.org/", "//example.org/", "library"])
def test_claim_form_redirects_only_to_a_local_path(collection, recording, next_url):
    client = EditorClient(create_user("ludmila", collection, Role.VOLUNTEER))
    response = client.post(f"/r/{recording.pk}/claim/", {"next": next_url})
    assert response["Location"] == f"/r/{recording.pk}/"


def test_claims_are_in_the_personal_data_export(recording, reviewer_client, volunteer_client):
    post_claim(reviewer_client, recording, user=volunteer_client.user.pk)
    for client, section in ((volunteer_client, "claims"), (reviewer_client, "assignments_made")):
        data = json.loads(b"".join(client.get("/api/me/export/")))
        assert [row["recording"] for row in data[section]] == [recording.pk]
