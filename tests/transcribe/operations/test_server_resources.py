"""Slow clients, long polls and large uploads against the real `doslova serve`, on loopback."""

import os
import signal
import socket
import sys
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse
from pathlib import Path
from urllib.parse import urlsplit

import boto3
import httpx
import psycopg
import pytest

from benchmarks.harness.server import (
    DOSLOVA_EXECUTABLE,
    Server,
    read_next_url,
    run_process,
    run_server,
)
from benchmarks.harness.services import S3_BUCKET
from benchmarks.harness.waiting import wait_until
from tests.factories import DEMO_AUDIO_PATH
from tests.releases.archives import extract_site, load_json, run_command
from transcribe.accounts.services.tokens import create_token
from transcribe.core.storage import file_storage
from transcribe.core.storage.uploads import get_upload_directory
from transcribe.corpus.models.recording import Recording

POOL_SIZE = 16
# More than the kernel buffers for one connection.
LARGE_FILE_BYTES = 16 * 10**6
MULTIPART_HEADER = "Content-Type: multipart/form-data; boundary=x"
MULTIPART_START = b'--x\r\nContent-Disposition: form-data; name="files"; filename="a.wav"\r\n\r\n'
UPLOAD_PATH = "/api/collections/tapes/recordings/"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc and prlimit")


@contextmanager
def open_request(server, request_line, token, *headers):
    """Yield a socket that has sent the request's headers and has read nothing."""
    lines = [f"{request_line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {token}"]
    with socket.socket() as client_socket:
        client_socket.settimeout(60)
        client_socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client_socket.connect(("127.0.0.1", urlsplit(server.url).port))
        client_socket.sendall("\r\n".join([*lines, *headers, "", ""]).encode())
        yield client_socket


def read_status(client_socket):
    response = HTTPResponse(client_socket)
    response.begin()
    return response.status


def enlarge_stored_audio(environment):
    with psycopg.connect(environment["DOSLOVA_DATABASE_URL"]) as database:
        query = "SELECT original, playback, silenced FROM corpus_recording WHERE id = 1"
        names = database.execute(query).fetchone()
    credentials = {"aws_access_key_id": "doslova", "aws_secret_access_key": "doslova"}
    s3 = boto3.client(
        "s3", "us-east-1", endpoint_url=environment["AWS_ENDPOINT_URL"], **credentials
    )
    prefix = environment["DOSLOVA_FILES"].rpartition("/")[2]
    for name in filter(None, names):
        s3.put_object(Bucket=S3_BUCKET, Key=f"{prefix}/{name}", Body=bytes(LARGE_FILE_BYTES))


def test_slow_clients_hold_no_pooled_connection_and_readyz_detects_an_exhausted_pool(
    empty_cluster, tmp_path
):
    environment, token = (
        extract_site(tmp_path) | empty_cluster,
        load_json("site.json")["admin_token"],
    )
    run_command(environment, "restore", tmp_path / "backup.zip")
    enlarge_stored_audio(environment)
    headers = {"Authorization": f"Bearer {token}"}
    with run_server("--only=web", **environment) as server:
        for path in (
            "/api/recordings/1/audio/",
            "/api/collections/tapes/export/?as=txt&audio=true",
        ):
            with ExitStack() as stack:
                for _ in range(POOL_SIZE + 2):
                    client_socket = stack.enter_context(open_request(server, f"GET {path}", token))
                    assert read_status(client_socket) == 200
                assert httpx.get(f"{server.url}/api/me/", headers=headers).status_code == 200

        with ExitStack() as stack:
            for _ in range(POOL_SIZE + 2):
                upload_headers = MULTIPART_HEADER, f"Content-Length: {LARGE_FILE_BYTES}"
                request = open_request(server, f"POST {UPLOAD_PATH}", token, *upload_headers)
                stack.enter_context(request).sendall(MULTIPART_START + bytes(200_000))
            upload_directory = Path(environment["DOSLOVA_DATA"], "incoming")
            wait_until(lambda: len(list(upload_directory.iterdir())) == POOL_SIZE + 2, 30)
            assert httpx.get(f"{server.url}/api/me/", headers=headers).status_code == 200

        with ExitStack() as stack:
            database = stack.enter_context(psycopg.connect(environment["DOSLOVA_DATABASE_URL"]))
            database.execute("LOCK TABLE accounts_token")
            for _ in range(POOL_SIZE):
                stack.enter_context(open_request(server, "GET /api/me/", token))
            query = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = %s::regclass"
            wait_until(
                lambda: database.execute(query, ["accounts_token"]).fetchone() == (POOL_SIZE,)
            )
            assert httpx.get(f"{server.url}/readyz", timeout=60).status_code == 503
        assert httpx.get(f"{server.url}/readyz", timeout=60).status_code == 200


@linux_only
def test_600_long_polls_fit_into_1024_descriptors(recording, volunteer_client):
    token = create_token(volunteer_client.user, "Test")[1]
    request = volunteer_client.build_edit(recording, "doll", "dog")
    command = "prlimit", "--nofile=512:1024", DOSLOVA_EXECUTABLE, "serve", "--port=0"
    with run_process(*command) as process, ExitStack() as stack:
        server = Server(read_next_url(process).rstrip("/"), process)
        httpx.get(server.url, timeout=60).raise_for_status()
        limits = Path(f"/proc/{server.find_role_pid('web')}/limits").read_text()
        assert "Max open files 1024 1024" in " ".join(limits.split())
        os.kill(server.find_role_pid("edits"), signal.SIGSTOP)
        assert volunteer_client.post_edit(recording, request).status_code == 201
        request_line = f"GET /api/edits/{request['key']}/?wait=6"
        polls = [stack.enter_context(open_request(server, request_line, token)) for _ in range(600)]
        # Polls beyond the limit return at once, which leaves view slots for other requests.
        with open_request(server, "GET /api/me/", token) as client_socket:
            assert read_status(client_socket) == 200
        assert set(map(read_status, polls)) == {200}


def get_written_bytes(pid):
    return int(Path(f"/proc/{pid}/io").read_text().split("wchar:")[1].split()[0])


@linux_only
def test_upload_is_written_once_and_an_interrupted_one_is_discarded(collection, owner_client):
    token = create_token(owner_client.user, "Test")[1]
    content = DEMO_AUDIO_PATH.read_bytes() + bytes(LARGE_FILE_BYTES)
    with run_server() as server, httpx.Client(base_url=server.url, timeout=60) as client:
        os.kill(server.find_role_pid("jobs"), signal.SIGSTOP)
        headers = MULTIPART_HEADER, f"Content-Length: {len(content) * 2}"
        with open_request(server, f"POST {UPLOAD_PATH}", token, *headers) as client_socket:
            client_socket.sendall(MULTIPART_START + content)
            wait_until(lambda: any(get_upload_directory().iterdir()), 30)
        wait_until(lambda: not any(get_upload_directory().iterdir()), 30)
        assert not Recording.objects.exists()

        upload = {"files": ("talk.opus", content)}
        assert client.post(UPLOAD_PATH, files=upload).status_code == 401

        initial_bytes = get_written_bytes(server.find_role_pid("web"))
        client.headers["Authorization"] = f"Bearer {token}"
        assert client.post(UPLOAD_PATH, files=upload).json()["results"][0]["outcome"] == "queued"
        assert get_written_bytes(server.find_role_pid("web")) - initial_bytes < 1.2 * len(content)
    assert b"".join(file_storage.iter_chunks(Recording.objects.get().original)) == content
    assert not any(get_upload_directory().iterdir())
