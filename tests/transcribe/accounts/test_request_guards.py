"""Rate limits, the content security policy, error pages and login redirects."""

import re

import pytest
from django.template.loader import render_to_string
from django.test import Client

from tests.factories import PASSWORD, create_stored_recording
from tests.transcribe.clients import EditorClient
from transcribe.accounts.models import User
from transcribe.corpus.models.collection import Visibility


@pytest.fixture
def default_rate_limits(settings):
    """Restore the default rate limits, which the test settings multiply by 100."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.ACCOUNT_RATE_LIMITS = {
        action: re.sub(r"(\d+)00/(\w+/)", r"\1/\2", rates)
        for action, rates in settings.ACCOUNT_RATE_LIMITS.items()
    }


def test_login_is_rate_limited_after_ten_failures(default_rate_limits, guest_client):
    User.objects.create_user("anna", password=PASSWORD)
    for _ in range(10):
        response = guest_client.post("/accounts/login/", {"login": "anna", "password": "a guess"})
        assert "not correct" in response.text
    valid_credentials = {"login": "anna", "password": PASSWORD}
    assert "Too many failed" in guest_client.post("/accounts/login/", valid_credentials).text


def test_signup_is_limited_to_30_per_minute_per_ip_address(default_rate_limits):
    form = {"password1": PASSWORD, "password2": PASSWORD}
    responses = [
        Client().post("/accounts/signup/", {"username": f"p{index}", **form}) for index in range(31)
    ]
    assert [response.status_code for response in responses] == [302] * 30 + [429]
    assert "Wait a few minutes" in responses[-1].text


def test_reset_emails_are_rate_limited_per_recipient(
    default_rate_limits, settings, guest_client, mailoutbox
):
    settings.SENDS_MAIL = True
    User.objects.create_user("anna", "anna@example.org")
    form = {"email": "anna@example.org"}
    statuses = [guest_client.post("/accounts/password/reset/", form).status_code for _ in range(4)]
    assert (statuses, len(mailoutbox)) == ([302, 302, 302, 429], 3)


def test_edits_are_rate_limited_per_account_and_per_guest_network(
    settings, collection, volunteer_client
):
    settings.EDITS_PER_MINUTE = 2
    collection.visibility = Visibility.ANYONE
    collection.save()
    recording = create_stored_recording(collection, [], aligner=False)

    def is_throttled(client, ip_address):
        client.defaults["REMOTE_ADDR"] = ip_address
        return client.post_edit(recording, {}).status_code == 429

    same_network_results = [
        is_throttled(EditorClient(None), f"2001:db8::{index}") for index in (1, 2, 3)
    ]
    assert same_network_results == [False, False, True]
    assert not is_throttled(EditorClient(None), "2001:db8:1::1")
    assert [is_throttled(volunteer_client, f"192.0.2.{index}") for index in (1, 2, 3)] == [
        False,
        False,
        True,
    ]
    assert 0 < int(volunteer_client.post_edit(recording, {})["Retry-After"]) <= 60
    assert volunteer_client.get(f"/api/recordings/{recording.pk}/").status_code == 200


def test_content_security_policy_has_a_per_request_style_nonce(collection, volunteer_client):
    url = create_stored_recording(collection, [], aligner=False).get_absolute_url()
    first_response, second_response = volunteer_client.get(url), volunteer_client.get(url)
    nonce = re.search(r'data-nonce="([^"]+)"', first_response.text)[1]
    policy = first_response["Content-Security-Policy"]
    assert policy.startswith(f"default-src 'self'; style-src 'self' 'nonce-{nonce}';")
    assert nonce not in second_response["Content-Security-Policy"]


def test_error_pages_give_a_next_step(volunteer_client):
    assert "ask its admin for an invitation" in volunteer_client.get("/nowhere/").text
    assert "needs the role “Admin”" in volunteer_client.get("/c/tapes/settings/").text
    csrf_response = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assert csrf_response.status_code == 403 and "reload the page" in csrf_response.text
    assert "--public-url" in volunteer_client.get("/", headers={"Host": "archive.example.org"}).text
    assert "Try again in a moment" in render_to_string("500.html")


def test_post_without_login_redirects_back_to_the_referring_page(collection, guest_client):
    response = guest_client.post(
        "/c/tapes/review/1/approve/", headers={"Referer": "/c/tapes/review/"}
    )
    assert response["Location"] == "/accounts/login/?next=/c/tapes/review/"
