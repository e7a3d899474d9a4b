"""A data directory and a backup of release 0.1.0 load completely, and queued work resumes."""

import hashlib
import math

import httpx
import pytest

from audio.peaks import PEAKS_PER_SECOND
from benchmarks.harness.server import run_server
from benchmarks.harness.waiting import wait_until
from tests.mfa_models import DEMO_SEGMENTS, requires_mfa
from tests.releases.archives import (
    FIXTURES,
    extract_site,
    get_member_checksums,
    load_json,
    run_command,
    select_keys,
)
from tests.transcribe.clients import build_edit_request

SITE = load_json("site.json")
ADMIN_HEADERS = {"Authorization": f"Bearer {SITE['admin_token']}"}
# Two responses differ on purpose. The one flagged word no longer counts as checked (0.122082).
SITE["responses"]["/api/recordings/1/details/"]["json"]["share_checked"] = 0.108269
PEAKS_URL = "/api/recordings/1/peaks/"
del SITE["responses"][PEAKS_URL]
# The restriction is 13.4 to 16.2 s. The waveform now hides 0.25 s more at each edge than it did.
HIDDEN_PEAKS = slice(int(13.15 * PEAKS_PER_SECOND), math.ceil(16.45 * PEAKS_PER_SECOND))


def assert_responses_match(client, recorded_responses):
    for url, expected in recorded_responses.items():
        response = client.get(url).raise_for_status()
        if "json" in expected:
            assert select_keys(response.json(), expected["json"]) == expected["json"], url
        elif "text" in expected:
            assert response.text == expected["text"], url
        else:
            assert hashlib.sha256(response.content).hexdigest() == expected["sha256"], url


def get_text(client, recording_id):
    segments = client.get(f"/api/recordings/{recording_id}/transcript/").json()["segments"]
    return " ".join(word[1] for segment in segments for word in segment["words"])


def assert_logins_work(server):
    session = {"sessionid": SITE["volunteer_session"]}
    assert httpx.get(f"{server.url}/api/me/", cookies=session).json()["name"] == "volunteer"
    with httpx.Client(base_url=server.url) as client:
        client.get("/accounts/login/")
        form = {"login": "admin", "password": SITE["password"]}
        headers = {"X-CSRFToken": client.cookies["csrftoken"]}
        client.post("/accounts/login/", data=form, headers=headers)
        assert client.get("/api/me/").json()["name"] == "admin"


def assert_queued_work_finishes(client):
    wait_until(lambda: get_text(client, 2).startswith("Good evening! and welcome"))
    wait_until(
        lambda: client.get("/api/recordings/3/details/").json()["state"] in ("ready", "failed")
    )
    assert get_text(client, 3) == "Good evening, and welcome to the reel café."
    # "Queued" had no aligner, and finds the stored bootstrap model instead of training another.
    stored, adopted = (
        client.get(f"/api/collections/{slug}/aligners/0/export/") for slug in ("tapes", "queued")
    )
    assert get_member_checksums(adopted.content) == get_member_checksums(stored.content)


def assert_aligner_verifies_edits(client):
    for text, expected_state in (("hippopotamuses", "rejected"), ("kettle;", "accepted")):
        request = build_edit_request(
            client.get("/api/recordings/1/transcript/").json(), "kettle", text
        )
        client.post("/api/recordings/1/edits/", json=request).raise_for_status()
        url = f"/api/edits/{request['key']}/?wait=10"
        wait_until(lambda url=url: client.get(url).json()["state"] != "pending")
        assert client.get(url).json()["state"] == expected_state


@pytest.mark.parametrize("source", ["data directory", "backup", "backup on a cluster"])
def test_released_site_loads_completely(source, tmp_path, request):
    variables = extract_site(tmp_path)
    stored_peaks = next(tmp_path.glob("data/files/recordings/1/*/peaks")).read_bytes()
    restricted_peaks = bytearray(stored_peaks)
    restricted_peaks[HIDDEN_PEAKS] = bytes(HIDDEN_PEAKS.stop - HIDDEN_PEAKS.start)
    if source == "backup":
        variables["DOSLOVA_DATA"] = str(tmp_path / "restored")
    elif source == "backup on a cluster":
        secret_key = (tmp_path / "data" / "secret-key").read_text()
        variables |= request.getfixturevalue("empty_cluster") | {"DOSLOVA_SECRET_KEY": secret_key}
    if source != "data directory":
        run_command(variables, "restore", tmp_path / "backup.zip")

    with (
        run_server(**variables) as server,
        httpx.Client(base_url=server.url, headers=ADMIN_HEADERS, timeout=60) as client,
    ):
        assert_responses_match(client, SITE["responses"])
        assert client.get(PEAKS_URL).content == restricted_peaks
        assert_logins_work(server)
        assert_queued_work_finishes(client)
        client.delete("/api/recordings/1/restrictions/1/").raise_for_status()
        assert_responses_match(client, SITE["responses_after_lift"])
        assert client.get(PEAKS_URL).content == stored_peaks
        assert_aligner_verifies_edits(client)
        history = client.get("/api/recordings/1/history/").json()["results"]
        first_edit = min(change["revision"] for change in history if change["kind"] == "edit")
        client.post(f"/api/recordings/1/history/{first_edit}/undo/").raise_for_status()
        assert "a doll that" in get_text(client, 1)
    report = run_command(variables, "doctor", "--thorough")
    assert "each transcript is what its log gives" in report


@requires_mfa
def test_stored_mfa_model_verifies_text(tmp_path):
    line, cases = DEMO_SEGMENTS[0], tmp_path / "cases.tsv"
    rows = (
        f"{FIXTURES / 'excerpt.opus'}\t{line.start}\t{line.end}\t{text}\n"
        for text in (line.text, f"{line.text} " * 6)
    )
    cases.write_text("audio\tstart\tend\ttext\n" + "".join(rows))
    options = "--collection", "Tapes", "--engine", "mfa", "-o", tmp_path / "verdicts.tsv"
    run_command(extract_site(tmp_path), "check", cases, *options)
    _, *results = (tmp_path / "verdicts.tsv").read_text().splitlines()
    assert [row.split("\t")[4] for row in results] == ["accepted", "rejected"]
