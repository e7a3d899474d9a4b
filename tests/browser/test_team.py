"""Shared invitations, claims, progress and blocks."""

import re
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.pages import click_button, click_link, fill_form
from tests.factories import create_user
from tests.transcribe.corrections.scripted_edits import build_segment, create_recording
from timedtext.records import Check, Origin
from transcribe.corpus.models.change import Change
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.members.services.roles import set_blocked

PHONE_VIEWPORT = {"width": 375, "height": 700}


@pytest.fixture
def recording(collection):
    return create_recording(collection, build_segment("on the farm", 1, confidence=0.2))


def assert_fits_phone(page):
    page.set_viewport_size(PHONE_VIEWPORT)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_VIEWPORT["width"]


def test_two_users_join_with_one_link(open_page, owner, collection):
    admin_page = open_page(owner, f"/c/{collection.slug}/people/invitations/")
    fill_form(admin_page, {"For how many people": "2", "Valid for how many days": "30"})
    click_button(admin_page, "Make a link")
    link = admin_page.locator("main code").inner_text()
    for use_count in range(2):
        admin_page.reload()
        expect(admin_page.get_by_role("main")).to_contain_text(f"used by {use_count} of 2")
        page = open_page(create_user("student"), link)
        click_button(page, "Join as")
        expect(page.get_by_role("heading", name=collection.name)).to_be_visible()
    assert_accessible(admin_page)
    expect(open_page(create_user("student"), link).get_by_role("main")).to_contain_text(
        "no longer works"
    )


def test_recording_is_claimed_assigned_and_released(
    open_page, owner, volunteer, teammate, collection, recording
):
    page = open_page(volunteer, collection.get_absolute_url())
    click_link(page, "What needs doing")
    assert_accessible(page)
    click_button(page, f"Claim {recording.title}")
    expect(page.locator("#claim-bar")).to_contain_text("You are working on this")

    admin_page = open_page(owner, collection.get_absolute_url())
    expect(admin_page.locator("#recordings")).to_contain_text(f"{volunteer} is working on this")
    admin_page.goto(recording.get_absolute_url())
    click_link(admin_page, "Assign…")
    admin_page.get_by_label("Assign to").select_option(teammate.username)
    click_button(admin_page, "Assign")
    expect(admin_page.get_by_role("main")).to_contain_text(f"Assigned by {owner}")
    assert_accessible(admin_page)

    click_button(page, "Release this recording")
    expect(page.locator("#claim-bar")).to_contain_text(f"{teammate} is working on this")
    expect(page.locator("#claim-bar").get_by_role("button")).to_have_text("Work on it too")
    assert_accessible(page)

    home_page = open_page(teammate)
    expect(home_page.get_by_role("region", name="Your recordings")).to_contain_text("Assigned by")
    assert_accessible(home_page)
    assert_fits_phone(home_page)
    click_button(home_page, "Release")
    expect(home_page.get_by_role("status")).to_contain_text("is released")
    assert not recording.claims.exists()


@pytest.fixture
def checked_recordings(collection, volunteer):
    """Three recordings in which `volunteer` checked 30 s each, 100, 50 and 2 days ago."""
    for day_count in (100, 50, 2):
        recording = create_recording(collection)
        edit = recording.edits.create(
            key=uuid.uuid4(), author=volunteer, base_revision=1, start=0, end=30, state="accepted"
        )
        recording.edits.update(created=timezone.now() - timedelta(days=day_count))
        fields = {"origin": Origin.CONFIRMED, "check": Check.ACCEPTED, "edit": edit.pk}
        with open_change_writer(recording.pk) as writer:
            writer.add_segment(0, 30, build_segment("on the farm", 1, **fields).words, None)
            writer.commit(Change.Kind.CONFIRMATION, volunteer)


def test_progress_is_shown_by_day_and_by_user(
    open_page, owner, volunteer, collection, checked_recordings
):
    page = open_page(owner, collection.get_absolute_url())
    expect(page.get_by_role("img", name="Minutes of speech checked")).to_be_visible()
    page.get_by_text("Show the chart as a table").press("Enter")
    minutes = page.get_by_role("region", name="Progress").get_by_role("cell").all_inner_texts()
    assert list(dict.fromkeys(minutes)) == ["1.5", "1.0", "0.5", "0.0"]
    assert_accessible(page)
    assert_fits_phone(page)

    click_link(page, "People")
    row = page.get_by_role("listitem").filter(has_text=volunteer.username)
    expect(row).to_contain_text(re.compile(r"1\.5 min checked\s+0\.5 min in the last 30 days"))
    assert_accessible(page)
    click_link(page, volunteer.username)
    expect(page.get_by_role("listitem").filter(has_text="0.5 min checked")).to_have_count(3)
    assert_accessible(page)
    assert_fits_phone(page)


def test_blocked_volunteer_is_told(open_page, owner, volunteer, collection, recording):
    set_blocked(collection, volunteer, True, owner)
    page = open_page(volunteer, collection.get_absolute_url())
    expect(page.get_by_text("You are blocked in this collection")).to_be_visible()
    page.goto(recording.get_absolute_url())
    expect(page.locator("#read-only-notice")).to_contain_text("You are blocked in this collection")
