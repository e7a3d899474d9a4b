from playwright.sync_api import expect

from transcribe.core.disk import DISK_FULL_MESSAGE


def test_editor_shows_the_message_of_a_503_and_retries_the_edit(open_editor):
    editor = open_editor(start_time=25)
    body = {"detail": DISK_FULL_MESSAGE}
    editor.page.route("**/edits/?*", lambda route: route.fulfill(status=503, json=body))
    editor.submit_correction("You can hear", "doll", "dog")
    expect(editor.page.locator("#sync-warning")).to_contain_text(DISK_FULL_MESSAGE)
    editor.page.unroute_all(behavior="wait")
    editor.expect_applied("a dog that")
