import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.pages import click_button, click_link, fill_form
from tests.factories import PASSWORD
from tests.transcribe.clients import build_edit_request
from transcribe.accounts.models import Role, User


def test_invited_user_signs_up_and_joins(open_page, owner, collection):
    admin_page = open_page(owner, collection.get_absolute_url())
    click_link(admin_page, "People")
    click_link(admin_page, "Invite someone")
    admin_page.get_by_label("Role").select_option("Reviewer")
    click_button(admin_page, "Make a link")
    link = admin_page.locator("main code").inner_text()

    page, name = open_page(None, link), f"anna{collection.pk}"
    click_link(page, "Create an account")
    fill_form(page, {"Username": name, "Password": PASSWORD, "Password (again)": PASSWORD})
    click_button(page, "Create the account")
    click_button(page, f"Join as {name}")
    expect(page.get_by_role("heading", name=collection.name)).to_be_visible()
    assert collection.memberships.get(user__username=name).role == Role.REVIEWER

    click_link(admin_page, "People")
    click_link(admin_page, name)
    admin_page.get_by_label("Role").select_option("Not a member")
    click_button(admin_page, "Save the role")
    expect(admin_page.get_by_role("status")).to_contain_text("saved")
    page.reload()
    expect(page.get_by_role("heading", name="There is no such page")).to_be_visible()


def test_password_is_reset_with_an_admin_link_and_then_changed(
    open_page, owner, volunteer, collection
):
    admin_page = open_page(owner, f"/c/{collection.slug}/people/{volunteer.pk}/")
    click_button(admin_page, "Make a password reset link")
    page = open_page(None, admin_page.locator("main code").inner_text())
    fill_form(page, {"New password": "brown tape", "New password confirmation": "brown tape"})
    click_button(page, "Set the password")

    page.get_by_role("link", name=volunteer.username).click()
    click_link(page, "Change your password")
    new_password_fields = {"New Password": "green reel", "New Password (again)": "green reel"}
    fill_form(page, {"Current Password": "brown tape", **new_password_fields})
    click_button(page, "Change the password")
    expect(page.get_by_role("status")).to_contain_text("changed")
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("link", name="Sign up")).to_be_visible()

    page.goto(collection.get_absolute_url())
    fill_form(page, {"Username": volunteer.username, "Password": "green reel"})
    click_button(page, "Log in")
    expect(page.get_by_role("heading", name=collection.name)).to_be_visible()


def test_language_switch_stays_on_the_page(open_page, volunteer, collection):
    page = open_page(volunteer, f"/c/{collection.slug}/guide/")
    original_url = page.url
    for name, code in (("Čeština", "cs"), ("English", "en")):
        page.get_by_role("button", name=name).click()
        expect(page.locator("html")).to_have_attribute("lang", code)
        assert page.url == original_url


@pytest.fixture
def public_collection(collection):
    """Make `collection` public for one test only, or later searches would find its recording."""
    collection.visibility = "anyone"
    collection.save()
    yield
    collection.visibility = "private"
    collection.save()


@pytest.mark.usefixtures("public_collection")
def test_guest_behind_a_local_proxy_is_identified_by_the_forwarded_ip(
    server, recording, collection
):
    def submit_edit(forwarded_for):
        url = server.direct_url or server.url
        with httpx.Client(base_url=url, headers={"X-Forwarded-For": forwarded_for}) as client:
            client.get(recording.get_absolute_url())
            client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
            transcript = client.get(f"/api/recordings/{recording.pk}/transcript/").json()
            request = build_edit_request(transcript, "whose {voices} they", "voices")
            return client.post(f"/api/recordings/{recording.pk}/edits/", json=request).status_code

    assert submit_edit("192.0.2.1") == 201
    guest = User.objects.get(edits__recording=recording)
    collection.memberships.create(user=guest, role=0, blocked=True)
    # The proxy appends the peer's IP address to any that the client has sent.
    assert [submit_edit("192.0.2.9, 192.0.2.1"), submit_edit("192.0.2.2")] == [401, 201]
