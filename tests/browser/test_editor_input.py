"""One key press or tap has one effect, and never confirms text that has not been played."""

import pytest
from playwright.sync_api import expect

from tests.browser.editor import GET_TEXT_CENTER_SCRIPT, EditorPage, get_segment_with_word, get_word
from timedtext.records import Word
from transcribe.corpus.models import Change
from transcribe.corpus.services.change_log import open_change_writer

IPAD_USER_AGENT = (
    "Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko)"
    " Version/18.0 Mobile/15E148 Safari/604.1"
)
# CodeMirror detects iOS by the vendor and the user agent.
SET_APPLE_VENDOR_SCRIPT = (
    "Object.defineProperty(navigator, 'vendor', {value: 'Apple Computer, Inc.'})"
)
RECORD_TOUCH_START_SCRIPT = (
    "addEventListener('touchstart', () => (window.touchStartTime = performance.now()), true)"
)


def test_second_enter_after_deleting_a_sentence_plays_the_next(open_editor, recording):
    previous_segment = get_segment_with_word(recording, "voices")
    next_segment = get_segment_with_word(recording, "There")
    with open_change_writer(recording.pk) as writer:
        start, end = previous_segment.end + 0.1, next_segment.start - 0.1
        writer.add_segment(start, end, [Word("Thanks.", start, end)], None)
        writer.commit(Change.Kind.REDRAFT)
    editor = open_editor(start_time=start + 0.01)
    expect(editor.current_line).to_have_text("Thanks.")
    editor.press_keys("Shift+End", "Delete", "Enter")
    expect(editor.current_line).to_contain_text("312 reels")
    expect(editor.page.locator("#primary-action-label")).to_have_text("Play the sentence")

    editor.press_keys("Enter")
    editor.wait_for_audio(f"!audio.paused && audio.currentTime > {next_segment.start}")
    editor.expect_state("312 reels", "unchecked")
    expect(editor.page.locator("#primary-action-label")).to_have_text("Sentence is right")
    assert recording.edits.get().old_text == "Thanks."


def test_enter_acts_once_on_ios(open_page, recording, volunteer):
    page = open_page(volunteer, user_agent=IPAD_USER_AGENT)
    page.add_init_script(SET_APPLE_VENDOR_SCRIPT)
    page.goto(f"/r/{recording.pk}/?t=25")
    editor = EditorPage(page)
    editor.replace_word("You can hear", "doll", "dog")
    # The second keydown without a keyup is an auto-repeat.
    page.keyboard.down("Enter")
    editor.expect_applied("a dog that")
    page.keyboard.down("Enter")
    # On iOS, CodeMirror replays Enter from a 50 ms timer. Timers fire in order of due time.
    page.evaluate("new Promise(resolve => setTimeout(resolve, 300))")
    expect(editor.current_line).to_contain_text("a dog that")
    assert [edit.text for edit in recording.edits.all()] == ["dog"]


def test_long_tap_seeks(open_editor, recording):
    editor = open_editor(start_time=25, has_touch=True, is_mobile=True)
    x, y = editor.get_line("You can hear").evaluate(GET_TEXT_CENTER_SCRIPT, "clock")
    editor.page.evaluate(RECORD_TOUCH_START_SCRIPT)
    devtools = editor.page.context.new_cdp_session(editor.page)
    devtools.send(
        "Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]}
    )
    editor.page.wait_for_function("() => performance.now() - window.touchStartTime > 150")
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expected_time = get_word(recording, "clock,").start
    editor.wait_for_audio("audio.currentTime != 25")
    assert editor.get_audio_property("currentTime") == pytest.approx(expected_time, abs=0.01)


def test_pronunciation_is_not_prefilled_with_ipa(open_editor, recording):
    editor = open_editor(start_time=25)
    editor.submit_correction("You can hear", "doll", "submarine")
    editor.get_button("How is it pronounced?").click()
    expect(editor.page.get_by_label("It sounds like")).to_have_value("")
    editor.press_keys("Enter")
    expect(editor.page.get_by_role("dialog")).to_be_visible()
    assert recording.edits.get().problem["heard"]
