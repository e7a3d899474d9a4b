"""Every conflict shows a card that resolves it, without the loss of other corrections."""

import pytest
from playwright.sync_api import expect

from tests.browser.editor import get_segment_with_word, get_word

SENTENCE = "Nobody knew whose voices they held."
WAVEFORM_PIXELS_PER_SECOND = 60


@pytest.fixture
def missing_segment(recording):
    segment = get_segment_with_word(recording, "voices")
    recording.segments.filter(pk=segment.pk).update(removed=True)
    return segment


def drag_over_waveform(editor, start, end):
    playhead = editor.page.locator("#waveform .playhead").bounding_box()
    origin = playhead["x"] - editor.get_audio_property("currentTime") * WAVEFORM_PIXELS_PER_SECOND
    y = playhead["y"] + playhead["height"] / 2
    editor.page.mouse.move(origin + start * WAVEFORM_PIXELS_PER_SECOND, y)
    editor.page.mouse.down()
    editor.page.mouse.move(origin + end * WAVEFORM_PIXELS_PER_SECOND, y)
    editor.page.mouse.up()


def type_new_speech(editor, text):
    editor.get_button("Add missing speech").click()
    expect(editor.current_line).to_have_text("Type what you hear")
    editor.page.keyboard.type(text)


def test_speech_that_overlaps_the_next_sentence_is_saved_in_the_gap(
    open_editor, recording, missing_segment
):
    editor = open_editor(start_time=missing_segment.start)
    drag_over_waveform(
        editor, missing_segment.start - 0.1, get_word(recording, "There").start + 0.5
    )
    type_new_speech(editor, SENTENCE)
    editor.press_keys("Enter")
    expect(editor.verdict_card).to_contain_text("already has text")

    editor.reload_page()
    expect(editor.verdict_card.locator("dd")).to_contain_text(["312 reels", SENTENCE])
    editor.get_button("Save mine").click()
    editor.expect_applied("Nobody knew")
    assert (
        get_segment_with_word(recording, "voices").pk
        != get_segment_with_word(recording, "There").pk
    )


def test_two_users_add_the_same_sentence(open_editor, recording, teammate, missing_segment):
    editor = open_editor(start_time=missing_segment.start + 1)
    teammate_editor = open_editor(teammate, start_time=15)
    type_new_speech(editor, SENTENCE.replace(".", "!"))
    type_new_speech(teammate_editor, SENTENCE)
    teammate_editor.press_keys("Enter")
    teammate_editor.expect_applied("Nobody knew")
    editor.press_keys("Enter")
    expect(editor.verdict_card.locator("mark")).to_have_text(["held.", "held!"])

    editor.get_button("Save mine").click()
    editor.expect_applied("they held!")
    expect(editor.get_line("Nobody knew")).to_have_count(1)
    assert get_word(recording, "held!").manual


def test_accepting_the_server_text_retains_other_corrections(open_editor, recording, teammate):
    editor, teammate_editor = open_editor(start_time=25), open_editor(teammate, start_time=25)
    editor.replace_word("You can hear", "doll", "Dog")
    editor.replace_word("You can hear", "kettle", "Kettle")
    teammate_editor.submit_correction("You can hear", "doll", "dog")
    teammate_editor.expect_applied("a dog that")
    editor.trigger_poll()
    editor.get_button("Keep theirs").click()
    expect(editor.current_line).to_contain_text("a Kettle, a clock, and a dog that")
    editor.press_keys("Enter")
    editor.expect_applied("a dog that")
    assert get_word(recording, "Kettle,").manual


def test_identical_correction_is_not_a_conflict(open_editor, teammate):
    editor, teammate_editor = open_editor(start_time=25), open_editor(teammate, start_time=25)
    editor.page.context.set_offline(True)
    editor.submit_correction("You can hear", "doll", "dog")
    teammate_editor.submit_correction("You can hear", "doll", "dog")
    teammate_editor.expect_applied("a dog that")
    editor.page.context.set_offline(False)
    expect(editor.page.locator("#toast")).to_contain_text("Somebody else corrected")
    editor.expect_state("a dog that", "unchecked")
    expect(editor.verdict_card).to_have_count(0)
