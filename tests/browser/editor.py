"""A page object for the editor. Lines and words are located by their text."""

import re

import pytest
from playwright.sync_api import expect

# Waits until scrolling has stopped, then returns the viewport coordinates of `text` in `line`.
GET_TEXT_CENTER_SCRIPT = """async (line, text) => {
    const waitForScrollEnd = async () => {
        for (let stableFrameCount = 0, previousY; stableFrameCount < 5; ) {
            stableFrameCount = previousY === scrollY ? stableFrameCount + 1 : 0;
            previousY = scrollY;
            await new Promise(requestAnimationFrame);
        }
    };
    await waitForScrollEnd();
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    let offset = line.textContent.indexOf(text) + Math.floor(text.length / 2);
    while (walker.nextNode() && offset >= walker.currentNode.length) {
        offset -= walker.currentNode.length;
    }
    const range = new Range();
    range.setStart(walker.currentNode, offset);
    range.setEnd(walker.currentNode, offset + 1);
    scrollBy(0, range.getBoundingClientRect().y - innerHeight / 3);
    // CodeMirror measures the lines that this reveals, and may scroll again.
    await waitForScrollEnd();
    const {x, y, width, height} = range.getBoundingClientRect();
    return [x + width / 4, y + height / 2];
}"""


class EditorPage:
    def __init__(self, page):
        self.page = page
        self.verdict_card = page.locator(".verdict-card")
        self.current_line = page.locator(".cm-line.current")
        expect(self.current_line).to_be_visible()

    def get_line(self, text):
        return self.page.locator(".cm-line", has_text=text)

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press_keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click_word(self, line_text, word, click_count=1):
        x, y = self.get_line(line_text).evaluate(GET_TEXT_CENTER_SCRIPT, word)
        self.page.mouse.click(x, y, click_count=click_count)

    def replace_word(self, line_text, word, text):
        self.click_word(line_text, word, click_count=2)
        self.page.keyboard.type(text)

    def submit_correction(self, line_text, word, text):
        self.replace_word(line_text, word, text)
        self.press_keys("Enter")

    def expect_state(self, line_text, *states):
        expect(self.get_line(line_text)).to_have_attribute(
            "data-state", re.compile("|".join(states))
        )

    def expect_applied(self, line_text):
        self.expect_state(line_text, "accepted", "flagged")

    def get_audio_property(self, name):
        return self.page.locator("audio").evaluate("(audio, name) => audio[name]", name)

    def wait_for_audio(self, condition):
        self.page.wait_for_function(
            f"() => (audio => {condition})(document.querySelector('audio'))"
        )

    def trigger_poll(self):
        """Make the editor sync with the server now, as it does when it regains the focus."""
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def reload_page(self):
        self.page.reload()
        expect(self.current_line).to_be_visible()


def get_word(recording, occurrence):
    """Return the first word with this `occurrence` from the database."""
    segments = recording.segments.filter(removed=False).order_by("start")
    words = (word for segment in segments for word in segment.words)
    return next(word for word in words if word.occurrence == occurrence)


def get_segment_with_word(recording, occurrence):
    word = get_word(recording, occurrence)
    return recording.segments.get(start__lte=word.start, end__gte=word.end, removed=False)


@pytest.fixture
def open_editor(open_page, recording, volunteer):
    def create_editor_page(user=volunteer, start_time=0, **options):
        return EditorPage(open_page(user, f"/r/{recording.pk}/?t={start_time}", **options))

    return create_editor_page
