"""The reading page, its frame on another site, and its exported file."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from benchmarks.harness.waiting import wait_until
from tests.browser.axe import assert_accessible
from tests.browser.pages import click_button
from tests.browser.video import READ_PICTURE_SCRIPT, add_video, parse_picture
from tests.transcribe.reader.interview import (
    build_segment,
    create_interview,
    create_transcribed_recording,
    publish_recording,
    store_demo_audio,
)
from transcribe.corpus.models.change import Change
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.restrictions.services.restrictions import create_restriction

PHONE_OPTIONS = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
# Returns the viewport rectangle of the first occurrence of `text` in the transcript.
LOCATE_TEXT_SCRIPT = """text => {
    const walker = document.createTreeWalker(document.querySelector('#transcript'), 4);
    while (walker.nextNode() && !walker.currentNode.data.includes(text));
    const range = new Range(), offset = walker.currentNode.data.indexOf(text);
    range.setStart(walker.currentNode, offset);
    range.setEnd(walker.currentNode, offset + text.length);
    return range.getBoundingClientRect().toJSON();
}"""


@pytest.fixture
def audio_fields(server):
    return store_demo_audio()


@pytest.fixture
def interview(collection, owner, audio_fields):
    return create_interview(collection, owner, **audio_fields)


@pytest.fixture
def archive_site(tmp_path):
    """The port of another site on this machine, which serves `tmp_path`."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as http_server:
        threading.Thread(target=http_server.serve_forever, daemon=True).start()
        yield http_server.server_port
        http_server.shutdown()


