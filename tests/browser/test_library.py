import uuid

from playwright.sync_api import expect

from audio.clips import encode_wav_clip
from audio.source import open_audio
from tests.browser.pages import click_button, click_link, fill_form
from tests.factories import DEMO_AUDIO_PATH, create_stored_recording, create_user
from transcribe.corpus.models import Collection


def test_site_admin_creates_a_collection_uploads_and_edits_metadata(open_page, tmp_path):
    with open_audio(DEMO_AUDIO_PATH) as audio_source:
        (tmp_path / "Side A.wav").write_bytes(encode_wav_clip(audio_source, 0, 3.2))
    (tmp_path / "Side A.vtt").write_text(
        "WEBVTT\n\n00:00.200 --> 00:03.100\nGood evening, and welcome to the reel room.\n"
    )
    name = f"Reels {uuid.uuid4().hex[:6]}"
    page = open_page(create_user("root", is_superuser=True))
    page.locator("a[href='/collections/new/']").click()
    fill_form(page, {"Name": name})
    page.get_by_label("Language", exact=True).select_option("English (en)")
    click_button(page, "Create the collection")

    page.get_by_label("Drop recordings here").set_input_files(sorted(tmp_path.iterdir()))
    page.get_by_label("People wrote these").check()
    click_button(page, "Upload")
    row = page.locator("#recordings li", has_text="Side A")
    expect(row).to_contain_text("100% checked", timeout=120_000)
    page.reload()
    click_link(page, "Details")
    fill_form(page, {"Title": "Welcome", "Tags": "tape, hum"})
    click_button(page, "Save")
    expect(page.get_by_role("heading", name="Welcome")).to_be_visible()

    click_link(page, name)
    click_link(page, "Guide")
    click_link(page, "Write the guide")
    fill_form(page, {"Fillers that may be left out": "um er"})
    click_button(page, "Save as a new version")
    expect(page.get_by_role("main")).to_contain_text("Version 1")
    collection = Collection.objects.get(name=name)
    assert (collection.guide.fillers, collection.recordings.get().tags) == (
        "um er",
        ["hum", "tape"],
    )


def test_listener_filters_recordings_and_resumes_from_a_bookmark(
    open_page, volunteer, collection, recording
):
    create_stored_recording(collection, [], title="Outdoors", tags=["wind"])
    page = open_page(volunteer, f"/r/{recording.pk}/?t=75")
    expect(page.locator(".cm-line.current")).to_be_visible()
    click_link(page, collection.name)
    page.get_by_label("Tag").select_option("wind")
    click_button(page, "Filter")
    expect(page.locator("#recordings .title")).to_have_text(["Outdoors"])
    click_link(page, "Library")
    bookmarks = page.get_by_role("region", name="Continue where you left off")
    expect(bookmarks).to_contain_text("at 1:15")
    bookmarks.get_by_role("link").click()
    page.wait_for_function("() => Math.round(document.querySelector('audio')?.currentTime) === 75")


def test_admin_reorders_and_removes_queued_imports(open_page, owner, collection):
    for position, (title, state) in enumerate([("A", "paused"), ("B", "paused"), ("C", "failed")]):
        recording = collection.recordings.create(title=title, checksum=title)
        collection.jobs.create(kind="import", recording=recording, position=position, state=state)
    page = open_page(owner, f"/c/{collection.slug}/imports/")
    click_button(page, "Do next")
    expect(page.locator("#imports .title")).to_have_text(["C", "B", "A"])
    click_button(page, "Remove")
    expect(page.locator("#imports .title")).to_have_text(["B", "A"])
