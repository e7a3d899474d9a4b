"""The video follows the audio, makes room for the text, and disappears when it is restricted."""

import statistics

import pytest
from playwright.sync_api import expect

from benchmarks.harness.waiting import wait_until
from tests.browser.axe import assert_accessible
from tests.browser.video import READ_PICTURE_SCRIPT, add_video, parse_picture
from transcribe.restrictions.services.restrictions import create_restriction

PHONE_OPTIONS = {"viewport": {"width": 390, "height": 750}, "has_touch": True, "is_mobile": True}


@pytest.fixture(autouse=True)
def video(recording):
    add_video(recording)


def read_picture(editor):
    return parse_picture(editor.page.evaluate(READ_PICTURE_SCRIPT))


def wait_for_picture(editor, expected_time):
    expected = expected_time and pytest.approx(expected_time, abs=0.1)
    wait_until(lambda: (picture := read_picture(editor)) and picture[1] == expected, 30)


def test_video_follows_seeks_and_restrictions(open_editor, recording):
    editor = open_editor(start_time=27)
    wait_for_picture(editor, 27)
    video_box = editor.page.locator("video").bounding_box()
    text_box = editor.page.locator("#editor").bounding_box()
    assert video_box["x"] >= text_box["x"] + text_box["width"]
    assert_accessible(editor.page)
    editor.page.locator("#seek-slider").fill("4")
    wait_for_picture(editor, 4)

    create_restriction(recording, (3, 6), "private", None)
    editor.trigger_poll()
    wait_for_picture(editor, None)
    editor.page.locator("#seek-slider").fill("27")
    wait_for_picture(editor, 27)

    create_restriction(recording, None, "withdrawn", None)
    editor.trigger_poll()
    editor.page.wait_for_function("() => !document.querySelector('video').buffered.length")
    assert read_picture(editor) is None


@pytest.mark.verify
@pytest.mark.alone
@pytest.mark.parametrize("speed", ["0.5", "1", "2"])
def test_video_stays_in_step_in_a_loop(open_editor, speed):
    editor = open_editor(start_time=27)
    wait_for_picture(editor, 27)
    editor.page.locator("[name=speed]").select_option(speed)
    editor.get_button("Loop").click()
    pictures = []

    def has_looped():
        pictures.extend(filter(None, [read_picture(editor)]))
        times = [time for time, _ in pictures if time != 27]
        return len(times) > 1 and max(times) - 2 > times[-1] > min(times) + 1

    wait_until(has_looped, 60)
    drifts = [abs(picture_time - time) for time, picture_time in pictures]
    assert statistics.median(drifts) < 0.15
    assert editor.page.locator("video").evaluate("video => !video.paused && video.muted")


@pytest.mark.verify
def test_video_is_above_the_text_on_a_phone_and_collapses(open_editor):
    editor = open_editor(start_time=27, **PHONE_OPTIONS)
    page = editor.page
    for time in (27, 12):
        page.locator("#seek-slider").fill(str(time))
        wait_for_picture(editor, time)
        page.wait_for_function("""() => {
            const getRect = (selector) => document.querySelector(selector).getBoundingClientRect();
            const {top, bottom} = getRect("video");
            return top >= 0 && getRect(".cm-line.current").bottom > bottom + 20;
        }""")
    editor.get_button("Hide video").tap()
    expect(page.locator("video")).to_be_hidden()

    urls = []
    page.on("request", lambda request: urls.append(request.url))
    editor.reload_page()
    expect(editor.get_button("Show video")).to_be_attached()
    assert not [url for url in urls if "/video/" in url]
    editor.get_button("Show video").tap()
    wait_until(lambda: read_picture(editor), 30)


@pytest.mark.verify
def test_video_returns_after_a_network_error(open_editor):
    editor = open_editor(start_time=27)
    wait_for_picture(editor, 27)
    editor.page.route("**/video/*", lambda route: route.abort())
    editor.page.locator("#seek-slider").fill("4")
    expect(editor.page.locator("#video-panel p")).to_have_text("The video could not be loaded.")
    assert read_picture(editor) is None
    editor.page.unroute("**/video/*")
    wait_for_picture(editor, 4)
