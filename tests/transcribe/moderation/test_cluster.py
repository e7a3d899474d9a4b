"""Restriction and undo through a real web server on PostgreSQL, Redis, OpenSearch and S3."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest

from audio.decode import SAMPLE_RATE, decode_audio
from benchmarks.harness.server import DOSLOVA_EXECUTABLE, run_process, run_server
from benchmarks.harness.waiting import wait_until
from tests.transcribe.corrections.scripted_edits import apply_edit, build_segment, create_recording
from transcribe.accounts.services.tokens import create_token
from transcribe.corpus.models.recording import Recording


@pytest.fixture
def recording(collection, volunteer_client, teammate_client):
    segments = build_segment("on the farm today", 1), build_segment("follow the text", 11)
    recording = create_recording(collection, *segments)
    apply_edit(recording, volunteer_client.user, "farm", "hippo", flagged=["hippo"])
    apply_edit(recording, volunteer_client.user, "on the hippo today", "on the hippo today")
    apply_edit(recording, volunteer_client.user, "follow the text", "phollow thuh tekst")
    apply_edit(recording, teammate_client.user, "tekst", "texts")
    Recording.objects.update(original=recording.playback)
    return recording


@pytest.fixture
def cluster_client(recording, owner_client, doslova_cli, empty_cluster, tmp_path):
    """An admin's API client for a cluster that holds a copy of this test's site."""
    secret, backup_path = create_token(owner_client.user, "Test")[1], tmp_path / "site.zip"
    assert doslova_cli("backup", backup_path).exit_code == 0
    with run_process(DOSLOVA_EXECUTABLE, "restore", backup_path, **empty_cluster) as process:
        assert process.wait() == 0
    headers = {"Authorization": f"Bearer {secret}"}
    with (
        run_server("--only", "web", **empty_cluster) as server,
        httpx.Client(base_url=f"{server.url}/api/", headers=headers, timeout=60) as client,
    ):
        yield client


def post_twice(client, path, body=None):
    """Send the same request concurrently, as a double click does."""
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda _: client.post(path, json=body or {}), range(2)))


def test_restriction_and_undo_on_a_cluster(cluster_client, recording, volunteer_client, tmp_path):
    client, path = cluster_client, f"recordings/{recording.pk}/"

    def get_text():
        segments = client.get(f"{path}transcript/").json()["segments"]
        return " ".join(word[1] for segment in segments for word in segment["words"])

    def wait_for_hits(**expected):
        def count_hits():
            return {
                query: client.get("search/", params={"q": query}).json()["total"]
                for query in expected
            }

        wait_until(lambda: count_hits() == expected, 30)

    def get_peak_amplitude(start, end):
        response = client.get(f"{path}clip/", params={"start": start, "end": end})
        (tmp_path / "clip.wav").write_bytes(response.raise_for_status().content)
        samples = np.concatenate(list(decode_audio(tmp_path / "clip.wav")))
        assert len(samples) == (end - start) * SAMPLE_RATE
        return np.abs(samples).max()

    (item,) = client.get("collections/tapes/review/").json()["results"]
    responses = post_twice(client, f"collections/tapes/review/{item['id']}/decline/")
    assert sorted(response.status_code for response in responses) == [204, 400]
    assert get_text() == "on the farm today phollow thuh texts"
    wait_for_hits(hippo=0, farm=1, phollow=1)

    first, second = post_twice(client, f"{path}restrictions/", {"start": 11, "end": 14})
    assert first.json() == second.json()
    assert client.get(f"{path}restrictions/").json()["total"] == 1
    assert (get_text(), get_peak_amplitude(11, 14)) == ("on the farm today", 0)
    assert "phollow" not in client.get(f"{path}history/").text
    wait_for_hits(phollow=0)

    responses = post_twice(client, f"collections/tapes/people/{volunteer_client.user.pk}/undo/")
    totals = [
        sum(response.json()[name] for response in responses) for name in ("changes", "restricted")
    ]
    assert (totals, get_text()) == ([2, 1], "on the farm today")

    assert client.delete(f"{path}restrictions/{first.json()['id']}/").status_code == 204
    assert get_text() == "on the farm today follow the texts"
    assert get_peak_amplitude(11, 14) > 0.1
    wait_for_hits(phollow=0, follow=1)
