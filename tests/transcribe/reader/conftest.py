import pytest

from tests.transcribe.reader.interview import create_interview, store_demo_audio


@pytest.fixture
def interview(collection, owner_client):
    return create_interview(collection, owner_client.user, **store_demo_audio())
