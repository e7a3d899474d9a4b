"""The real `doslova serve`, with its Celery workers."""

import os
import signal
import socket
import subprocess
from datetime import timedelta
from pathlib import Path

import httpx
import pytest
from django.conf import settings
from django.utils import timezone

from benchmarks.harness.server import DOSLOVA_EXECUTABLE, run_server
from benchmarks.harness.waiting import wait_until
from tests.factories import PASSWORD
from tests.transcribe.clients import build_edit_request
from tests.transcribe.transcripts import get_recording_text
from transcribe.accounts.models import User
from transcribe.core.storage import file_storage
from transcribe.corrections.models import Edit


def create_http_client(user_client, server):
    token = "t" * 32
    cookies = {"sessionid": user_client.cookies["sessionid"].value, "csrftoken": token}
    return httpx.Client(
        base_url=server.url, cookies=cookies, headers={"X-CSRFToken": token}, timeout=60
    )


def test_first_start_prints_a_link_that_creates_one_admin():
    with run_server() as server, httpx.Client(timeout=60) as browser:
        link = server.read_setup_link()
        assert not User.objects.exists()
        assert browser.get(link[:-3] + "xx/").status_code == 404
        browser.get(link)
        form = {"username": "owner", "password1": PASSWORD, "password2": PASSWORD}
        response = browser.post(
            link, data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        )
        assert response.status_code == 302
        assert User.objects.get().is_superuser
        assert browser.get(link).status_code == 404
        assert "DEBUG" not in browser.get(server.url + "/nowhere").text
        # A cluster's key comes from its environment.
        assert (
            settings.IS_CLUSTER
            or (settings.DATA_DIRECTORY / "secret-key").stat().st_mode & 0o077 == 0
        )

        second_server = subprocess.run(
            [DOSLOVA_EXECUTABLE, "serve", "--port", "0"], capture_output=True, text=True
        )
        assert (second_server.returncode, "already running" in second_server.stderr) == (1, True)

        roles = ("web", "edits", "listening", "short", "jobs")
        child_pids = [server.find_role_pid(role) for role in roles]
        assert None not in child_pids
        server.process.kill()
        wait_until(lambda: not any(_is_running(pid) for pid in child_pids), 30)


def _is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_text())
    except OSError:
        return False


def test_port_in_use_error_suggests_another_port(doslova_cli):
    with socket.create_server(("127.0.0.1", 0)) as occupied_socket:
        result = doslova_cli("serve", "--port", occupied_socket.getsockname()[1])
    assert result.exit_code == 1
    assert "Choose another with --port" in result.stderr


def test_worker_killed_during_verification_loses_no_edit(recording, volunteer_client):
    with run_server() as server, create_http_client(volunteer_client, server) as client:
        url = f"/api/recordings/{recording.pk}/"
        request = build_edit_request(client.get(url + "transcript/").json(), "doll", "dog")
        worker_pid = server.find_role_pid("edits")
        os.kill(worker_pid, signal.SIGSTOP)
        assert client.post(url + "edits/", json=request).status_code == 201
        # Verification attempts are counted only for an old edit.
        Edit.objects.update(created=timezone.now() - timedelta(minutes=1))
        os.kill(worker_pid, signal.SIGCONT)
        # The first verification loads the Viterbi search, which leaves time to kill the worker.
        wait_until(Edit.objects.filter(attempts=1).exists)
        os.kill(worker_pid, signal.SIGKILL)
        assert Edit.objects.get().state == "pending"

        wait_until(Edit.objects.exclude(state="pending").exists)
        assert Edit.objects.get().state == "accepted"
        assert server.find_role_pid("edits") not in (worker_pid, None)
        assert get_recording_text(recording).count("dog") == 1
        assert recording.changes.filter(kind="edit").count() == 1
        wait_until(lambda: client.get("/api/search/?q=dog").json()["hits"], 30)


@pytest.mark.usefixtures("recording")
def test_audio_is_served_in_ranges_and_oversized_requests_are_rejected(
    recording, volunteer_client, owner_client
):
    audio, url = (
        file_storage.get_local_path(recording.playback).read_bytes(),
        f"/r/{recording.pk}/audio",
    )
    with run_server() as server, create_http_client(volunteer_client, server) as client:
        assert client.get(url).content == audio
        for byte_range, expected_content in (
            ("5-9", audio[5:10]),
            ("900000-", audio[900000:]),
            ("-7", audio[-7:]),
        ):
            response = client.get(url, headers={"Range": f"bytes={byte_range}"})
            assert (response.status_code, response.content) == (206, expected_content)
        assert client.get(url, headers={"Range": f"bytes={len(audio)}-"}).status_code == 416
        assert httpx.get(server.url + url).status_code == 403
        assert client.get(f"/r/{recording.pk}/clip?start=1&end=2").content[:4] == b"RIFF"

        host, port = server.url.removeprefix("http://").split(":")
        with socket.create_connection((host, int(port))) as raw_socket:
            raw_socket.sendall(
                b"POST /search/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999\r\n\r\n"
            )
            assert b" 413 " in raw_socket.recv(100)
        for user_client, status in ((volunteer_client, b" 401 "), (owner_client, b" 413 ")):
            with socket.create_connection((host, int(port))) as raw_socket:
                raw_socket.sendall(
                    "POST /c/tapes/recordings/ HTTP/1.1\r\nHost: localhost\r\n"
                    f"Content-Type: multipart/form-data\r\nContent-Length: {10**11}\r\n"
                    f"Cookie: sessionid={user_client.cookies['sessionid'].value}\r\n\r\n".encode()
                )
                assert status in raw_socket.recv(100)
        assert client.get("/search/?q=a%00").status_code == 400
