from playwright.sync_api import expect

from tests.browser.axe import assert_accessible

PHONE_OPTIONS = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def test_welcome_card_is_shown_once_and_the_collection_guide_opens(open_editor, collection):
    collection.guides.create(text="Write numbers in <words>.")
    editor = open_editor()
    welcome_card = editor.page.get_by_role("region", name="How it works")
    expect(welcome_card).to_be_visible()
    assert_accessible(editor.page)
    editor.get_button("Got it").click()
    editor.reload_page()
    expect(welcome_card).to_be_hidden()

    editor.get_button("Transcription guide").click()
    expect(editor.page.get_by_role("dialog")).to_contain_text("Write numbers in <words>.")


def test_every_state_and_dialog_is_accessible(open_editor):
    editor = open_editor(start_time=25)
    editor.replace_word("Every field", "scary", "skerry")
    editor.submit_correction("You can hear", "doll", "submarine")
    editor.expect_state("submarine", "rejected")
    editor.press_keys("F2", "Control+f")
    expect(editor.page.locator("#word-panel .title")).to_be_visible()
    assert_accessible(editor.page)

    for name in ("Help and keys", "Sound settings", "Who is speaking?", "Download"):
        editor.get_button(name).click()
        assert_accessible(editor.page)
        editor.press_keys("Escape")
    editor.verdict_card.get_by_role("button", name="How is it pronounced?").click()
    assert_accessible(editor.page)


def test_tab_key_reaches_every_control(open_editor):
    editor = open_editor(start_time=25)
    editor.submit_correction("You can hear", "doll", "submarine")
    editor.expect_state("submarine", "rejected")
    focused_labels = set()
    for _ in range(32):
        editor.press_keys("Tab")
        focused_labels.add(editor.page.evaluate("document.activeElement.innerText.split('\\n')[0]"))
    assert {"Fix it", "Send to a reviewer", "Play", "Loop", "Help and keys"} <= focused_labels


def test_editor_works_on_a_phone_without_shortcuts(open_editor):
    editor = open_editor(start_time=25, **PHONE_OPTIONS)
    editor.replace_word("You can hear", "doll", "dog")
    editor.get_button("Save correction").tap()
    editor.expect_applied("a dog that")
    assert editor.page.evaluate("document.documentElement.scrollWidth") <= 360
    editor.get_button("Tools").tap()
    assert_accessible(editor.page)
    editor.get_button("Word details").tap()
    expect(editor.page.locator("#word-panel .title")).to_have_text("dog")
