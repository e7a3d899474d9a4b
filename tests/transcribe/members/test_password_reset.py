"""Password reset links, email changes and `doslova password`."""

import re

import pytest
from click.testing import CliRunner

from tests.factories import PASSWORD, create_stored_recording, create_test_collection, create_user
from tests.transcribe.clients import EditorClient
from transcribe.accounts.models import Role, User
from transcribe.cli.commands.password import set_password

NEW_PASSWORD = "a reel of brown tape"
LINK_PATTERN = re.compile(r"/accounts/password/new/[^/]+/")


def submit_new_password(link):
    return EditorClient(None).post(
        link, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    )


def has_new_password(user):
    return User.objects.get(pk=user.pk).check_password(NEW_PASSWORD)


def create_reset_link(admin_client, user):
    return LINK_PATTERN.search(admin_client.post(f"/people/{user.pk}/password/").text)[0]


def test_reset_link_is_single_use_and_ends_other_sessions(owner_client, volunteer_client):
    link = create_reset_link(owner_client, volunteer_client.user)
    assert submit_new_password(link).status_code == 302
    assert has_new_password(volunteer_client.user)
    assert submit_new_password(link).status_code == 404
    assert volunteer_client.get("/c/tapes/")["Location"].startswith("/accounts/login/")


def test_expired_or_altered_link_is_rejected(owner_client, volunteer_client, settings):
    link = create_reset_link(owner_client, volunteer_client.user)
    assert submit_new_password(link.replace("/new/W", "/new/X")).status_code == 404
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert submit_new_password(link).status_code == 404


@pytest.mark.parametrize("other_access", ["site admin", "member", "editor", "listener"])
def test_admin_cannot_reset_an_account_with_access_elsewhere(
    owner_client, volunteer_client, other_access
):
    user, other_collection = volunteer_client.user, create_test_collection()
    earlier_link = create_reset_link(owner_client, user)
    other_recording = create_stored_recording(other_collection, [], aligner=False)
    if other_access == "site admin":
        User.objects.filter(pk=user.pk).update(is_superuser=True)
    elif other_access == "member":
        other_collection.memberships.create(user=user, role=Role.LISTENER)
    elif other_access == "editor":
        other_recording.changes.update(author=user)
    else:
        user.bookmarks.create(recording=other_recording, position=1)
    assert owner_client.post(f"/people/{user.pk}/password/").status_code == 403
    assert submit_new_password(earlier_link).status_code == 404
    submit_new_password(
        create_reset_link(EditorClient(create_user("root", is_superuser=True)), user)
    )
    assert has_new_password(user)


def test_reset_email_is_sent_and_response_discloses_no_account(guest_client, settings, mailoutbox):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://archive.example.org"
    form = {"username": "anna", "email": "Anna@example.org"}
    EditorClient(None).post(
        "/accounts/signup/", {**form, "password1": PASSWORD, "password2": PASSWORD}
    )
    for email in ("nobody@example.org", "anna@EXAMPLE.org"):
        response = guest_client.post("/accounts/password/reset/", {"email": email}, follow=True)
        assert "If an account has that address" in response.text
    (message,) = mailoutbox
    assert "https://archive.example.org/accounts/password/new/" in message.body
    submit_new_password(LINK_PATTERN.search(message.body)[0])
    assert has_new_password(User.objects.get())


def test_reset_page_refers_to_the_admin_when_email_is_off(guest_client):
    assert "Ask your collection" in guest_client.get("/accounts/password/reset/").text


def test_changing_email_requires_the_password(volunteer_client):
    for password, expected_email in (("a guess", ""), (PASSWORD, "new@example.org")):
        volunteer_client.post(
            "/accounts/email/", {"email": "new@example.org", "password": password}
        )
        assert User.objects.get().email == expected_email


def test_password_command_resets_a_password_and_promotes():
    user = create_user("Marta")
    result = CliRunner().invoke(set_password, ["marta"], input="123\n123\n")
    assert result.exit_code == 1 and "too short" in result.output
    assert CliRunner().invoke(set_password, ["nobody"]).exit_code == 2
    CliRunner().invoke(
        set_password, ["marta", "--admin"], input=f"{NEW_PASSWORD}\n{NEW_PASSWORD}\n"
    )
    assert has_new_password(user) and User.objects.get().is_superuser
