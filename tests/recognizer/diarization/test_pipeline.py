import numpy as np
import pytest

from aligner.acoustic.block_cache import set_feature_cache
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from benchmarks.speakers.suite import ROWS
from recognizer.diarization.pipeline import diarize_audio

pytestmark = pytest.mark.verify


@pytest.mark.parametrize("seconds", [0.01, 12])
def test_silence_has_no_turns(seconds):
    audio = InMemoryAudio(np.zeros(round(seconds * SAMPLE_RATE), np.float32))
    assert diarize_audio(audio).turns == []


@pytest.mark.parametrize("row_name", ["stereo", "mono"])
def test_calls_meet_the_target(shared_data_directory, row_name):
    try:
        measurement = next(ROWS[row_name]())
    finally:
        set_feature_cache(None)
    assert measurement.meets_target, measurement
