from playwright.sync_api import expect

from audio.clips import encode_wav_clip
from tests.browser.axe import assert_accessible
from tests.browser.pages import click_button
from tests.demo_recording import load_demo_audio

LATE_CUES = """WEBVTT

NOTE Typed from the second reel.

00:02.100 --> 00:04.900
<v Ann>Nobody knew whose voices they held.

00:05.900 --> 00:08.700
<v Ben>There are 312 reels in all.

00:40.000 --> 00:42.000
<v Ben>Subtitles by &lt;b&gt;Zebra.
"""
TYPED_TEXT = """Oral history of the reel room

Date: 3 May 1984
Location: The cellar

ANN: Good evening, and welcome
BEN: to the reel room.
"""


def test_upload_page_shows_what_was_read_and_corrected(open_page, collection, owner, tmp_path):
    (tmp_path / "side.wav").write_bytes(encode_wav_clip(load_demo_audio(), 13.3, 20))
    (tmp_path / "side.vtt").write_text(LATE_CUES)
    (tmp_path / "typed.wav").write_bytes(encode_wav_clip(load_demo_audio(), 0, 3.2))
    (tmp_path / "typed.txt").write_text(TYPED_TEXT)
    (tmp_path / "lost.sbv").write_text("0:00:00.000,0:00:01.000\nHello.\n")
    page = open_page(owner, collection.get_absolute_url(), viewport={"width": 390, "height": 800})
    page.get_by_label("Drop recordings here").set_input_files(sorted(tmp_path.iterdir()))
    click_button(page, "Upload")

    timed_row, typed_row, lost_row = (
        page.locator(".uploads > li").nth(index) for index in range(3)
    )
    expect(timed_row).to_contain_text("Format: WebVTT. Segments: 3.")
    expect(timed_row.locator("blockquote")).to_contain_text("Ann: Nobody knew whose voices")
    expect(typed_row.locator("p", has_text="Set aside").first).to_contain_text("The cellar")
    expect(lost_row).to_contain_text("No recording of the same name")
    expect(timed_row).to_contain_text("s late, and were corrected", timeout=180_000)
    expect(timed_row).to_contain_text("Words after the audio's end at 0:06")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert_accessible(page)
