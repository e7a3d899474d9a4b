import pytest
from playwright.sync_api import expect

from tests.browser.editor import EditorPage
from tests.browser.pages import click_button, click_link, fill_form
from tests.factories import create_user
from tests.transcribe.seeded_site import create_flagged_edit
from tests.transcribe.transcripts import get_recording_text, get_trusted_wordforms
from transcribe.accounts.models import Role


@pytest.fixture
def reviewer(collection):
    return create_user("reviewer", collection, Role.REVIEWER)


def test_reviewer_plays_and_approves_a_guest_edit(open_page, collection, recording, reviewer):
    collection.visibility = "anyone"
    collection.save()
    guest_editor = EditorPage(open_page(None, f"/r/{recording.pk}/?t=27"))
    guest_editor.submit_correction("a doll that", "doll", "dog")
    guest_editor.expect_state("a dog that", "flagged")

    page = open_page(reviewer, collection.get_absolute_url())
    click_link(page, "Review 1")
    expect(page.locator(".hit del, .hit ins")).to_have_text(["doll", "dog"])
    click_button(page, "Play from")
    expect(page.locator("button.play")).to_have_attribute("aria-pressed", "true")
    click_button(page, "It is right")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert get_trusted_wordforms(recording) == ["dog"]


def test_reviewer_undoes_one_edit_then_all_and_locks_the_recording(
    open_page, recording, reviewer, volunteer
):
    original_text = get_recording_text(recording)
    for old, new in (("doll", "duck"), ("scary", "hairy"), ("voices", "noises")):
        create_flagged_edit(recording, volunteer, old, new)
    page = open_page(reviewer, f"/r/{recording.pk}/history/")
    page.locator(".rows li", has_text="hairy").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_have_text("1 change was undone.")

    page.get_by_role("link", name=volunteer.username).first.click()
    click_link(page, "Role, blocking and undoing")
    click_link(page, "Undo all their work")
    expect(page.locator(".rows ins")).to_have_text(["noises", "duck"])
    click_button(page, "Undo it all")
    expect(page.get_by_role("heading", name="Blocked")).to_be_visible()
    assert get_recording_text(recording) == original_text

    page.goto(f"/r/{recording.pk}/details/")
    click_button(page, "Lock")
    expect(page.get_by_role("heading", name="Locked")).to_be_visible()


def test_reviewer_previews_applies_and_undoes_a_spelling_change(
    open_page, collection, recording, reviewer
):
    page = open_page(reviewer, f"/c/{collection.slug}/spelling/")
    fill_form(page, {"Present spelling": "clock", "New spelling": "klock"})
    click_button(page, "Preview")
    expect(page.locator(".hit").first).to_contain_text("a clock, klock, and")
    click_button(page, "Change")
    expect(page.get_by_role("status")).to_contain_text("changed")
    assert "a klock, and" in get_recording_text(recording)
    click_button(page, "Undo")
    expect(page.get_by_role("status")).to_contain_text("undone")
    assert "a clock, and" in get_recording_text(recording)
