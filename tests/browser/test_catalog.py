from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.factories import create_stored_recording
from tests.transcribe.corpus.factories import build_segment
from transcribe.chapters.services import Content, create_chapter
from transcribe.exchange.services import apply_metadata_sheet

PHONE_VIEWPORT = {"width": 375, "height": 700}
SHEET = (
    "file;date;Narrator;Subjects;Abstract;Reel\n"
    'talk;1984;Žofie Král;"toys; tapes";"About a doll.\nAnd more.";Reel 7\n'
)


def test_admin_describes_a_recording_and_a_reader_finds_it(
    collection, owner, volunteer, open_page, tmp_path
):
    segments = [build_segment(0, "the doll")]
    recording = create_stored_recording(collection, segments, aligner=False, filename="talk.mp3")
    (sheet_path := tmp_path / "list.csv").write_text(SHEET)
    assert not apply_metadata_sheet(collection, sheet_path).problems
    create_chapter(recording, owner, Content(5, "The doll", "Where it was found."))
    details_url = f"/r/{recording.pk}/details/"
    reader_page = open_page(volunteer, details_url, viewport=PHONE_VIEWPORT)
    expect(reader_page.get_by_role("main")).to_contain_text("Žofie Král")
    expect(reader_page.get_by_role("main")).not_to_contain_text("Reel 7")

    page = open_page(owner, f"/c/{collection.slug}/fields/")
    expect(page.get_by_role("listitem").filter(has_text="Reel")).to_contain_text("Admins only")
    assert_accessible(page)
    page.get_by_role("link", name="Reel").click()
    page.get_by_label("Shown to readers").check()
    page.get_by_text("Delete this field").click()
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("listitem").filter(has_text="Reel")).to_contain_text("Shown to readers")

    page.goto(details_url)
    # Another admin changes a value while this page is open.
    collection.catalog_fields.get(key="description").values.update(text="A doll in the attic.")
    page.get_by_label("Recorded on").fill("1980s")
    page.get_by_label("Coverage").fill("Třebíč")
    page.keyboard.press("Enter")
    expect(page.get_by_text("is not a date")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Recorded on").fill("March 1984")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Recorded on")).to_have_value("1984-03")

    page = reader_page
    page.reload()
    for text in ("March 1984", "Reel 7", "Třebíč", "A doll in the attic."):
        expect(page.get_by_role("main")).to_contain_text(text)
    assert_accessible(page)
    page.get_by_role("link", name="toys").click()
    expect(page.get_by_role("heading", name="1 recording in the catalogue")).to_be_visible()
    page.get_by_label("Words, or a phrase in quotes").fill("doll")
    page.get_by_label("Field").last.select_option(label="Narrator")
    page.get_by_label("Contains").last.fill("zofie")
    page.get_by_label("Recorded until").fill("1984")
    page.keyboard.press("Enter")
    expect(page.get_by_role("main").get_by_role("heading", level=2)).to_have_text(
        ["1 recording in the catalogue", "1 chapter", "1 hit in speech"]
    )
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_VIEWPORT["width"]
    page.get_by_role("link", name="The doll").click()
    page.wait_for_url(f"**/r/{recording.pk}/read/?t=5.000")
