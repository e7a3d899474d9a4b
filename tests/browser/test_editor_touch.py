"""The editor on a tablet or phone: real taps, on-screen keyboards and input methods."""

import time

import pytest
from playwright.sync_api import expect

from tests.browser.editor import GET_TEXT_CENTER_SCRIPT, EditorPage, get_word

TABLET_SIZE, PHONE_SIZE = {"width": 820, "height": 1100}, {"width": 390, "height": 680}
# Safari's keyboard shrinks the visual viewport, and leaves the layout as it is.
OPEN_KEYBOARD_SCRIPT = """height => {
    Object.defineProperty(visualViewport, "height", {value: height, configurable: true});
    visualViewport.dispatchEvent(new Event("resize"));
}"""
REMOVE_POPOVER_SCRIPT = """
    for (const [prototype, name] of [
        [Element.prototype, "matches"], [Document.prototype, "querySelector"],
    ]) {
        const original = prototype[name];
        prototype[name] = function (selector) {
            if (selector.includes(":popover-open")) throw new DOMException(selector, "SyntaxError");
            return original.call(this, selector);
        };
    }
    for (const name of ["showPopover", "hidePopover"]) delete HTMLElement.prototype[name];
"""
RECORD_AUDIO_CONTEXTS_SCRIPT = """
    localStorage.setItem("doslova:setting:boost", "6");
    window.contextEventTypes = [];
    window.AudioContext = class extends AudioContext {
        constructor() {
            super();
            contextEventTypes.push(window.event?.type);
            window.audioContext = this;
        }
    };
"""


class TouchEditor(EditorPage):
    def __init__(self, page):
        super().__init__(page)
        self.devtools = page.context.new_cdp_session(page)

    def tap_point(self, x, y, duration=0.15, distance=5):
        """Touch for `duration` seconds, and slide by `distance` pixels meanwhile."""
        start_time = time.time()
        for event_type, fraction in [("touchStart", 0), ("touchMove", 0.5), ("touchEnd", 1)]:
            time.sleep(max(0, start_time + fraction * duration - time.time()))
            points = [] if fraction == 1 else [{"x": x + 2 * fraction * distance, "y": y}]
            event = {"type": event_type, "touchPoints": points}
            # With its timestamp, the tap keeps its length on a busy machine.
            timestamp = start_time + fraction * duration
            self.devtools.send("Input.dispatchTouchEvent", {**event, "timestamp": timestamp})

    def tap_word(self, line_text, word, **options):
        self.tap_point(*self.get_line(line_text).evaluate(GET_TEXT_CENTER_SCRIPT, word), **options)

    def tap_element(self, locator, **options):
        expect(locator).to_be_visible()
        box = locator.bounding_box()
        self.tap_point(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, **options)

    def tap_primary_button(self):
        self.tap_element(self.page.locator("[data-command=primary-action]"))

    def compose_text(self, text):
        caret = {"selectionStart": len(text), "selectionEnd": len(text)}
        self.devtools.send("Input.imeSetComposition", {"text": text, **caret})


@pytest.fixture
def open_touch_editor(open_page, recording, volunteer):
    def create_editor(viewport=TABLET_SIZE, init_script=""):
        page = open_page(volunteer, "/jsi18n/", viewport=viewport, has_touch=True, is_mobile=True)
        page.add_init_script(init_script)
        page.goto(f"/r/{recording.pk}/?t=25")
        return TouchEditor(page)

    return create_editor


def test_taps_of_normal_length_seek_and_move_the_caret(open_touch_editor, recording):
    editor = open_touch_editor()
    for word, duration, distance in [("clock,", 0.08, 0), ("hear", 0.2, 4), ("doll", 0.3, 8)]:
        editor.tap_word("You can hear", word, duration=duration, distance=distance)
        editor.wait_for_audio(
            f"Math.abs(audio.currentTime - {get_word(recording, word).start}) < 0.01"
        )
        expect(editor.current_line).to_contain_text("You can hear")
        assert word.strip(",") in editor.page.evaluate("getSelection().anchorNode.textContent")

    previous_time = editor.get_audio_property("currentTime")
    editor.tap_element(editor.page.locator("#waveform"), distance=10)
    editor.wait_for_audio(f"audio.currentTime != {previous_time}")
    assert editor.page.locator("audio").evaluate("audio => audio.paused && !audio.played.length")


