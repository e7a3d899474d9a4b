"""Chapters in the editor."""

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.editor import EditorPage, get_segment_with_word
from transcribe.chapters.selectors import list_chapters
from transcribe.chapters.services import Content, update_chapter
from transcribe.corpus.models.collection import Visibility


def test_chapter_survives_a_reload_a_conflict_and_its_deletion(open_editor, recording, teammate):
    editor = open_editor()
    page, dialog = editor.page, editor.page.get_by_role("dialog")
    editor.click_word("shelves", "shelves")
    page.locator("#open-chapters").click()
    dialog.get_by_role("button", name="Start a chapter at").click()
    page.keyboard.type("The tapes")
    dialog.get_by_label("Synopsis").fill("Where they were found.")
    editor.reload_page()
    page.get_by_role("button", name="Chapters Unsaved").click()
    expect(dialog.get_by_label("Title")).to_have_value("The tapes")
    editor.get_button("Save the chapter").click()
    expect(dialog.get_by_role("status")).to_have_text("The chapter is saved.")
    chapter = recording.chapters.get()
    assert chapter.start == round(get_segment_with_word(recording, "shelves").start, 3)

    editor.get_button("Change").click()
    dialog.get_by_label("Title").fill("The old tapes")
    update_chapter(chapter, teammate, Content(chapter.start, "Reels"), base_version=1)
    editor.get_button("Save the chapter").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Reels")
    assert [item.title for item in list_chapters(recording)] == ["Reels"]
    assert_accessible(page)
    editor.get_button("Save mine instead").click()
    expect(dialog.locator(".note-body .title")).to_have_text("The old tapes")

    editor.get_button("Delete").click()
    expect(dialog).to_contain_text("There are no chapters yet.")
    dialog.get_by_text("Earlier versions and deleted chapters").click()
    dialog.locator("li", has_text="Reels").get_by_role("button", name="Restore").click()
    expect(dialog.locator(".note-body .title")).to_have_text("Reels")
    assert_accessible(page)
    dialog.get_by_role("button", name="Go to").click()
    expect(page.locator(".chapter-marker + .cm-line.current")).to_contain_text("shelves")

    # Typing directly below the heading changes only that line.
    editor.press_keys("Home")
    page.keyboard.type("So ")
    expect(page.locator(".chapter-marker + .cm-line")).to_contain_text("So ")
    expect(page.locator(".cm-line[data-state=unsent]")).to_have_count(1)


def test_reviewer_approves_the_chapter_of_a_guest(open_editor, open_page, recording, owner):
    collection = recording.collection
    collection.visibility = Visibility.ANYONE
    collection.save()
    editor = open_editor(None, viewport={"width": 360, "height": 740})
    editor.get_button("Tools").click()
    editor.get_button("Chapters").click()
    editor.page.get_by_role("button", name="Start a chapter at 0:00").click()
    editor.page.keyboard.type("Greetings to all who came to the hall tonight\n")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Waiting for a reviewer")
    assert_accessible(editor.page)
    assert list_chapters(recording) == []
    editor.get_button("Close").click()

    page = open_page(owner, f"/c/{collection.slug}/comments/")
    page.get_by_role("link", name="Greetings").click()
    EditorPage(page).get_button("Approve").click()
    expect(page.get_by_role("dialog")).to_contain_text("The chapter is approved.")
    assert len(list_chapters(recording)) == 1
