"""Text that the editor of release 0.1.0 left in localStorage is restored, and sent."""

from benchmarks.harness.server import run_server
from tests.browser.editor import EditorPage
from tests.releases.archives import extract_site, load_json


def test_unsent_text_is_restored_and_a_queued_edit_is_sent(browser, tmp_path):
    items = [
        {"name": key, "value": value} for key, value in load_json("local-storage.json").items()
    ]
    session_key = load_json("site.json")["volunteer_session"]
    with run_server(**extract_site(tmp_path)) as server:
        state = {"origins": [{"origin": server.url, "localStorage": items}]}
        with browser.new_context(storage_state=state) as context:
            context.add_cookies([{"name": "sessionid", "value": session_key, "url": server.url}])
            page = context.new_page()
            page.goto(f"{server.url}/r/1/")
            editor = EditorPage(page)
            editor.expect_state("under a pile of creels", "unsent")
            editor.expect_applied("to the reel room")
