import pytest
from playwright.sync_api import expect

from tests.browser.editor import EditorPage, get_word


@pytest.mark.alone
def test_correction_is_verified_stored_and_searchable(open_page, collection, recording, volunteer):
    page = open_page(volunteer, f"/c/{collection.slug}/")
    page.get_by_role("link", name=recording.title).click()
    editor = EditorPage(page)

    editor.get_button("Play").click()
    # Checked in every frame: `expect` polls at intervals that are longer than the word.
    page.wait_for_function("() => document.querySelector('.playing-word')?.innerText == 'welcome'")
    editor.get_button("Pause").click()

    editor.submit_correction("You can hear", "doll", "submarine")
    editor.expect_state("a submarine that", "rejected")
    expect(editor.verdict_card).to_contain_text("“submarine”")

    editor.submit_correction("You can hear", "submarine", "dog")
    editor.expect_state("a dog that", "accepted")
    expect(editor.verdict_card).to_have_count(0)

    editor.reload_page()
    expect(editor.get_line("and a dog that wants").locator(".manual")).to_have_text(["dog"])

    page.get_by_role("searchbox", name="Search what was said").fill("dog")
    page.keyboard.press("Enter")
    dog = get_word(recording, "dog")
    listener = "event => (window.playbackStartTime ??= event.target.currentTime)"
    page.add_init_script(f"addEventListener('playing', {listener}, true)")
    page.locator(f".hit a[href*='/r/{recording.pk}/']").click()
    editor = EditorPage(page)
    expect(page.locator(".search-match")).to_have_text("dog")
    editor.wait_for_audio(f"audio.currentTime > {dog.end}")
    assert page.evaluate("playbackStartTime") == pytest.approx(dog.start, abs=0.25)
