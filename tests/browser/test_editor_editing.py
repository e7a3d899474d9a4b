import pytest
from playwright.sync_api import expect

from tests.browser.editor import get_segment_with_word, get_word
from tests.factories import create_user
from transcribe.accounts.models import Role


def test_enter_confirms_a_sentence_and_advances(open_editor, recording):
    editor = open_editor(start_time=14)
    expect(editor.get_button("Sentence is right")).to_be_visible()
    editor.press_keys("Enter")
    expect(editor.current_line).to_contain_text("312 reels")
    editor.wait_for_audio(
        f"!audio.paused && audio.currentTime > {get_word(recording, 'There').start}"
    )
    editor.expect_state("Nobody knew", "accepted")
    expect(editor.get_line("Nobody knew").locator(".automatic")).to_have_count(0)
    assert {word.origin for word in get_segment_with_word(recording, "voices").words} == {
        "confirmed"
    }


def test_only_the_selected_words_are_confirmed(open_editor):
    editor = open_editor()
    editor.click_word("Nobody knew", "voices", click_count=2)
    editor.get_button("Selection is right").click()
    expect(editor.get_line("Nobody knew").locator(".manual")).to_have_text(["voices"])


def test_select_all_neither_changes_nor_confirms_text(open_editor, recording):
    editor = open_editor()
    editor.press_keys("Control+a", "x", "Delete", "Enter")
    expect(editor.page.locator("#toast")).to_contain_text("Too many sentences")
    expect(editor.page.locator(".cm-line").first).to_contain_text("Good evening")
    expect(editor.page.locator("[data-state=unsent]")).to_have_count(0)
    assert not recording.edits.exists()


def test_editing_continues_while_verdicts_are_pending(open_editor, recording):
    editor = open_editor(start_time=25)
    blocked_routes = []
    editor.page.route("**/edits/?*", lambda route: blocked_routes.append(route))
    editor.submit_correction("You can hear", "doll", "dog")
    editor.press_keys("Enter")
    editor.replace_word("Every field", "scary", "skerr")
    editor.expect_state("a dog that", "sending")

    editor.page.unroute("**/edits/?*")
    editor.expect_applied("a dog that")
    editor.page.keyboard.type("y")
    expect(editor.current_line).to_contain_text("every skerry and")
    expect(editor.get_line("a dog that").locator(".automatic")).to_have_count(0)
    first, second = recording.edits.order_by("pk")
    assert (first.text, second.builds_on) == ("dog", first)


def test_rejected_edit_retains_its_text_and_can_be_disputed(open_editor, recording):
    editor = open_editor(start_time=25)
    doll = get_word(recording, "doll")
    editor.submit_correction("You can hear", "doll", "submarine")
    expect(editor.page.locator(".problem")).to_have_text("submarine")

    editor.get_button("Play that spot").click()
    editor.wait_for_audio(f"!audio.paused && Math.abs(audio.currentTime - {doll.start}) < 0.3")
    editor.get_button("Fix it").click()
    assert editor.page.evaluate("getSelection().toString()") == "submarine"

    editor.get_button("Send to a reviewer").click()
    editor.expect_state("a submarine that", "disputed")
    assert recording.edits.get().in_review

    second_editor = open_editor(start_time=25)
    second_editor.expect_state("a submarine that", "disputed")
    second_editor.get_button("Take it back").click()
    expect(second_editor.get_line("a doll that")).to_be_visible()
    expect(editor.get_line("a doll that")).to_be_visible()
    assert recording.edits.get().dismissed


def test_caret_position_is_preserved_when_typing_above_a_verdict_card(open_editor):
    editor = open_editor(start_time=25)
    editor.submit_correction("You can hear", "doll", "submarine")
    editor.expect_state("a submarine that", "rejected")
    editor.replace_word("You can hear", "out", "in")
    editor.press_keys("ArrowRight", "ArrowRight")
    editor.page.keyboard.type("So ")
    expect(editor.get_line("You can hear")).to_contain_text("to be let in.")
    expect(editor.current_line).to_contain_text("So Then, a woman")


def test_respelling_makes_an_irregular_spelling_pass(open_editor, recording):
    editor = open_editor(start_time=25)
    editor.submit_correction("You can hear", "kettle", "Xzibitsvy")
    editor.get_button("How is it pronounced?").click()
    editor.page.get_by_label("It sounds like").fill("kettle")
    editor.press_keys("Enter")
    editor.expect_applied("a Xzibitsvy, a clock")
    assert get_word(recording, "Xzibitsvy,").phones[0].symbol == "k"