def locate_text(page, text):
    """Return the x and y coordinates of the center of `text`."""
    box = page.evaluate(LOCATE_TEXT_SCRIPT, text)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def wait_for_highlight(page, text):
    def is_highlighted():
        box = page.locator("#word-highlight").bounding_box()
        center = box and (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        return center == pytest.approx(locate_text(page, text), abs=3)

    wait_until(is_highlighted, 20)


def wait_for_playback(page, start):
    page.wait_for_function(
        """start => {
            const {paused, played} = document.querySelector('audio');
            const indexes = [...Array(played.length).keys()];
            return !paused && indexes.some(index => Math.abs(played.start(index) - start) < 0.1);
        }""",
        arg=start,
    )


def seek_paused(page, seconds):
    page.locator("audio").evaluate("(a, time) => { a.pause(); a.currentTime = time; }", seconds)


def test_visitor_plays_searches_and_cites(open_page, interview):
    create_restriction(interview, (14.1, 14.9), "", None)
    permissions = ["clipboard-read", "clipboard-write"]
    page = open_page(None, f"/r/{interview.pk}/read/", permissions=permissions)
    page.mouse.click(*locate_text(page, "bend"))
    wait_for_playback(page, 9)
    seek_paused(page, 12.5)
    wait_for_highlight(page, "belonged")

    page.get_by_role("link", name="The flood").click()
    wait_for_playback(page, 57.5)
    expect(page.locator("#chapters [aria-current]")).to_contain_text("The flood")
    seek_paused(page, 1)

    search_field = page.get_by_label("Find in this recording")
    search_field.fill("FLOOD")
    expect(page.locator("output")).to_have_text("1/2")
    search_field.press("Enter")
    expect(page.locator(".text .current-match")).to_have_text("flood")
    assert_accessible(page)
    search_field.fill("mlyn")
    expect(page.locator(".current-match")).to_have_text("mlýn")
    page.get_by_label("Czech").uncheck()
    expect(page.locator("output")).to_have_text("Not found")

    page.mouse.move(*locate_text(page, "river"))
    page.mouse.down()
    page.mouse.move(*locate_text(page, "belonged"))
    page.mouse.up()
    assert page.locator("audio").evaluate("audio => audio.paused")
    click_button(page, "Cite")
    click_button(page, "Copy the citation")
    expect(page.get_by_role("dialog")).to_contain_text("Copied.")
    assert_accessible(page)
    link = page.get_by_label("Link", exact=True).input_value()
    citation = page.evaluate("navigator.clipboard.readText()")
    assert citation.startswith("Ann: “river bend. It belonged”\n\nNarrator A. The mill. March 1984")
    assert citation.endswith(f", 0:08–0:13 (automatic transcript). {link}")

    # The link names times, so it survives a change of the words and of the paragraphs.
    with open_change_writer(interview.pk) as writer:
        segment = interview.segments.get(start=6)
        segment.speaker = None
        writer.update_segment(segment, build_segment(6.1, "", "Down by creek side.").words)
        writer.commit(Change.Kind.EDIT)
    page.goto(link)
    expect(page.locator("mark.cited")).to_have_text(["creek side.", "It belonged"])


def test_text_follows_the_audio_until_the_reader_scrolls_away(open_page, collection, audio_fields):
    segments = [build_segment(index, "אב"[index % 2], f"מילה{index}") for index in range(100)]
    recording = create_transcribed_recording(collection, segments, duration=140, **audio_fields)
    page = open_page(None, f"/r/{recording.pk}/read/?t=50#passage", **PHONE_OPTIONS)
    highlight = page.locator("#word-highlight")
    wait_for_highlight(page, "מילה50")
    expect(highlight).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    scroll_position = page.evaluate("scrollY")
    page.get_by_label("Find in this recording").press_sequentially("x")
    assert page.evaluate("scrollY") == scroll_position
    page.locator("audio").evaluate("audio => { audio.playbackRate = 4; }")
    page.touchscreen.tap(*locate_text(page, "מילה51"))
    page.wait_for_function("() => document.querySelector('audio').currentTime > 65")
    expect(highlight).to_be_in_viewport(timeout=2000)

    page.evaluate("scrollTo(0, 0)")
    page.wait_for_function("() => document.querySelector('audio').currentTime > 72")
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport(ratio=1, timeout=2000)
    click_button(page, "Back to what is playing")
    expect(highlight).to_be_in_viewport()


def test_page_reads_without_javascript_and_prints_only_content(open_page, interview):
    page = open_page(None, f"/r/{interview.pk}/read/", java_script_enabled=False)
    page.get_by_role("link", name="1:10").click()
    expect(page.locator(":target")).to_contain_text("How high?")
    expect(page.locator("audio")).to_have_attribute("src", f"/r/{interview.pk}/audio#t=70.000")
    expect(page.get_by_role("button", name="Cite")).to_be_hidden()

    page.emulate_media(media="print")
    for selector in (".site-header", "audio"):
        expect(page.locator(selector)).to_be_hidden()
    for text in ("CC BY 4.0", "Partly automatic", "Then came the flood."):
        expect(page.get_by_text(text)).to_be_visible()


def test_only_a_listed_site_shows_the_frame(open_page, interview, archive_site, tmp_path):
    interview.collection.embed_origins = [f"http://localhost:{archive_site}"]
    interview.collection.save()
    page = open_page(None, f"/r/{interview.pk}/read/?t=58")
    click_button(page, "Cite")
    (tmp_path / "index.html").write_text(page.locator("#passage-embed-code").input_value())

    page.goto(f"http://localhost:{archive_site}/")
    frame = page.frame_locator("iframe")
    expect(frame.locator("mark.cited")).to_have_text("Then came the flood.")
    frame.get_by_role("link", name="1:10").click()
    wait_for_playback(page.frames[1], 70)

    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.goto(f"http://127.0.0.1:{archive_site}/")
    expect(frame.locator("#transcript")).to_have_count(0)
    assert_accessible(open_page(None, f"/r/{interview.pk}/embed/", **PHONE_OPTIONS))


def test_exported_page_plays_from_a_directory(open_page, interview, tmp_path):
    page = open_page(None, f"/r/{interview.pk}/export/")
    with page.expect_download() as download:
        page.locator("button[value=html]").click()
    ZipFile(download.value.path()).extractall(tmp_path)
    page.context.set_offline(True)
    page.goto((tmp_path / "mill #1.html").as_uri() + "?t=6&end=8")
    expect(page.locator("mark.cited")).to_have_text("By the")
    page.mouse.click(*locate_text(page, "bend"))
    wait_for_playback(page, 9)
    assert_accessible(page)

    (tmp_path / "mill #1.m4a").unlink()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Keep the file “mill #1.m4a”")


@pytest.mark.verify
def test_video_follows_the_reading_page(open_page, recording):
    add_video(recording)
    publish_recording(recording)
    for suffix in ("read", "embed"):
        page = open_page(None, f"/r/{recording.pk}/{suffix}/?t=27")
        page.wait_for_function(READ_PICTURE_SCRIPT)
        wait_until(
            lambda page=page: (
                parse_picture(page.evaluate(READ_PICTURE_SCRIPT))
                == pytest.approx((27, 27), abs=0.1)
            ),
            20,
        )
        assert_accessible(page)
