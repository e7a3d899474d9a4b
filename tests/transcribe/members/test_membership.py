"""Sign-up, invitations, roles and guests."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from benchmarks.harness.server import find_free_port
from tests.factories import PASSWORD, create_test_collection, create_user
from tests.transcribe.clients import EditorClient
from transcribe.accounts.models import Invitation, Role, User
from transcribe.core.mailer_config import build_mailer_config
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.selectors.roles import get_effective_role


def sign_up(client, name, **extra_fields):
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD, **extra_fields}
    return client.post("/accounts/signup/", form)


def create_invitation_link(admin_client, role=Role.VOLUNTEER, **extra_fields):
    page = admin_client.post(
        "/c/tapes/people/invitations/", {"role": role, **extra_fields}, follow=True
    )
    return re.search(r"/join/[\w-]+/", page.text)[0]


def post_role(admin_client, user, role):
    return admin_client.post(f"/c/tapes/people/{user.pk}/role/", {"role": role}, follow=True).text


@pytest.fixture
def public_visibility(collection):
    collection.visibility = Visibility.ANYONE
    collection.save()


def test_invitation_role_defaults_to_volunteer(owner_client):
    assert (
        '<option value="2" selected>Volunteer'
        in owner_client.get("/c/tapes/people/invitations/").text
    )


def test_invitation_is_single_use(collection, owner_client, outsider_client):
    link, second_client = (
        create_invitation_link(owner_client, Role.REVIEWER),
        EditorClient(create_user("second")),
    )
    outsider_client.get(link)
    assert get_effective_role(collection, outsider_client.user) == 0
    outsider_client.post(link)
    assert get_effective_role(collection, outsider_client.user) == Role.REVIEWER
    assert "no longer works" in second_client.post(link).text
    assert get_effective_role(collection, second_client.user) == 0


@pytest.mark.parametrize("invalidation", ["expired", "withdrawn", "sender demoted"])
def test_invalidated_invitation_grants_no_role(
    collection, owner_client, outsider_client, invalidation
):
    link = create_invitation_link(owner_client)
    if invalidation == "expired":
        Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    elif invalidation == "withdrawn":
        owner_client.post(f"/c/tapes/people/invitations/{Invitation.objects.get().pk}/withdraw/")
    else:
        owner_client.user.memberships.update(role=Role.REVIEWER)
    assert outsider_client.post(link).status_code == 404
    assert get_effective_role(collection, outsider_client.user) == 0


def test_invitation_neither_lowers_a_role_nor_removes_a_block(
    collection, owner_client, volunteer_client
):
    link = create_invitation_link(owner_client, Role.REVIEWER)
    owner_client.post(link)
    assert get_effective_role(collection, owner_client.user) == Role.ADMIN
    owner_client.post(f"/c/tapes/people/{volunteer_client.user.pk}/block/")
    assert volunteer_client.post(link).status_code == 302
    assert get_effective_role(collection, volunteer_client.user) == Role.LISTENER


def test_invitation_email_contains_the_public_url(owner_client, settings, mailoutbox):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://archive.example.org"
    link = create_invitation_link(owner_client, email="anna@example.org")
    assert mailoutbox[0].to == ["anna@example.org"]
    assert f"https://archive.example.org{link}" in mailoutbox[0].body


def test_invitation_link_is_shown_when_email_fails(owner_client, settings):
    settings.SENDS_MAIL = True
    settings.MAILERS = {"default": build_mailer_config(f"smtp://127.0.0.1:{find_free_port()}")}
    page = owner_client.post("/c/tapes/people/invitations/", {"role": 2, "email": "a@example.org"})
    html = owner_client.get(page["Location"]).text
    assert "could not be sent" in html and "/join/" in html


def test_last_collection_admin_cannot_be_removed(collection, owner_client, volunteer_client):
    assert "last admin" in post_role(owner_client, owner_client.user, 0)
    site_admin_client = EditorClient(create_user("root", is_superuser=True))
    assert (
        "last admin"
        in site_admin_client.post(
            f"/c/tapes/people/{owner_client.user.pk}/block/", follow=True
        ).text
    )
    assert get_effective_role(collection, owner_client.user) == Role.ADMIN
    post_role(owner_client, volunteer_client.user, Role.ADMIN)
    post_role(owner_client, owner_client.user, 0)
    assert [membership.user for membership in collection.memberships.all()] == [
        volunteer_client.user
    ]


def test_last_site_admin_cannot_be_demoted(outsider_client):
    site_admin_client = EditorClient(create_user("root", is_superuser=True))
    assert (
        "last admin"
        in site_admin_client.post(f"/people/{site_admin_client.user.pk}/demote/", follow=True).text
    )
    site_admin_client.post(f"/people/{outsider_client.user.pk}/promote/")
    site_admin_client.post(f"/people/{site_admin_client.user.pk}/demote/")
    assert list(User.objects.filter(is_superuser=True)) == [outsider_client.user]


def test_admin_cannot_assign_a_role_to_an_unrelated_user(collection, owner_client, outsider_client):
    for action in ("role", "block"):
        url = f"/c/tapes/people/{outsider_client.user.pk}/{action}/"
        assert owner_client.post(url, {"role": Role.LISTENER}).status_code == 404


def test_reviewer_can_block_only_lower_roles(
    collection, owner_client, reviewer_client, volunteer_client
):
    peer = create_user("peer", collection, Role.REVIEWER)
    for user in (owner_client.user, peer, reviewer_client.user, volunteer_client.user):
        reviewer_client.post(f"/c/tapes/people/{user.pk}/block/")
    assert [membership.user for membership in collection.memberships.filter(blocked=True)] == [
        volunteer_client.user
    ]
    owner_client.post(f"/c/tapes/people/{peer.pk}/block/")
    reviewer_client.post(f"/c/tapes/people/{peer.pk}/unblock/")
    assert get_effective_role(collection, peer) == Role.LISTENER


def test_blocking_a_non_member_grants_no_access_once_the_collection_is_private(
    public_visibility, collection, recording, reviewer_client, outsider_client
):
    outsider_client.post_edit(
        recording, outsider_client.build_edit(recording, "a {doll} that", "dog")
    )
    reviewer_client.post(f"/c/tapes/people/{outsider_client.user.pk}/block/")
    assert get_effective_role(collection, outsider_client.user) == Role.LISTENER
    collection.visibility = Visibility.PRIVATE
    assert get_effective_role(collection, outsider_client.user) == 0


@pytest.mark.parametrize("name", ["guest:1", "Guest 1", "OWNER"])
def test_signup_rejects_guest_and_existing_usernames(owner_client, guest_client, name):
    assert "errorlist" in sign_up(guest_client, name).text
    assert User.objects.count() == 1


def test_guest_edits_are_transferred_on_signup(public_visibility, recording, guest_client):
    guest_client.edit_text(recording, "a {doll} that", "dog")
    sign_up(guest_client, "anna")
    user = User.objects.get()
    assert (user.username, user.edits.get().text, user.changes.count()) == ("anna", "dog", 1)
    assert user.edits.get().in_review


def test_reviewer_cannot_approve_own_guest_edit_after_login(
    public_visibility, recording, reviewer_client, guest_client
):
    edit = guest_client.edit_text(recording, "a {doll} that", "dog")
    guest_client.post("/accounts/login/", {"login": "reviewer", "password": PASSWORD})
    response = guest_client.post(f"/c/tapes/review/{edit['id']}/approve/", follow=True)
    assert "Someone else has to confirm" in response.text
    assert reviewer_client.user.edits.get().in_review


def test_guest_block_applies_to_the_ip_address_and_the_new_account(
    public_visibility, collection, recording, reviewer_client, guest_client
):
    def get_edit_status(client, ip_address="127.0.0.1"):
        client.defaults["REMOTE_ADDR"] = ip_address
        # A blocked client cannot read a recording that is public only for correction.
        request = reviewer_client.build_edit(recording, "a {doll} that", "dog")
        return client.post_edit(recording, request).status_code

    assert get_edit_status(guest_client) == 201
    reviewer_client.post(f"/c/tapes/people/{User.objects.get(is_guest=True).pk}/block/")
    clients = guest_client, EditorClient(None), reviewer_client
    assert [get_edit_status(client) for client in clients] == [401, 401, 201]
    assert get_edit_status(EditorClient(None), "192.0.2.7") == 201
    sign_up(guest_client, "vandal")
    assert [get_edit_status(guest_client), get_edit_status(EditorClient(None))] == [403, 401]


def test_profile_shows_only_collections_visible_to_the_viewer(
    recording, volunteer_client, outsider_client
):
    volunteer_client.edit_text(recording, "a {doll} that", "dog")
    url = f"/people/{volunteer_client.user.pk}/"
    assert "<ins>dog</ins>" in volunteer_client.get(url).text
    assert outsider_client.get(url).status_code == 404
    shared_collection = create_test_collection("Shared")
    for client in (volunteer_client, outsider_client):
        shared_collection.memberships.create(user=client.user, role=Role.LISTENER)
    page = outsider_client.get(url).text
    assert "No contributions yet" in page and "Tapes" not in page