def test_text_without_key_events_is_saved_and_adds_no_line(open_touch_editor, recording):
    editor = open_touch_editor()
    editor.click_word("You can hear", "doll", click_count=2)
    editor.page.keyboard.insert_text("dogs")
    for command in ("delete", "insertParagraph"):
        editor.page.evaluate("command => document.execCommand(command)", command)
    expect(editor.current_line).to_contain_text("a dog that")
    editor.tap_primary_button()
    editor.expect_applied("a dog that")
    assert [edit.text for edit in recording.edits.all()] == ["dog"]
    expect(editor.page.locator(".cm-content")).to_be_focused()


def test_tap_on_save_ends_a_composition_and_shows_the_verdict(open_touch_editor, recording):
    editor = open_touch_editor()
    editor.click_word("You can hear", "doll", click_count=2)
    for text in ("d", "do", "dog"):
        editor.compose_text(text)
    editor.tap_primary_button()
    editor.expect_applied("a dog that")
    assert [edit.text for edit in recording.edits.all()] == ["dog"]
    expect(editor.page.locator(".cm-content")).to_be_focused()


def test_keys_that_end_a_composition_are_not_shortcuts(open_touch_editor, recording):
    editor = open_touch_editor()
    editor.click_word("You can hear", "doll", click_count=2)
    editor.compose_text("いぬ")
    editor.page.keyboard.insert_text("犬")
    # Safari dispatches the key after `compositionend`, so only its code marks it.
    for key in ("Enter", "Escape"):
        event = {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229}
        editor.devtools.send("Input.dispatchKeyEvent", event)
    assert editor.get_audio_property("paused")
    editor.expect_state("a 犬 that", "unsent")
    assert not recording.edits.exists()


def test_caret_and_buttons_stay_above_the_keyboard(open_touch_editor):
    editor = open_touch_editor(PHONE_SIZE)
    page, visible_height = editor.page, 350
    editor.tap_word("You can hear", "clock")
    page.evaluate("scrollBy(0, -200)")
    page.evaluate(OPEN_KEYBOARD_SCRIPT, visible_height)
    expect(page.locator("#waveform")).to_be_hidden()
    page.wait_for_function("""() => {
        const {top, bottom} = getSelection().getRangeAt(0).getBoundingClientRect();
        const playerBar = document.querySelector("#player-bar");
        return top > 0 && bottom < playerBar.getBoundingClientRect().top;
    }""")
    editor.tap_element(editor.get_button("Tools"))
    for selector in ("#player-bar", "#tools"):
        expect(page.locator(selector)).to_be_visible()
        box = page.locator(selector).bounding_box()
        assert 0 <= box["y"] < box["y"] + box["height"] <= visible_height


def test_tools_and_shortcuts_work_without_popovers(open_touch_editor):
    editor = open_touch_editor(init_script=REMOVE_POPOVER_SCRIPT)
    menu, toggle_button = editor.page.locator("#tools"), editor.get_button("Tools")
    editor.tap_element(toggle_button)
    editor.tap_element(editor.get_button("Find in this recording"))
    expect(editor.page.locator("#find-bar input")).to_be_focused()
    expect(menu).to_be_hidden()

    toggle_button.press("Enter")
    expect(menu.get_by_role("button").first).to_be_focused()
    editor.press_keys("Escape")
    expect(toggle_button).to_be_focused()
    assert editor.get_audio_property("paused")
    editor.press_keys("Escape")
    editor.wait_for_audio("!audio.paused")


def test_equalizer_starts_and_resumes_in_a_gesture(open_touch_editor):
    editor = open_touch_editor(init_script=RECORD_AUDIO_CONTEXTS_SCRIPT)
    editor.tap_element(editor.get_button("Play"))
    editor.wait_for_audio("!audio.paused && window.audioContext?.state === 'running'")
    assert editor.page.evaluate("contextEventTypes") in (["touchend"], ["click"])
    editor.page.evaluate("audioContext.suspend()")
    editor.tap_word("You can hear", "clock")
    editor.wait_for_audio("audioContext.state === 'running'")
