"""An open editor applies a restriction without a reload."""

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.editor import get_segment_with_word, get_word
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction

# Plays half a second from `start`, and returns the peak amplitude that the element produced.
MEASURE_PEAK_SCRIPT = """async start => {
    const audio = document.querySelector('audio');
    if (!window.analyzer) {
        const context = new AudioContext();
        window.analyzer = new AnalyserNode(context, {fftSize: 8192});
        context.createMediaElementSource(audio).connect(analyzer).connect(context.destination);
    }
    audio.currentTime = start;
    await audio.play();
    while (audio.currentTime < start + 0.5) await new Promise(resolve => setTimeout(resolve, 10));
    const samples = new Float32Array(analyzer.fftSize);
    analyzer.getFloatTimeDomainData(samples);
    audio.pause();
    return Math.max(...samples.map(Math.abs));
}"""


def test_restriction_silences_and_marks_the_passage_until_lifted(open_editor, recording):
    sentence, word = get_segment_with_word(recording, "kettle,"), get_word(recording, "voices")
    speech_time = get_word(recording, "kettle,").start - 0.2
    editor = open_editor(start_time=25)
    editor.replace_word("You can hear", "doll", "dog")
    assert editor.page.evaluate(MEASURE_PEAK_SCRIPT, speech_time) > 0.01

    restriction = create_restriction(recording, (sentence.start, sentence.end), "", None)
    create_restriction(recording, (word.start, word.end), "", None)
    editor.trigger_poll()
    expect(editor.page.locator(".restricted")).to_have_count(2)
    expect(editor.page.locator(".cm-line .restricted")).to_contain_text("Restricted from 0:1")
    expect(editor.page.locator("#editor")).not_to_contain_text("kettle")
    expect(editor.page.locator("#toast")).to_contain_text("put aside")
    assert editor.page.evaluate(MEASURE_PEAK_SCRIPT, speech_time) < 1e-3
    assert_accessible(editor.page)

    lift_restriction(restriction, None)
    editor.trigger_poll()
    editor.expect_state("a dog that", "unsent")
    assert editor.page.evaluate(MEASURE_PEAK_SCRIPT, speech_time) > 0.01


def test_withdrawal_stops_a_tab_that_plays_in_the_background(open_editor, recording):
    editor = open_editor()
    editor.get_button("Play").click()
    editor.wait_for_audio("audio.currentTime > 0")
    editor.page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    create_restriction(recording, None, "", None)
    editor.wait_for_audio("audio.paused && !audio.buffered.length")
    expect(editor.page.locator("#transcript-notice")).to_have_text(
        "This recording is no longer available."
    )
    expect(editor.page.locator("#editor")).to_be_hidden()
