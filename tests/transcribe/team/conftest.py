import pytest

from tests.transcribe.corrections.scripted_edits import build_segment, create_recording


@pytest.fixture
def recording(collection):
    """Two segments of five automatic words. A word's part of its segment is 0.96 s."""
    return create_recording(
        collection,
        build_segment("on the farm that day", 1),
        build_segment("we had no milk left", 10),
    )
