"""A recording goes from a volunteer to the public, and another site reads it."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.pages import click_button, click_link
from tests.factories import create_user
from transcribe.accounts.models import Role
from transcribe.corpus.models.collection import Visibility

FETCH_TITLE = "url => fetch(url).then(r => r.json()).then(data => data.title, () => 'blocked')"


@pytest.fixture(autouse=True)
def public_collection(collection):
    """Make `collection` public for one test only, or later searches would find its recording."""
    collection.visibility = Visibility.LISTEN
    collection.save(update_fields=["visibility"])
    yield
    collection.visibility = Visibility.PRIVATE
    collection.save(update_fields=["visibility"])


def save_status(page, label):
    page.get_by_role("radio", name=label).check()
    click_button(page, "Save")
    expect(page.locator("dd .badge").first).to_have_text(label)


def test_recording_is_completed_signed_off_and_published_after_its_embargo(
    open_page, collection, recording, volunteer, owner
):
    public_page = open_page(None, collection.get_absolute_url())
    expect(public_page.get_by_text("No recording has been published here yet.")).to_be_visible()

    volunteer_page = open_page(volunteer, collection.get_absolute_url())
    click_link(volunteer_page, "In progress")
    expect(volunteer_page.get_by_role("radio")).to_have_count(2)
    save_status(volunteer_page, "Complete")
    reviewer = create_user("reviewer", collection, Role.REVIEWER)
    save_status(open_page(reviewer, volunteer_page.url), "Signed off")

    page = open_page(
        owner, f"/c/{collection.slug}/publishing/", viewport={"width": 360, "height": 740}
    )
    page.get_by_label("New status").select_option("Published")
    page.get_by_label("Embargo until").fill("2999-01-01")
    click_button(page, "Change the chosen recordings")
    expect(page.get_by_text("Choose at least one recording.")).to_be_visible()
    assert_accessible(page)
    page.get_by_label(recording.title).check()
    click_button(page, "Change the chosen recordings")
    expect(page.get_by_text("Visible without logging in: 0")).to_be_visible()
    public_page.goto(f"/r/{recording.pk}/read/")
    expect(public_page).to_have_url(re.compile("/accounts/login/"))

    page.goto(volunteer_page.url)
    expect(page.get_by_text("Only members can see this recording until")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Embargo until").fill("")
    click_button(page, "Save")
    expect(page.get_by_text("Anyone can read and hear this recording.")).to_be_visible()

    public_page.goto(collection.get_absolute_url())
    assert_accessible(public_page)
    click_link(public_page, recording.title)
    expect(public_page).to_have_url(re.compile("/read/$"))
    expect(public_page.get_by_text("Good").first).to_be_visible()


def test_only_a_listed_origin_can_read_the_api(open_page, server, collection, recording, owner):
    collection.recordings.update(status="published")
    # The same server under its other name is another origin. Its script has no CSP to obey.
    other_origin = server.url.replace("127.0.0.1", "localhost")
    assert other_origin != server.url
    other_page = open_page(None, f"{other_origin}/api/collections/", bypass_csp=True)
    url = f"{server.url}/api/recordings/{recording.pk}/"
    assert other_page.evaluate(FETCH_TITLE, url) == "blocked"

    page = open_page(owner, f"/c/{collection.slug}/public-access/")
    origins = page.get_by_label("Sites that may embed")
    origins.fill("example.org")
    click_button(page, "Save")
    expect(page.get_by_text("“example.org” is not a site's address.")).to_be_visible()
    assert_accessible(page)
    origins.fill(other_origin)
    click_button(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()

    assert other_page.evaluate(FETCH_TITLE, url) == recording.title
