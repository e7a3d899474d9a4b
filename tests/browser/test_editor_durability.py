"""Typed text is never lost, sent twice or overwritten."""

from playwright.sync_api import expect

from tests.browser.editor import EditorPage, get_word
from tests.factories import PASSWORD
from transcribe.corpus.models import Recording


def test_unsent_text_survives_a_reload_and_the_back_button(open_editor):
    editor = open_editor(start_time=25)
    editor.replace_word("You can hear", "doll", "dog")
    editor.reload_page()
    editor.expect_state("a dog that", "unsent")

    editor.page.get_by_role("link", name="Doslova").click()
    editor.page.wait_for_url("/")
    editor.page.go_back()
    editor.expect_state("a dog that", "unsent")

    editor.click_word("You can hear", "kettle")
    editor.get_button("Discard").click()
    expect(editor.current_line).to_contain_text("a doll that")
    editor.press_keys("Control+z")
    expect(editor.current_line).to_contain_text("a dog that")


def test_two_tabs_both_retain_their_text(open_editor):
    first_editor = open_editor(start_time=25)
    tab = first_editor.page.context.new_page()
    tab.goto(first_editor.page.url)
    second_editor = EditorPage(tab)
    first_editor.replace_word("You can hear", "doll", "dove")
    second_editor.replace_word("You can hear", "doll", "dog")
    tab.close()
    first_editor.reload_page()
    first_editor.expect_state("a dog that", "unsent")
    first_editor.expect_state("a dove that", "orphaned")


def test_edit_is_sent_after_the_connection_returns(open_editor, recording):
    editor = open_editor(start_time=25)
    editor.page.context.set_offline(True)
    editor.submit_correction("You can hear", "doll", "dog")
    expect(editor.page.locator("#sync-warning")).to_contain_text("No connection")
    editor.page.context.set_offline(False)
    editor.expect_applied("a dog that")
    expect(editor.page.locator("#sync-warning")).to_be_empty()
    assert recording.edits.count() == 1


def test_lost_response_creates_no_duplicate_edit(open_editor, recording):
    editor = open_editor(start_time=25)

    def drop_response(route):
        route.fetch()
        route.abort()

    editor.page.route("**/edits/?*", drop_response)
    editor.submit_correction("You can hear", "doll", "dog")
    expect(editor.page.locator("#sync-warning")).to_contain_text("No connection")
    editor.page.unroute_all(behavior="wait")
    editor.reload_page()
    editor.expect_applied("a dog that")
    assert recording.edits.count() == 1


def test_edit_is_sent_after_logging_in_again(open_editor, recording, volunteer):
    editor = open_editor(start_time=25)
    page = editor.page
    page.context.clear_cookies(name="sessionid")
    editor.submit_correction("You can hear", "doll", "dog")
    page.get_by_role("link", name="Log in again").click()
    page.locator("[name=login]").fill(volunteer.username)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    EditorPage(page).expect_applied("a dog that")
    assert recording.edits.get().author == volunteer


def test_failed_request_retains_its_text_for_a_retry(open_editor, recording):
    editor = open_editor(start_time=25)
    editor.replace_word("You can hear", "doll", "dog")
    Recording.objects.filter(pk=recording.pk).update(locked=True)
    editor.press_keys("Enter")
    expect(editor.verdict_card).to_contain_text("locked")
    Recording.objects.filter(pk=recording.pk).update(locked=False)
    editor.get_button("Try again").click()
    editor.expect_applied("a dog that")


def test_remote_edit_appears_without_moving_the_caret(open_editor, teammate):
    editor, teammate_editor = open_editor(start_time=93), open_editor(teammate, start_time=93)
    editor.replace_word("People told", "cup", "cu")
    teammate_editor.submit_correction("People told", "fetch", "thatch")
    expect(editor.current_line).to_contain_text("how to thatch a roof, went to cu peat")
    editor.page.keyboard.type("t")
    editor.press_keys("Enter")
    editor.expect_applied("to cut peat")
    expect(teammate_editor.current_line).to_contain_text("how to thatch a roof, went to cut peat")


def test_conflict_shows_both_texts(open_editor, recording, teammate):
    editor, teammate_editor = open_editor(start_time=25), open_editor(teammate, start_time=25)
    editor.replace_word("You can hear", "doll", "Dog")
    teammate_editor.submit_correction("You can hear", "doll", "dog")
    expect(editor.verdict_card.locator("mark")).to_have_text(["dog", "Dog"])
    editor.press_keys("Enter")
    expect(editor.get_button("Play the sentence")).to_be_focused()
    assert recording.edits.count() == 1

    editor.get_button("Save mine").click()
    editor.expect_applied("that wants")
    assert get_word(recording, "Dog").manual


def test_edit_that_reaches_the_server_second_is_a_conflict(open_editor, recording, teammate):
    editor, teammate_editor = open_editor(start_time=25), open_editor(teammate, start_time=25)
    editor.page.context.set_offline(True)
    editor.submit_correction("You can hear", "doll", "Dog")
    teammate_editor.submit_correction("You can hear", "doll", "dog")
    teammate_editor.expect_applied("a dog that")
    editor.page.context.set_offline(False)
    expect(editor.verdict_card.locator("mark")).to_have_text(["dog", "Dog"])
    assert sorted(edit.state for edit in recording.edits.all()) == ["accepted", "conflict"]

    editor.get_button("Keep theirs").click()
    assert "a dog that" in editor.current_line.text_content()
    expect(editor.verdict_card).to_have_count(0)
