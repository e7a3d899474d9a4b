"""A full disk is reported as the cause, and uploads, backups and restores do not fill it."""

import asyncio
import errno
import sqlite3
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from kombu import Connection

from tests.factories import DEMO_AUDIO_PATH
from transcribe.core.disk import RESERVED_BYTES
from transcribe.core.storage import file_storage
from transcribe.imports.services.submission import submit_recording
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job
from transcribe.operations.backup import create
from transcribe.serving.request_limits import NO_SPACE_MESSAGE, check_request_headers

DISK_FULL_TEXT = "disk is full"


@pytest.fixture
def set_free_bytes(monkeypatch):
    def patch_disk_usage(*byte_counts):
        """Make successive `disk_usage` calls return `byte_counts`, repeating the last one."""
        remaining = list(byte_counts)

        def get_disk_usage(path):
            return SimpleNamespace(free=remaining.pop(0) if len(remaining) > 1 else remaining[0])

        monkeypatch.setattr("shutil.disk_usage", get_disk_usage)

    return patch_disk_usage


def raise_no_space(*args):
    raise OSError(errno.ENOSPC, "No space left on device")


def fail_on_write(execute, sql, params, many, context):
    """Raise the error that SQLite gives for a real write past its size limit."""
    if not sql.startswith(("INSERT", "UPDATE")):
        return execute(sql, params, many, context)
    try:
        sqlite3.connect(":memory:").executescript("PRAGMA max_page_count=1; CREATE TABLE t(c)")
    except sqlite3.OperationalError as error:
        raise OperationalError(*error.args) from error


def test_page_and_api_report_a_full_database_disk(recording, owner_client):
    request = owner_client.build_edit(recording, "doll", "dog")
    owner_client.raise_request_exception = False
    with connection.execute_wrapper(fail_on_write):
        responses = [
            owner_client.post_edit(recording, request),
            owner_client.post("/c/tapes/people/invitations/", {"role": 2}),
        ]
    for response in responses:
        assert (response.status_code, response["Retry-After"]) == (503, "5")
        assert DISK_FULL_TEXT in response.text


def test_upload_and_import_job_report_a_full_storage_disk(collection, owner_client, monkeypatch):
    submit_recording(collection, DEMO_AUDIO_PATH)
    monkeypatch.setattr(file_storage, "write_entry", raise_no_space)
    run_job(Job.objects.get())
    assert DISK_FULL_TEXT in Job.objects.get().status

    owner_client.raise_request_exception = False
    upload = SimpleUploadedFile("other.opus", DEMO_AUDIO_PATH.read_bytes()[:100_000])
    response = owner_client.post("/api/collections/tapes/recordings/", {"files": [upload]})
    assert response.status_code == 503 and DISK_FULL_TEXT in response.json()["detail"]


def test_search_advises_reindex_only_when_the_disk_has_space(
    recording, volunteer_client, settings, monkeypatch, set_free_bytes
):
    def raise_io_error(*args, **kwargs):
        raise sqlite3.OperationalError("disk I/O error")

    settings.SEARCH_URL = ""
    volunteer_client.get("/api/search/?q=doll")
    monkeypatch.setattr("sqlite3.connect", raise_io_error)
    assert "reindex" in volunteer_client.get("/api/search/?q=doll").json()["detail"]
    set_free_bytes(0)
    detail = volunteer_client.get("/api/search/?q=doll").json()["detail"]
    assert DISK_FULL_TEXT in detail and "reindex" not in detail


def test_upload_that_would_use_reserved_space_is_rejected(set_free_bytes):
    headers = [(b"content-type", b"multipart/form-data"), (b"content-length", b"5000000")]
    scope = {"headers": headers, "path": "/", "query_string": b""}
    set_free_bytes(RESERVED_BYTES + 5_000_000)
    assert asyncio.run(check_request_headers(scope)) is None
    set_free_bytes(RESERVED_BYTES + 4_999_999)
    assert asyncio.run(check_request_headers(scope)) == (507, NO_SPACE_MESSAGE)


@pytest.mark.parametrize("readings", [[RESERVED_BYTES], [10**12, 0]], ids=["before", "during"])
def test_backup_without_space_keeps_the_previous_file(
    recording, doslova_cli, tmp_path, monkeypatch, set_free_bytes, readings
):
    monkeypatch.setattr(create, "SPACE_CHECK_INTERVAL_BYTES", 1000)
    (backup_path := tmp_path / "site.zip").write_text("previous")
    set_free_bytes(*readings)
    result = doslova_cli("backup", backup_path)
    assert result.exit_code == 1 and "Not enough disk space" in result.stderr
    assert list(tmp_path.iterdir()) == [backup_path] and backup_path.read_text() == "previous"
    assert not connection.in_atomic_block


def test_restore_without_space_writes_nothing(doslova_cli, tmp_path, set_free_bytes):
    create.create_backup(tmp_path / "site.zip", lambda step: lambda fraction: None)
    with ZipFile(tmp_path / "site.zip", "a") as archive:
        archive.writestr("files/recordings/large", bytes(1000))
    set_free_bytes(RESERVED_BYTES)
    result = doslova_cli("restore", tmp_path / "site.zip")
    assert result.exit_code == 1 and "Not enough disk space" in result.stderr
    assert not file_storage.has_entry("recordings/large")


def test_broker_ignores_a_binding_file_that_a_full_disk_left_empty(tmp_path):
    (tmp_path / "edits.exchange").touch()
    options = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(tmp_path))
    with Connection(
        transport="transcribe.core.broker:Transport", transport_options=options
    ) as broker:
        queue = broker.SimpleQueue("edits")
        queue.put({"edit_id": 7})
        assert queue.get(timeout=5).payload == {"edit_id": 7}
