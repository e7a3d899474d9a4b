from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.pages import click_button, click_link
from tests.transcribe.evaluation.factories import build_segment, create_recording_in_split
from transcribe.evaluation.leaderboard.board import MAX_INLINE_LINE_COUNT
from transcribe.evaluation.models import Clip
from transcribe.evaluation.services.versions import add_version, get_or_create_test_set
from transcribe.jobs.models import Job

JOB_TIMEOUT_MS = 60_000


def test_admin_sees_a_set_appear_once_it_is_frozen(open_page, collection, owner):
    create_recording_in_split(collection, [build_segment(1, "one two three four")])
    page = open_page(owner, f"/c/{collection.slug}/tests/")
    click_link(page, "Freeze a test set")
    page.get_by_label("Name").fill("Spring")
    click_button(page, "Freeze")
    expect(page.get_by_role("link", name="Spring")).to_be_visible(timeout=JOB_TIMEOUT_MS)
    expect(page.get_by_text("Version 1 of “Spring” is frozen.")).to_be_visible()
    assert_accessible(page)


def test_large_leaderboard_appears_once_its_job_has_ranked_it(open_page, collection, owner):
    clips = [Clip(key=str(index), text="one two") for index in range(MAX_INLINE_LINE_COUNT + 1)]
    test_set = get_or_create_test_set(collection, "Large", imported=True)
    add_version(test_set, clips, None)
    test_set.submissions.create(system="Half", hypotheses={clip.key: "one" for clip in clips})

    page = open_page(owner, test_set.get_absolute_url())
    expect(page.get_by_role("row", name="Half")).to_contain_text("50.0", timeout=JOB_TIMEOUT_MS)
    assert collection.jobs.filter(kind=Job.Kind.RANK).count() == 1
