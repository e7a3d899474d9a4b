"""Comments in the editor, and on the pages that need no JavaScript."""

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.editor import get_segment_with_word, get_word
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.restrictions.services.restrictions import create_restriction


def test_comment_survives_an_outage_and_a_reviewer_resolves_it(open_editor, recording, owner):
    editor = open_editor()
    page, dialog = editor.page, editor.page.get_by_role("dialog")
    editor.click_word("shelves", "shelves", click_count=2)
    editor.get_button("Comments").click()
    expect(dialog.locator(".speech")).to_have_text("shelves")
    page.keyboard.type("Shelves or <b>selves</b>?")
    page.context.set_offline(True)
    editor.get_button("Send").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Your text is kept here")
    assert_accessible(page)
    page.context.set_offline(False)
    expect(dialog.locator(".comment")).to_contain_text("Shelves or <b>selves</b>?")
    expect(dialog).not_to_contain_text("no connection")
    editor.get_button("Close").click()
    expect(page.locator(".cm-line:has(+ .comment-marker)")).to_contain_text("shelves")
    assert_accessible(page)
    word = get_word(recording, "shelves")
    assert abs(recording.comments.get().start - word.start) < 0.01

    reviewer = open_editor(owner, word.start, viewport={"width": 360, "height": 740})
    reviewer.page.locator(".comment-marker button").click()
    reviewer.get_button("Reply").click()
    reviewer.page.keyboard.type("Shelves.")
    assert_accessible(reviewer.page)
    reviewer.get_button("Send").click()
    expect(reviewer.page.locator(".comment")).to_have_count(2)
    reviewer.get_button("Resolve").click()
    expect(reviewer.page.locator(".comment-marker")).to_have_count(0)
    editor.get_button("Comments").click()
    expect(dialog).to_contain_text("Resolved comments")

    create_restriction(recording, (word.start, word.end), "", owner)
    editor.trigger_poll()
    expect(dialog.locator(".comment")).to_have_count(0)


def test_reader_without_javascript_gets_an_answer(open_page, recording, owner):
    collection = recording.collection
    collection.visibility = Visibility.LISTEN
    collection.save()
    Recording.objects.filter(pk=recording.pk).update(status=Recording.Status.PUBLISHED)
    segment = get_segment_with_word(recording, "shelves")
    form_url = f"/r/{recording.pk}/comments/?start={segment.start}&end={segment.end}"
    reader = open_page(None, form_url, java_script_enabled=False)
    expect(reader.locator(".speech")).to_have_text(str(segment))
    reader.get_by_label("Your comment or question").fill("Which shelves?")
    reader.get_by_role("button", name="Send").click()
    expect(reader.get_by_role("status")).to_contain_text("A reviewer will read")

    page = open_page(owner, f"/c/{collection.slug}/comments/")
    assert_accessible(page)
    page.get_by_role("link", name="Reply").click()
    page.get_by_label("Your reply").fill("The chapel's.")
    page.get_by_role("button", name="Send").click()
    page.get_by_role("button", name="Resolve").click()
    expect(page.get_by_role("status")).to_have_text("The comment is resolved.")
    assert_accessible(page)

    reader.reload()
    expect(reader.locator(".comment").last).to_contain_text("The chapel's.")
    expect(reader.locator("main")).not_to_contain_text(owner.username)
    expect(reader.locator(".badge")).to_have_text("Resolved")


def test_player_buttons_stay_on_one_line_on_a_phone(open_editor):
    for locale in ("en", "cs"):
        page = open_editor(viewport={"width": 320, "height": 640}, locale=locale).page
        controls = page.locator(".transport > *").all()
        boxes = [control.bounding_box() for control in controls]
        assert all(box["x"] + box["width"] <= 320 for box in boxes)
        assert max(box["y"] for box in boxes) - min(box["y"] for box in boxes) < 10
        for label in page.locator(".transport button span:visible").all():
            assert label.bounding_box()["height"] < 24
