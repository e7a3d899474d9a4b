"""Reindexing when the search server responds to some requests with status 429."""

import pytest

from tests.transcribe.search.helpers import create_text_recording, search_matches
from transcribe.search.backends import elastic
from transcribe.search.models import Index
from transcribe.search.selectors import indexes
from transcribe.search.services import rebuilding

REJECTION = {"error": {"type": "rejected_execution_exception"}, "status": 429}
REQUEST_REJECTION = (429, REJECTION)
ITEM_REJECTION = (200, {"items": [{"index": {"status": 201}}, {"index": REJECTION}]})


@pytest.fixture
def queued_responses(search_proxy, monkeypatch):
    monkeypatch.setattr(elastic, "FIRST_RETRY_DELAY_SECONDS", 0.01)
    monkeypatch.setattr(rebuilding, "GRACE_SECONDS", 0)
    return search_proxy.queued_responses


def test_reindex_retries_rejected_requests_and_items(
    collection, member_client, doslova_cli, queued_responses
):
    create_text_recording(collection, "stone bridge", "wooden bridge", indexed=False)
    queued_responses["_bulk"] = [REQUEST_REJECTION, ITEM_REJECTION, REQUEST_REJECTION]
    queued_responses |= {
        path: [REQUEST_REJECTION] for path in ("-index", "_forcemerge", "_refresh")
    }
    assert doslova_cli("reindex").exit_code == 0
    assert not any(queued_responses.values())
    assert search_matches(member_client, "bridge") == ["bridge", "bridge"]


def test_reindex_fails_after_the_retry_timeout_and_keeps_the_live_index(
    collection, member_client, doslova_cli, queued_responses, monkeypatch
):
    create_text_recording(collection, "stone bridge")
    live_index = Index.objects.get()
    monkeypatch.setattr(indexes, "REINDEX_RETRY_TIMEOUT_SECONDS", 0.2)
    queued_responses["_bulk"] = [REQUEST_REJECTION] * 100
    result = doslova_cli("reindex")
    assert (result.exit_code, "rejected_execution_exception" in result.stderr) == (1, True)
    assert Index.objects.get(live=True) == live_index
    assert search_matches(member_client, "bridge") == ["bridge"]
