"""A private collection, the demo recording, and a test client for each role."""

import pytest
from click.testing import CliRunner
from django.core.cache import cache

from tests.factories import create_demo_recording, create_test_collection, create_user
from tests.transcribe.clients import EditorClient
from transcribe.accounts.models import Role
from transcribe.cli import main


@pytest.fixture(autouse=True)
def transactional_database(transactional_db):
    """Use real transactions, because jobs start threads and tasks are sent on commit."""
    yield
    cache.clear()


@pytest.fixture
def collection():
    return create_test_collection("Tapes")


@pytest.fixture
def recording(collection):
    return create_demo_recording(collection)


@pytest.fixture
def owner_client(collection):
    return EditorClient(create_user("owner", collection, Role.ADMIN))


@pytest.fixture
def reviewer_client(collection):
    return EditorClient(create_user("reviewer", collection, Role.REVIEWER))


@pytest.fixture
def volunteer_client(collection):
    return EditorClient(create_user("volunteer", collection, Role.VOLUNTEER))


@pytest.fixture
def teammate_client(collection):
    return EditorClient(create_user("teammate", collection, Role.VOLUNTEER))


@pytest.fixture
def outsider_client():
    return EditorClient(create_user("outsider"))


@pytest.fixture
def guest_client():
    return EditorClient(None)


@pytest.fixture
def doslova_cli():
    """A function that invokes the `doslova` command in this process, on the test database."""

    def invoke_command(*arguments, **options):
        return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False, **options)

    return invoke_command
