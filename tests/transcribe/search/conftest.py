"""A test that uses `search_backend` runs on FTS5, and on the server of `make services`."""

import os
import threading

import httpx
import pytest

from tests.factories import create_test_collection, create_user
from tests.transcribe.clients import EditorClient
from tests.transcribe.search.proxy import SearchProxy
from transcribe.accounts.models import Role
from transcribe.search.models import Index
from transcribe.search.services.indexes import delete_index

SEARCH_SERVER_URL = os.environ.get("DOSLOVA_TEST_SEARCH_URL", "http://127.0.0.1:59200")


@pytest.fixture
def search_server(settings):
    try:
        httpx.get(SEARCH_SERVER_URL, timeout=60, trust_env=False)
    except httpx.ConnectError:
        pytest.skip("no search server is running: start one with `make services`")
    settings.SEARCH_URL = SEARCH_SERVER_URL
    yield SEARCH_SERVER_URL
    settings.SEARCH_URL = SEARCH_SERVER_URL
    for index in Index.objects.exclude(location=""):
        delete_index(index)


@pytest.fixture
def search_proxy(search_server, settings):
    with (
        httpx.Client(base_url=search_server, timeout=60, trust_env=False) as upstream_client,
        SearchProxy(upstream_client) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        settings.SEARCH_URL = f"http://127.0.0.1:{proxy.server_port}"
        yield proxy
        proxy.unblocked.set()
        proxy.shutdown()


@pytest.fixture(params=["fts5", "server"])
def search_backend(request, settings):
    settings.SEARCH_URL = ""
    if request.param == "server":
        request.getfixturevalue("search_server")


@pytest.fixture
def czech_collection():
    return create_test_collection("Přednášky", "cs")


@pytest.fixture
def member_client(collection, czech_collection):
    """The client of a listener in both collections."""
    user = create_user("listener", collection, Role.LISTENER)
    czech_collection.memberships.create(user=user, role=Role.LISTENER)
    return EditorClient(user)
