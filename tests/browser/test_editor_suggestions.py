"""Alternatives at a doubtful word, and the repetitions of a corrected name."""

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.editor import GET_TEXT_CENTER_SCRIPT, get_word

PHONE_OPTIONS = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


def offer_repetition(editor):
    editor.submit_correction("welcome to the", "real", "reel")
    bar = editor.page.locator("#repetition-bar")
    expect(bar).to_contain_text("“reel” may have been said in 1 more place.")
    return bar


def test_alternative_is_typed_undone_and_saved_by_key(open_editor, recording):
    editor = open_editor(start_time=get_word(recording, "tobermary.").start)
    editor.click_word("It is quick", "tobermary")
    alternatives = editor.page.get_by_role("group", name="Other words that it may be")
    button = alternatives.get_by_role("button", name="tobermory.", exact=True)
    shortcut = button.get_attribute("aria-keyshortcuts")
    assert_accessible(editor.page)
    editor.press_keys(shortcut)
    editor.expect_state("been to tobermory.", "unsent")
    expect(alternatives).to_be_hidden()
    editor.press_keys("Control+z")
    editor.expect_state("been to tobermary.", "unchecked")
    expect(alternatives).to_be_visible()
    editor.press_keys(shortcut, "Enter")
    editor.expect_applied("been to tobermory.")


def test_repetition_is_played_and_replaced_by_key(open_editor):
    editor = open_editor()
    bar = offer_repetition(editor)
    editor.expect_state("the real squeals", "unchecked")
    editor.press_keys("F9")
    expect(editor.current_line).to_contain_text("the real squeals")
    editor.wait_for_audio("!audio.paused && audio.currentTime > 30")
    assert_accessible(editor.page)
    editor.press_keys("Control+1")
    editor.expect_applied("the reel squeals")
    expect(bar).to_be_hidden()
    expect(editor.current_line).to_contain_text("welcome to the reel room")


def test_alternative_is_typed_by_a_tap(open_editor, recording):
    editor = open_editor(start_time=get_word(recording, "tobermary.").start, **PHONE_OPTIONS)
    line = editor.get_line("It is quick")
    editor.page.touchscreen.tap(*line.evaluate(GET_TEXT_CENTER_SCRIPT, "tobermary"))
    expect(editor.get_button("tobermory.")).to_be_visible()
    editor.get_button("tobermory.").tap()
    editor.expect_state("been to tobermory.", "unsent")


def test_repetition_that_a_teammate_confirms_cannot_be_replaced(open_editor, recording, teammate):
    editor = open_editor(**PHONE_OPTIONS)
    bar = offer_repetition(editor)
    editor.get_button("Listen there").tap()
    expect(editor.get_button("Replace")).to_be_enabled()
    other_editor = open_editor(teammate, get_word(recording, "squeals").start)
    other_editor.click_word("the real squeals", "glue")
    other_editor.press_keys("Enter")
    other_editor.expect_applied("the real squeals")
    editor.trigger_poll()
    expect(bar).to_contain_text("These words have changed.")
    expect(editor.get_button("Replace")).to_be_disabled()
    editor.get_button("Skip").tap()
    expect(bar).to_be_hidden()
    expect(editor.current_line).to_contain_text("welcome to the reel room")
