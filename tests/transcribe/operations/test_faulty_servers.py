"""Redis and S3 servers that are unresponsive, drop connections or present a bad certificate."""

import subprocess
import sys

import pytest
from django.core.files.storage import default_storage

from benchmarks.harness.server import build_environment
from tests.certificates import create_server_context
from tests.tcp_server import run_tcp_server
from transcribe.core.storage import StorageUnavailableError
from transcribe.core.storage.s3 import BucketStorage
from transcribe.corrections.models import Edit
from transcribe.model_registry.inference import emissions

SEND_SCRIPT = """
import django, time
django.setup()
from transcribe.core.celery import queue_task
start_time = time.monotonic()
for edit_id in range(20):
    queue_task("edits.validate", edit_id)
print(time.monotonic() - start_time)
"""
TRUNCATED_RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\npartial"


def send_tasks(redis_url, data_directory):
    environment = {"DOSLOVA_REDIS_URL": redis_url, "DOSLOVA_DATA": str(data_directory)}
    command = [sys.executable, "-c", SEND_SCRIPT]
    options = {"capture_output": True, "text": True, "timeout": 60, "check": True}
    return subprocess.run(command, env=build_environment(environment), **options)


def test_unresponsive_redis_costs_one_timeout_per_batch(tmp_path):
    def read_without_replying(client_socket):
        while client_socket.recv(4096):
            pass

    with run_tcp_server(read_without_replying) as port:
        result = send_tasks(f"redis://127.0.0.1:{port}/0", tmp_path)
    assert float(result.stdout) < 15
    assert result.stderr.count("is left to the scheduler") == 1
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("host", "ca_file", "expected_error"),
    [
        ("127.0.0.1", None, "unable to get local issuer certificate"),
        ("localhost", "ca.crt", "Hostname mismatch"),
        ("127.0.0.1", "ca.crt", None),
    ],
)
def test_rediss_sends_its_password_only_to_a_verified_server(
    tmp_path, host, ca_file, expected_error
):
    context, requests = create_server_context(tmp_path), []

    def record_first_request(client_socket):
        with context.wrap_socket(client_socket, server_side=True) as tls_socket:
            requests.append(tls_socket.recv(4096))

    query = f"?ssl_ca_certs={tmp_path / ca_file}" if ca_file else ""
    with run_tcp_server(record_first_request) as port:
        result = send_tasks(f"rediss://:hunter2@{host}:{port}/0{query}", tmp_path)
    assert (b"hunter2" in b"".join(requests)) == (expected_error is None)
    assert expected_error is None or expected_error in result.stderr


@pytest.fixture(params=[b"", TRUNCATED_RESPONSE], ids=["before the headers", "in the body"])
def disconnecting_storage(request, monkeypatch):
    def reply_and_close(client_socket):
        client_socket.recv(65536)
        client_socket.sendall(request.param)

    # botocore sleeps between its retries.
    monkeypatch.setattr("botocore.retryhandler.random.random", lambda: 0)
    with run_tcp_server(reply_and_close) as port:
        yield BucketStorage(
            bucket_name="doslova",
            endpoint_url=f"http://127.0.0.1:{port}",
            access_key="key",
            secret_key="secret",
            region_name="us-east-1",
        )


def test_dropped_s3_connection_leaves_the_edit_pending(
    recording, volunteer_client, disconnecting_storage, monkeypatch, settings, tmp_path
):
    with pytest.raises(StorageUnavailableError):
        b"".join(disconnecting_storage.iter_chunks("recordings/1/audio"))

    request = volunteer_client.build_edit(recording, "doll", "dog")
    with monkeypatch.context() as patch:
        patch.setattr(settings, "DATA_DIRECTORY", tmp_path)
        emission_cache = disconnecting_storage.get_emission_cache(10**9)
        patch.setattr(emissions, "_get_emission_cache", lambda: emission_cache)
        response = volunteer_client.submit_edit(recording, request)
    assert (response["state"], Edit.objects.get().attempts) == ("pending", 0)
    assert "cannot read its audio" in response["waiting"]
    assert volunteer_client.fetch_verdict(request)["state"] == "accepted"


@pytest.mark.parametrize("disconnecting_storage", [b""], indirect=True)
def test_audio_request_gets_503_while_s3_is_down(
    recording, volunteer_client, disconnecting_storage, monkeypatch
):
    monkeypatch.setattr(default_storage, "get_size", disconnecting_storage.get_size)
    volunteer_client.raise_request_exception = False
    response = volunteer_client.get(f"/r/{recording.pk}/audio")
    assert response.status_code == 503 and "cannot reach its audio files" in response.text
