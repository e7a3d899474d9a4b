import re
import wave

import pytest
from playwright.sync_api import expect

from tests.browser.editor import get_segment_with_word, get_word

# Records the playback time of each pause event.
RECORD_PAUSE_TIMES_SCRIPT = """() => {
    window.pauses = [];
    addEventListener('pause', event => pauses.push(event.target.currentTime), true);
}"""
# Connects an analyzer to the Web Audio output.
ATTACH_ANALYZER_SCRIPT = """
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (target) {
        if (target instanceof AudioDestinationNode) {
            window.analyzer = new AnalyserNode(this.context, {fftSize: 32768});
            connect.call(this, analyzer);
        }
        return connect.call(this, target);
    };
"""
MEASURE_LOUDNESS_SCRIPT = """() => {
    const samples = new Float32Array(analyzer.fftSize);
    analyzer.getFloatTimeDomainData(samples);
    return 10 * Math.log10(samples.reduce((sum, x) => sum + x * x, 0));
}"""


def test_click_seeks_and_the_url_stores_the_position(open_editor, recording):
    editor = open_editor()
    kettle = get_word(recording, "kettle,")
    editor.click_word("You can hear", "kettle")
    assert editor.get_audio_property("currentTime") == pytest.approx(kettle.start, abs=0.01)
    expect(editor.page).to_have_url(re.compile(rf"\?t={int(kettle.start)}"))
    editor.reload_page()
    assert editor.get_audio_property("currentTime") == pytest.approx(kettle.start, abs=0.06)
    expect(editor.current_line).to_contain_text("kettle")

    editor.press_keys("Alt+ArrowUp")
    assert editor.get_audio_property("currentTime") == pytest.approx(kettle.start - 3, abs=0.06)


def test_text_scrolls_with_playback(open_editor):
    editor = open_editor(start_time=17, viewport={"width": 1280, "height": 520})
    editor.page.get_by_label("Speed").select_option("2")
    assert (
        editor.get_audio_property("playbackRate"),
        editor.get_audio_property("preservesPitch"),
    ) == (2, True)
    editor.get_button("Play").click()
    editor.wait_for_audio("audio.currentTime > 32")
    line = editor.get_line("Then, a woman").bounding_box()
    assert 0 < line["y"] < editor.page.locator("#player-bar").bounding_box()["y"] - line["height"]


@pytest.mark.alone
def test_replay_and_loop_stop_at_the_end_of_the_selection(open_editor, recording):
    editor = open_editor()
    word = get_word(recording, "voices")
    editor.page.evaluate(RECORD_PAUSE_TIMES_SCRIPT)
    editor.click_word("Nobody knew", "voices", click_count=2)
    editor.press_keys("Shift+Enter")
    editor.page.wait_for_function("() => pauses.length == 1")
    expect(editor.get_button("Play")).to_be_visible()

    editor.press_keys("Alt+Enter")
    expect(editor.get_button("Loop")).to_have_attribute("aria-pressed", "true")
    editor.page.wait_for_function("() => pauses.length == 4")
    # Use the smallest overshoot, since a loaded machine can delay any one timer.
    overshoots = [pause - word.end for pause in editor.page.evaluate("pauses")]
    assert -0.01 < min(overshoots) < 0.06

    editor.get_button("Loop").click()
    editor.wait_for_audio(f"audio.currentTime > {word.end + 1}")


@pytest.mark.alone
def test_typing_pauses_and_saving_resumes_with_a_rewind(open_editor):
    editor = open_editor(start_time=25)
    editor.press_keys("Escape")
    editor.replace_word("You can hear", "doll", "dog")
    assert editor.get_audio_property("paused")
    pause_time = editor.get_audio_property("currentTime")
    editor.page.evaluate(
        "addEventListener('seeking', event => window.resumeTime = event.target.currentTime, true)"
    )
    editor.press_keys("Enter")
    editor.wait_for_audio("!audio.paused && window.resumeTime")
    assert editor.page.evaluate("resumeTime") == pytest.approx(pause_time - 1.5, abs=0.2)


def test_waveform_seeks_selects_and_downloads_a_clip(open_editor):
    editor = open_editor()
    page, box = editor.page, editor.page.locator("#waveform").bounding_box()
    left, y, pixels_per_second = box["x"], box["y"] + 10, 60
    page.mouse.click(left + 5 * pixels_per_second, y)
    assert editor.get_audio_property("currentTime") == pytest.approx(5, abs=0.02)

    page.mouse.move(left + 2 * pixels_per_second, y)
    page.mouse.down()
    page.mouse.move(left + 3.5 * pixels_per_second, y, steps=3)
    page.mouse.up()
    editor.wait_for_audio("audio.paused && Math.abs(audio.currentTime - 3.5) < 0.3")

    editor.get_button("Download").click()
    with page.expect_download() as clip_download:
        page.get_by_role("link", name="Clip from 0:02 to 0:04").click()
    with wave.open(str(clip_download.value.path())) as wav_file:
        assert wav_file.getnframes() / wav_file.getframerate() == pytest.approx(1.5, abs=0.02)
    with page.expect_download() as recording_download:
        page.get_by_role("link", name="Whole recording").click()
    assert recording_download.value.path().read_bytes().startswith(b"OggS")


def test_checked_speech_is_marked_on_the_waveform(open_editor, recording):
    editor = open_editor()
    sentence = get_segment_with_word(recording, "voices")
    get_band_alpha_script = """time => {
        const canvas = document.querySelector('#waveform canvas');
        return canvas.getContext('2d').getImageData(time * 60, canvas.height - 2, 1, 1).data[3];
    }"""
    middle = (sentence.start + sentence.end) / 2
    assert editor.page.evaluate(get_band_alpha_script, middle) == 0
    editor.click_word("Nobody knew", "voices")
    editor.press_keys("Enter", "Escape")
    editor.expect_state("Nobody knew", "accepted")
    assert editor.page.evaluate(get_band_alpha_script, middle) == 255


def test_volume_boost_increases_loudness_and_is_persisted(open_editor):
    editor = open_editor()
    page = editor.page
    page.add_init_script(ATTACH_ANALYZER_SCRIPT)
    editor.reload_page()
    page.evaluate(RECORD_PAUSE_TIMES_SCRIPT)
    editor.click_word("Nobody knew", "voices", click_count=2)

    def measure_loudness(**sliders):
        editor.get_button("Sound settings").click()
        for name, decibels in sliders.items():
            page.locator(f"[name={name}]").fill(str(decibels))
        editor.press_keys("Escape")
        page.evaluate("pauses = []")
        editor.get_button("Replay").click()
        page.wait_for_function("() => pauses.length")
        return page.evaluate(MEASURE_LOUDNESS_SCRIPT)

    baseline_decibels = measure_loudness(bass=-18, middle=-18, clarity=-18, treble=-18)
    assert measure_loudness(boost=12) - baseline_decibels == pytest.approx(12, abs=5)
    editor.reload_page()
    expect(page.locator("[name=boost]")).to_have_value("12")


def test_find_bar_locates_text_outside_the_viewport(open_editor, recording):
    editor = open_editor(viewport={"width": 400, "height": 600})
    expect(editor.get_line("grandchild")).to_have_count(0)
    editor.press_keys("Control+f")
    editor.page.keyboard.type("GRANDCH")
    expect(editor.page.locator("#find-bar output")).to_have_text("1 match")
    expect(editor.page.locator(".search-match")).to_be_in_viewport()
    start = get_word(recording, "grandchild").start
    assert editor.get_audio_property("currentTime") == pytest.approx(start, abs=0.01)
