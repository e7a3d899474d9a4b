import shutil

import pytest
from playwright.sync_api import expect

from aligner.pretrained import PARAKEET_MODEL
from benchmarks.harness.server import run_server
from benchmarks.harness.waiting import wait_until
from tests.browser.editor import EditorPage
from tests.browser.pages import click_button, click_link, fill_form
from tests.factories import DEMO_AUDIO_PATH
from tests.tiny_aligner import get_tiny_model_directory
from transcribe.cli.startup import CLUSTER_VARIABLES
from transcribe.model_registry.services.bootstrap import get_bootstrap_storage_prefix


@pytest.fixture
def parakeet_server(tmp_path, monkeypatch):
    """A new site that drafts and verifies with Parakeet, and trains itself."""
    for name in CLUSTER_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    data_directory = tmp_path / "site"
    model_directory = data_directory / "files" / get_bootstrap_storage_prefix("en")
    shutil.copytree(get_tiny_model_directory("en"), model_directory)
    with run_server(
        DOSLOVA_DATA=str(data_directory),
        DOSLOVA_DRAFT_MODEL=PARAKEET_MODEL,
        DOSLOVA_TRANSDUCER=PARAKEET_MODEL,
        DOSLOVA_SELF_TRAINING_MINUTES="2",
    ) as server:
        yield server


def test_upload_is_drafted_self_trained_and_verified(open_page, parakeet_server):
    page, cookies = open_page(), parakeet_server.create_first_admin().cookies
    page.context.add_cookies(
        [{"name": name, "value": cookies[name], "url": parakeet_server.url} for name in cookies]
    )
    page.goto(f"{parakeet_server.url}/collections/new/")
    fill_form(page, {"Name": "Reels"})
    page.get_by_label("Language", exact=True).select_option("English (en)")
    click_button(page, "Create the collection")
    page.get_by_label("Drop recordings here").set_input_files(DEMO_AUDIO_PATH)
    click_button(page, "Upload")
    expect(page.locator("#recordings li", has_text="talk")).to_be_visible()

    aligners_url = f"{parakeet_server.url}/api/collections/reels/aligners/"
    wait_until(lambda: len(page.request.get(aligners_url).json()["results"]) == 2, 300)
    self_trained, bootstrap = page.request.get(aligners_url).json()["results"]
    assert (self_trained["active"], bootstrap["active"]) == (True, False)
    assert self_trained["manual_seconds"] == 0
    assert self_trained["scores"]["draft_seconds"] > 60
    assert self_trained["settings"]["transducer"] == PARAKEET_MODEL

    page.goto(f"{parakeet_server.url}/c/reels/")
    click_link(page, "talk")
    editor = EditorPage(page)
    editor.submit_correction("Nobody knew", "voices", "submarine")
    editor.expect_state("whose submarine they", "rejected")
    editor.submit_correction("Nobody knew", "submarine", "VOICES")
    editor.expect_state("whose VOICES they", "accepted")
