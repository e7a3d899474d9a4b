import pytest

from tests.factories import create_stored_recording
from tests.speakers import build_segment


@pytest.fixture
def dialogue(collection):
    """A recording without audio, whose first segment has two voices that change at 1.5 s."""
    segments = [
        build_segment("how are you fine thank you", 0),
        build_segment("that is good", 4),
        build_segment("yes it is", 6),
    ]
    return create_stored_recording(collection, segments, aligner=False, filename="talk.wav")
