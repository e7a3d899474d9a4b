from playwright.sync_api import expect

from tests.browser.conftest import wait_for_jobs
from tests.browser.editor import EditorPage, get_word
from tests.browser.pages import click_button, click_link
from tests.factories import DEMO_AUDIO_PATH, DEMO_REFERENCE_PATH, import_test_recording


def test_accepted_edit_is_retained_through_retraining_and_redrafting(
    open_page, collection, recording, owner, volunteer, tmp_path
):
    # One edit is too little training data, so import the recording again with a manual transcript.
    copy_path = tmp_path / "manual.opus"
    copy_path.write_bytes(DEMO_AUDIO_PATH.read_bytes() + b"\0")
    import_test_recording(collection, copy_path, DEMO_REFERENCE_PATH, wait_for_jobs, manual=True)
    editor = EditorPage(open_page(volunteer, f"/r/{recording.pk}/"))
    editor.submit_correction("You can hear", "doll", "dog")
    editor.expect_state("a dog that", "accepted")
    dog = get_word(recording, "dog")

    page = open_page(owner, f"/c/{collection.slug}/training/")
    click_button(page, "Retrain")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.locator("details svg").first).to_be_visible(timeout=200_000)
    wait_for_jobs()
    expect(page.get_by_role("status").first).to_contain_text("Aligner 1 is now active")
    expect(page.get_by_role("status").first).to_contain_text("Recogniser 3")

    click_link(page, "Models")
    page.locator("li", has_text="Dictionary recogniser").get_by_text("Use this one").click()
    page.goto(f"/c/{collection.slug}/training/")
    editor.replace_word("Good evening", "welcome", "WELCOME")
    click_button(page, "Draft all recordings again")
    expect(page.get_by_text("Recordings drafted again: 1 of 1")).to_be_visible(timeout=100_000)
    assert recording.changes.filter(kind="redraft").count() == 1
    assert get_word(recording, "dog") == dog

    editor.press_keys("Enter")
    editor.expect_applied("WELCOME")
    assert recording.edits.latest("pk").aligner.number == 1
