"""Translations and notes in the editor."""

from playwright.sync_api import expect

from benchmarks.harness.waiting import wait_until
from tests.browser.axe import assert_accessible
from transcribe.tiers.models import Annotation


def focus_field(editor, line_text, word):
    editor.click_word(line_text, word)
    expect(editor.page.locator(".tier-field").first).to_be_visible()
    editor.press_keys("Tab")
    expect(editor.page.locator(".tier-field textarea:focus")).to_have_count(1)


def wait_for_texts(recording, *expected_texts):
    annotations = Annotation.objects.filter(tier__recording=recording).order_by("start")
    wait_until(lambda: tuple(annotations.values_list("text", flat=True)) == expected_texts, 30)


def test_translation_survives_an_outage_a_reload_and_a_second_user(
    open_editor, recording, volunteer, teammate
):
    editor = open_editor()
    page, first_field = editor.page, editor.page.get_by_label("Czech", exact=True).first
    editor.get_button("Translations and notes").click()
    page.get_by_label("New line under each sentence").fill("Czech")
    editor.get_button("Add").click()

    # The text stays in the browser while the server is unreachable.
    focus_field(editor, "Good evening", "evening")
    page.route(
        "**/annotations/",
        lambda route: route.abort() if route.request.method == "POST" else route.continue_(),
    )
    page.keyboard.type("Dobrý večer všem.")
    editor.press_keys("Enter")
    expect(page.locator(".tier-status").first).to_contain_text("There is no connection")
    editor.reload_page()
    expect(first_field).to_have_value("Dobrý večer všem.")

    other_editor = open_editor(teammate, viewport={"width": 390, "height": 800})
    focus_field(other_editor, "Good evening", "evening")
    other_editor.page.keyboard.type("Hezký večer.")
    other_editor.press_keys("Enter")
    wait_for_texts(recording, "Hezký večer.")

    page.unroute_all(behavior="wait")
    expect(page.locator(".tier-status").first).to_contain_text("changed this to: Hezký večer.")
    expect(first_field).to_have_value("Dobrý večer všem.")
    assert_accessible(page)
    editor.get_button("Save my text").click()
    wait_for_texts(recording, "Dobrý večer všem.")
    other_field = other_editor.page.get_by_label("Czech", exact=True).first
    expect(other_field).to_have_value("Dobrý večer všem.")

    # A save while typing keeps the focus, and the speech above a field is still editable.
    focus_field(editor, "The tapes", "tapes")
    page.keyboard.type("Pásky ")
    wait_for_texts(recording, "Dobrý večer všem.", "Pásky")
    page.keyboard.type("na policích")
    editor.press_keys("Enter")
    wait_for_texts(recording, "Dobrý večer všem.", "Pásky na policích")
    editor.click_word("Good evening", "welcome")
    editor.press_keys("F7")
    expect(page.locator(".cm-line").first).not_to_contain_text("room")
    expect(page.get_by_label("Czech", exact=True).nth(2)).to_have_value("Pásky na policích")
    expect(first_field).to_have_value("Dobrý večer všem.")

    editor.click_word("Good evening", "evening")
    editor.get_button("Translations and notes").click()
    revisions = page.locator("#tier-dialog li")
    expect(revisions).to_contain_text([volunteer.username, teammate.username])
    assert_accessible(page)
    page.get_by_label("Show “Czech”").uncheck()
    expect(page.locator(".tier-field")).to_have_count(0)
