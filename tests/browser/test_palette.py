import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.letter_tables import TONAL_TABLE

PHONE_OPTIONS = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(autouse=True)
def letter_table(collection, recording):
    collection.letters, collection.like = TONAL_TABLE, "es"
    collection.save()


def test_palette_types_at_the_caret_by_keyboard_and_by_tap(open_editor):
    editor = open_editor(start_time=25)
    editor.replace_word("Every field", "scary", "ska")
    editor.press_keys("F4", "ArrowRight", "Enter")
    editor.page.keyboard.type("ro")
    editor.press_keys("F4", "End", "Space", "F4", "Escape")
    editor.page.keyboard.type("!")
    expect(editor.current_line).to_contain_text("skaεrò!")
    assert editor.get_audio_property("paused")

    editor.press_keys("Control+f")
    editor.get_button("ŋ").click()
    expect(editor.page.get_by_label("Find in this recording")).to_have_value("ŋ")
    editor.page.get_by_text("The check cannot hear tone").click()
    expect(editor.page.locator("#verification-notice")).to_contain_text("a / á; ")
    assert_accessible(editor.page)

    editor = open_editor(start_time=25, **PHONE_OPTIONS)
    editor.replace_word("You can hear", "doll", "d")
    # Losing the focus would close the on-screen keyboard.
    transcript = editor.page.locator(".cm-content")
    transcript.evaluate("element => element.onblur = () => element.dataset.blurred = 'true'")
    editor.get_button("Capital letter").tap()
    editor.get_button("Ω").tap()
    editor.get_button("ŋ").tap()
    editor.page.keyboard.type("a")
    expect(editor.current_line).to_contain_text("dΩŋa")
    expect(transcript).not_to_have_attribute("data-blurred", "true")
    assert editor.page.evaluate("document.documentElement.scrollWidth") == 360


def test_admin_sees_the_letter_table_page(open_page, owner, collection):
    page = open_page(owner, f"/c/{collection.slug}/settings/")
    page.get_by_role("link", name="Change the letter table").click()
    expect(page.get_by_label("Letter table")).to_have_value(TONAL_TABLE)
    page.get_by_label("Letter table").fill("a a\nb")
    page.get_by_role("button", name="Save and realign").click()
    expect(page.get_by_text("Line 2 of the letter table")).to_be_visible()
    assert_accessible(page)
