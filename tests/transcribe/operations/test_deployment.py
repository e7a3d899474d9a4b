"""A single machine behind deploy/Caddyfile, and offline operation with cached models."""

import re
import socket
import ssl
import subprocess

import httpx
import pytest

from benchmarks.harness.cluster import is_server_ready, run_proxy
from benchmarks.harness.server import (
    DOSLOVA_EXECUTABLE,
    Server,
    build_environment,
    find_free_port,
    read_next_url,
    run_process,
)
from benchmarks.harness.waiting import wait_until
from recognizer.checkpoints import fetch_checkpoint
from tests.factories import DEMO_AUDIO_PATH, PASSWORD, install_bootstrap_model
from tests.transcribe.clients import build_edit_request
from transcribe.corpus.models.recording import Recording


@pytest.mark.usefixtures("real_services")
def test_invited_volunteer_edits_through_a_tls_proxy(recording, tmp_path):
    port, url = find_free_port(), f"https://localhost:{find_free_port()}"
    command = (
        DOSLOVA_EXECUTABLE,
        "serve",
        "--host=127.0.0.1",
        f"--port={port}",
        f"--public-url={url}",
    )
    with run_process(*command) as process, run_proxy(url, [port], tmp_path):
        assert read_next_url(process) == f"{url}/"
        wait_until(lambda: is_server_ready(f"http://127.0.0.1:{port}"))
        ssl_context = ssl.create_default_context(
            cafile=wait_until(lambda: next(tmp_path.rglob("root.crt"), 0))
        )
        admin_client = Server(url, process).create_first_admin(ssl_context)
        invitation_response = admin_client.post(
            "/api/collections/tapes/invitations/", json={"role": "volunteer"}
        )
        path = invitation_response.json()["link"].removeprefix(url)
        assert path.startswith("/join/")

        client = httpx.Client(base_url=url, verify=ssl_context, headers={"Origin": url}, timeout=60)
        page = client.get(f"/accounts/signup/?next={path}")
        assert "max-age" in page.headers["Strict-Transport-Security"]

        def post_with_csrf(request_path, **options):
            headers = {"X-CSRFToken": client.cookies["csrftoken"], **options.pop("headers", {})}
            return client.post(request_path, headers=headers, **options)

        form = {"username": "anna", "password1": PASSWORD, "password2": PASSWORD}
        signup_response = post_with_csrf("/accounts/signup/", data=form)
        assert re.search(r"sessionid=[^,]*,[^,]*Secure", signup_response.headers["Set-Cookie"])
        assert post_with_csrf(path).status_code == 302
        edits_path = f"/api/recordings/{recording.pk}/edits/"
        transcript = client.get(f"/api/recordings/{recording.pk}/transcript/").json()
        request = build_edit_request(transcript, "doll", "dog")
        assert (
            post_with_csrf(
                edits_path, json=request, headers={"Origin": "https://evil.test"}
            ).status_code
            == 403
        )
        wait_until(
            lambda: (
                post_with_csrf(f"{edits_path}?wait=10", json=request).json()["state"] == "accepted"
            )
        )
        audio = client.get(f"/r/{recording.pk}/audio", headers={"Range": "bytes=4-7"})
        assert (audio.status_code, audio.content) == (206, b"ftyp")

        http_response = httpx.get(
            f"http://127.0.0.1:{port}/c/", headers={"X-Forwarded-Proto": "http"}
        )
        assert http_response.headers["Location"] == f"{url}/c/"


def test_import_with_cached_models_does_not_contact_the_hub(collection, settings):
    install_bootstrap_model("en")
    fetch_checkpoint(settings.DRAFT_MODEL)
    with socket.create_server(("127.0.0.1", 0)) as hub_socket:
        env = build_environment({"HF_ENDPOINT": f"http://127.0.0.1:{hub_socket.getsockname()[1]}"})
        subprocess.run(
            [DOSLOVA_EXECUTABLE, "import", DEMO_AUDIO_PATH, "--collection", "Tapes"],
            env=env,
            check=True,
        )
        hub_socket.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub_socket.accept()
    assert Recording.objects.get().changes.count() == 2
