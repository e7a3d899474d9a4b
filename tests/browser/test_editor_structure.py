"""Splitting, joining, reassigning and moving sentences, while a second user edits them."""

import pytest
from playwright.sync_api import expect

from aligner.alignment.time_adjustment import resize_word
from benchmarks.harness.waiting import wait_until
from tests.browser.editor import get_segment_with_word, get_word
from transcribe.corpus.models.change import Change
from transcribe.corpus.services.change_log import open_change_writer

WAVEFORM_PIXELS_PER_SECOND = 60


@pytest.fixture
def editors(open_editor, teammate):
    return open_editor(), open_editor(teammate)


def list_kinds(recording):
    changes = recording.changes.filter(author__isnull=False).order_by("revision")
    return list(changes.values_list("kind", flat=True))


def wait_for_kinds(recording, *kinds):
    wait_until(lambda: len(list_kinds(recording)) >= len(kinds), 30)
    assert list_kinds(recording) == list(kinds)


def test_split_and_join_carry_another_users_unsaved_text(editors, recording):
    editor, teammate_editor = editors
    teammate_editor.replace_word("Nobody knew", "voices", "Voices")
    editor.click_word("Nobody knew", "whose", click_count=2)
    editor.press_keys("ArrowLeft", "F7")
    expect(editor.current_line).to_have_text("whose voices they held.")
    wait_for_kinds(recording, "split")

    teammate_editor.trigger_poll()
    expect(teammate_editor.current_line).to_have_text("whose Voices they held.")
    teammate_editor.page.keyboard.type(",")
    editor.press_keys("Shift+F7")
    wait_for_kinds(recording, "split", "join")
    teammate_editor.press_keys("Enter")
    teammate_editor.expect_applied("Nobody knew whose Voices, they held.")

    editor.press_keys("Control+z")
    expect(editor.current_line).to_have_text("whose Voices, they held.")
    assert list_kinds(recording) == ["split", "join", "edit", "revert"]


def test_operations_made_offline_merge_with_an_edit_made_meanwhile(editors, recording):
    editor, teammate_editor = editors
    editor.page.route("**/api/recordings/*/operations/**", lambda route: route.abort())
    editor.click_word("Nobody knew", "whose", click_count=2)
    editor.press_keys("Shift+F2")
    editor.page.get_by_label("Somebody else").fill("Host")
    editor.press_keys("Enter")
    expect(editor.current_line).to_have_attribute("data-speaker", "Host")
    editor.click_word("voices they", "they", click_count=2)
    editor.press_keys("ArrowLeft", "F7")
    editor.get_button("Undo").click()
    editor.submit_correction("voices they", "held", "held!")
    editor.reload_page()
    expect(editor.page.locator("[data-speaker=Host]")).to_have_text("whose")

    teammate_editor.submit_correction("Nobody knew", "whose", "Whose")
    teammate_editor.expect_applied("Nobody knew")
    editor.page.unroute_all()
    editor.expect_applied("voices they held!")
    expect(editor.page.locator("[data-speaker=Host]")).to_have_text("Whose")
    teammate_editor.trigger_poll()
    expect(teammate_editor.page.locator("[data-speaker=Host]")).to_have_text("Whose")
    assert list_kinds(recording) == ["edit", "reassignment", "edit"]


def test_sentence_that_is_seconds_off_is_found_and_its_edge_dragged(
    open_editor, teammate, recording
):
    true_start = get_word(recording, "Nobody").start
    with open_change_writer(recording.pk) as writer:
        segment = get_segment_with_word(recording, "Nobody")
        words = [resize_word(word, word.start + 3, word.end + 3) for word in segment.words]
        writer.update_segment(segment, words, (words[0].start, words[-1].end))
        writer.commit(Change.Kind.ALIGNMENT)
    editor, teammate_editor = open_editor(), open_editor(teammate)
    teammate_editor.replace_word("Nobody knew", "voices", "Voices")

    editor.click_word("Nobody knew", "knew")
    editor.press_keys("Shift+F4", "Enter")
    expect(editor.page.locator("#toast")).to_contain_text("aligned again")
    assert get_word(recording, "Nobody").start == pytest.approx(true_start, abs=0.1)
    expect(editor.current_line).to_have_attribute("data-time", "0:13")

    segment.refresh_from_db()
    old_end = segment.end
    handle = editor.page.locator(".edge-handle.end").bounding_box()
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    editor.page.mouse.move(x, y)
    editor.page.mouse.down()
    editor.page.mouse.move(x + WAVEFORM_PIXELS_PER_SECOND / 2, y)
    editor.page.mouse.up()
    wait_for_kinds(recording, "retiming", "retiming")
    segment.refresh_from_db()
    assert segment.end == pytest.approx(old_end + 0.5, abs=0.05)

    teammate_editor.press_keys("Enter")
    teammate_editor.expect_applied("Nobody knew whose Voices")


def test_typing_over_a_sentence_boundary_is_one_edit(editors, recording):
    editor, teammate_editor = editors
    teammate_editor.replace_word("312 reels", "reels", "Reels")
    editor.click_word("Nobody knew", "held", click_count=2)
    editor.press_keys("ArrowLeft", *["Shift+ArrowRight"] * len("held. There are"))
    editor.page.keyboard.type("held; there are")
    editor.press_keys("Enter")
    editor.expect_applied("they held;")
    editor.expect_applied("there are 312")
    assert recording.edits.get().old_text == "held. There are"
    assert str(get_segment_with_word(recording, "held;")).endswith("they held;")

    teammate_editor.press_keys("Enter")
    teammate_editor.expect_applied("there are 312 Reels")
