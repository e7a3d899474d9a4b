import pytest

from tests.factories import create_demo_recording
from transcribe.corpus.models.recording import Split


@pytest.fixture
def manual_recording(collection):
    """The demo recording with manual text, all of it in the training split."""
    recording = create_demo_recording(collection, manual=True)
    recording.stretches.update(split=Split.TRAIN)
    return recording