def test_speech_is_removed_and_added_again_in_the_gap(open_editor, recording):
    editor = open_editor(start_time=14)
    sentence = get_segment_with_word(recording, "voices")
    editor.press_keys("Shift+End", "Delete", "Enter")
    editor.expect_state("Nothing is said here", "rejected")
    editor.get_button("Discard my text").click()
    expect(editor.current_line).to_have_text("Nobody knew whose voices they held.")

    recording.segments.filter(pk=sentence.pk).update(removed=True)
    editor.reload_page()
    editor.click_word("They had lain", "heap")
    editor.get_button("Add missing speech").click()
    expect(editor.current_line).to_have_text("Type what you hear")
    editor.page.keyboard.type("Nobody knew whose voices they held.")
    editor.press_keys("Enter")
    editor.expect_applied("Nobody knew")
    expect(editor.get_line("Nobody knew")).to_have_count(1)
    assert get_segment_with_word(recording, "voices").start == pytest.approx(
        sentence.start, abs=0.3
    )


def test_speakers_are_set_and_renamed(open_editor):
    editor = open_editor(start_time=14)
    editor.get_button("Who is speaking?").click()
    editor.page.get_by_label("Somebody else").fill("Speaker 2")
    editor.press_keys("Enter")
    expect(editor.get_line("Nobody knew")).to_have_attribute("data-speaker", "Speaker 2")

    editor.get_button("Who is speaking?").click()
    editor.page.get_by_label("Rename this speaker everywhere").fill("<b>Morag")
    editor.press_keys("Enter")
    expect(editor.get_line("Nobody knew")).to_have_attribute("data-speaker", "<b>Morag")


def test_word_panel_shows_properties_and_history(open_editor, volunteer):
    editor = open_editor(start_time=25)
    editor.submit_correction("You can hear", "doll", "dog")
    editor.expect_applied("a dog that")
    editor.press_keys("F2")
    panel = editor.page.locator("#word-panel")
    expect(panel.locator("dt")).to_contain_text(["Wordform", "Respelling", "Time", "Confidence"])
    expect(panel).to_contain_text("Manual, typed")
    change = panel.locator("li", has_text=volunteer.username)
    expect(change.locator("del, ins")).to_have_text(["doll", "dog"])

    editor.click_word("You can hear", "kettle")
    expect(panel.locator(".title")).to_have_text("kettle,")
    expect(panel).to_contain_text("Automatic")


def test_shortcut_selects_the_next_uncertain_words(open_editor):
    editor = open_editor()
    first, second = editor.page.locator("#editor .low-confidence").all_text_contents()[:2]
    editor.press_keys("F8")
    selected_text = editor.page.evaluate("getSelection().toString()")
    assert selected_text.startswith(first)
    editor.press_keys("F8")
    assert second in selected_text + editor.page.evaluate("getSelection().toString()")
    editor.press_keys("Shift+F8")
    assert editor.page.evaluate("getSelection().toString()") == selected_text


def test_right_to_left_text_has_rtl_direction(open_editor):
    editor = open_editor(start_time=14)
    editor.press_keys("Shift+End")
    editor.page.keyboard.type("שלום עולם טוב")
    expect(editor.current_line).to_have_css("direction", "rtl")
    expect(editor.get_line("312 reels")).to_have_css("direction", "ltr")
    editor.press_keys("ArrowRight", "ArrowRight", "ArrowRight")
    editor.page.keyboard.type("מאוד ")
    expect(editor.current_line).to_have_text("שלום עולם מאוד טוב")


def test_ime_composition_is_not_interrupted(open_editor, recording, teammate):
    editor, teammate_editor = open_editor(start_time=25), open_editor(teammate, start_time=25)
    devtools = editor.page.context.new_cdp_session(editor.page)

    def set_composition(text):
        end = len(text)
        devtools.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": end, "selectionEnd": end}
        )

    editor.click_word("You can hear", "kettle", click_count=2)
    set_composition("や")
    with editor.page.expect_response(
        lambda response: "transcript" in response.url and response.json()["segments"]
    ):
        teammate_editor.submit_correction("You can hear", "doll", "dog")
    set_composition("やか")
    set_composition("やかん")
    # The Enter key event that selects an IME candidate.
    enter_event = {
        "type": "rawKeyDown",
        "key": "Enter",
        "code": "Enter",
        "windowsVirtualKeyCode": 229,
    }
    devtools.send("Input.dispatchKeyEvent", enter_event)
    devtools.send("Input.insertText", {"text": "薬缶"})
    expect(editor.current_line).to_contain_text("hear a 薬缶, a clock, and a dog that")
    editor.expect_state("薬缶", "unsent")
    assert recording.edits.count() == 1


def test_listener_can_play_but_not_type(open_editor, collection):
    editor = open_editor(create_user("listener", collection, Role.LISTENER), start_time=14)
    expect(editor.page.locator("#read-only-notice")).to_be_visible()
    editor.page.keyboard.type("x")
    expect(editor.current_line).to_have_text("Nobody knew whose voices they held.")
    expect(editor.get_button("Add missing speech")).to_be_hidden()
    editor.press_keys("Enter")
    editor.wait_for_audio("!audio.paused && audio.currentTime > 17")
