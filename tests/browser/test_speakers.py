from django.db.models import Q
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.pages import click_button
from tests.factories import create_stored_recording
from tests.speakers import apply_detected_turns, build_segment, list_labeled_texts, store_voices
from transcribe.corpus.services.speakers import set_segment_speaker


def test_speakers_are_heard_named_and_merged_at_phone_size(open_page, collection, recording, owner):
    other_recording = create_stored_recording(collection, [build_segment("hello", 0)], False)
    set_segment_speaker(other_recording, Q(), "Anna", owner)
    store_voices(other_recording, 0)
    apply_detected_turns(recording, (0, 50, "x"), (50, 100, "y"), (100, 150, "z"))
    store_voices(recording, *(int(name[-1]) - 1 for name, _ in list_labeled_texts(recording)))

    page = open_page(owner, f"/r/{recording.pk}/speakers/", viewport={"width": 375, "height": 700})
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    first_card = page.get_by_role("region", name="Speaker 1")
    first_card.get_by_role("button", name="Play from").click()
    expect(first_card.locator("button.play")).to_have_attribute("aria-pressed", "true")
    expect(first_card).to_contain_text("This sounds like Anna")
    click_button(page, "Yes, use this name")

    second_card = page.get_by_role("region", name="Speaker 2")
    second_card.get_by_label("Speaker’s name").fill("Petr <b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Petr <b>")

    third_card = page.get_by_role("region", name="Speaker 3")
    third_card.get_by_text("Merge with another speaker").click()
    third_card.get_by_label("The same person as").select_option("Anna")
    third_card.get_by_role("button", name="Merge").click()
    expect(page.locator("#speakers h2")).to_have_text(["Anna", "Petr <b>"])

    content = b"SPEAKER talk 1 0 150 <NA> <NA> Eva <NA> <NA>"
    upload = {"name": "talk.rttm", "mimeType": "text/plain", "buffer": content}
    page.get_by_label("RTTM file").set_input_files(upload)
    click_button(page, "Import the file")
    expect(page.get_by_role("status")).to_contain_text("from the file: 0.")
    assert {name for name, _ in list_labeled_texts(recording)} == {"Anna", "Petr <b>"}
