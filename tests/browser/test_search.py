import csv
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.transcribe.transcripts import find_word


def test_hit_plays_inline_and_links_to_its_word(recording, volunteer, open_page):
    page = open_page(volunteer, "/search/?q=dolls")
    hit = page.locator("li.hit")
    expect(hit.locator("mark")).to_have_text(["doll"])

    page.evaluate(
        """() => {
            const play = Audio.prototype.play;
            Audio.prototype.play = function () {
                window.startTime = this.currentTime;
                window.audio = this;
                return play.call(this);
            };
        }"""
    )
    hit.get_by_role("button").click()
    page.wait_for_function(
        "() => window.audio.paused && window.audio.currentTime > window.startTime"
    )
    start_time, end_time = page.evaluate("[window.startTime, window.audio.currentTime]")
    doll = find_word(recording, "doll")
    assert doll.start - 2.01 <= start_time < doll.start < doll.end < end_time

    hit.get_by_role("link").click()
    page.wait_for_url(f"**/r/{recording.pk}/**")


def test_form_filters_a_search_and_downloads_all_hits(recording, volunteer, open_page):
    page = open_page(volunteer, "/search/")
    assert_accessible(page)
    page.get_by_label("Words, or a phrase in quotes").fill("reel")
    page.keyboard.press("Enter")
    page.wait_for_url("**q=reel*")
    page.get_by_label("Match").select_option(label="Sounds alike")
    page.get_by_text("Filters").click()
    page.get_by_label("Collection").select_option(label=recording.collection.name)
    page.get_by_role("main").get_by_role("button", name="Search").click()
    page.wait_for_url("**match=sound*")
    expect(page.locator("li.hit").first).to_contain_text("welcome to the real room")

    page.get_by_text("Counts by recording and speaker").click()
    assert_accessible(page)
    page.get_by_role("table").get_by_role("link", name=recording.title).click()
    expect(page.get_by_label("Recording", exact=True)).to_have_value(str(recording.pk))
    displayed_matches = page.locator("li.hit mark").all_inner_texts()

    with page.expect_download() as csv_download:
        page.get_by_role("link", name="All as CSV").click()
    with csv_download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [row["match"] for row in csv.DictReader(file)] == displayed_matches
    with page.expect_download() as clips_download:
        page.get_by_role("link", name="All as clips").click()
    assert len(ZipFile(clips_download.value.path()).namelist()) == 2 * len(displayed_matches) + 1
