"""Unsaved text is stored on the server too."""

from playwright.sync_api import expect

from benchmarks.harness.waiting import wait_until
from transcribe.drafts.selectors import get_readable_drafts


def wait_for_draft_count(user, expected_count):
    wait_until(lambda: get_readable_drafts(user).count() == expected_count, 30)


def test_text_typed_offline_reaches_another_device_and_is_saved_once(open_editor, volunteer):
    laptop = open_editor(start_time=25)
    laptop.page.context.set_offline(True)
    laptop.replace_word("You can hear", "doll", "dog")
    laptop.replace_word("Every field", "scary", "skerry")
    laptop.page.context.set_offline(False)
    wait_for_draft_count(volunteer, 2)

    tablet = open_editor(start_time=25)
    tablet.expect_state("a dog that", "unsent")
    tablet.click_word("You can hear", "kettle")
    tablet.press_keys("Enter")
    tablet.expect_applied("a dog that")
    tablet.click_word("Every field", "skerry")
    tablet.get_button("Discard").click()
    wait_for_draft_count(volunteer, 0)

    laptop.reload_page()
    expect(laptop.get_line("Every field")).to_contain_text("scary")
    laptop.expect_state("a dog that", "unchecked")
    assert laptop.page.evaluate("Object.keys(localStorage).filter(k => /:work:/.test(k))") == []
