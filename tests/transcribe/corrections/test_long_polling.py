"""Requests that wait for a verdict."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from benchmarks.harness.waiting import wait_until
from tests.transcribe.corrections.scripted_edits import (
    build_segment,
    create_recording,
    save_scripted_verdict,
    submit_test_edit,
)
from transcribe.corrections import long_polling
from transcribe.corrections.limits import MAX_WAIT_SECONDS


@pytest.fixture
def pending_edit(collection, volunteer_client):
    recording = create_recording(collection, build_segment("on the farm", 1))
    return submit_test_edit(recording, volunteer_client.user, "today", start=6, end=7)


def test_request_returns_when_the_verdict_is_saved(pending_edit, volunteer_client):
    def poll_verdict():
        query = {"wait": MAX_WAIT_SECONDS, "since": pending_edit.base_revision}
        try:
            return volunteer_client.get(f"/api/edits/{pending_edit.key}/", query).json()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        start_time = time.monotonic()
        future = pool.submit(poll_verdict)
        wait_until(lambda: pending_edit.pk in long_polling._waiters.copy().values(), 30)
        save_scripted_verdict(pending_edit)
        status = future.result()
    assert time.monotonic() - start_time < MAX_WAIT_SECONDS
    assert (status["state"], status["news"]["revision"]) == ("accepted", status["revision"])


def test_request_reports_a_pending_edit_after_its_timeout(pending_edit, volunteer_client):
    status = volunteer_client.get(f"/api/edits/{pending_edit.key}/", {"wait": 0.05}).json()
    assert (status["state"], status["news"]) == ("pending", None)
