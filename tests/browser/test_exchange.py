import zipfile

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.factories import DEMO_AUDIO_PATH


def test_transcript_is_exported_corrected_and_imported_again(open_page, recording, owner, tmp_path):
    page = open_page(owner, f"/r/{recording.pk}/export/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download .TextGrid").click()
    corrected_path = tmp_path / download.value.suggested_filename
    corrected_path.write_text(download.value.path().read_text().replace("doll", "dog"))

    page.get_by_label("Transcript file").set_input_files(corrected_path)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("The speech is from “segments”.", exact=True)).to_be_visible()
    expect(page.get_by_text("Manual words kept: 0.")).to_be_visible(timeout=120_000)
    assert_accessible(page)

    page.goto(f"/c/{recording.collection.slug}/export/")
    page.get_by_label("Add the original recordings").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download .txt").click()
    archive = zipfile.ZipFile(download.value.path())
    assert archive.read("talk.opus") == DEMO_AUDIO_PATH.read_bytes()
    assert "and a dog that" in archive.read("talk.txt").decode()
