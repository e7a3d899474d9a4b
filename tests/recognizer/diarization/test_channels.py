import numpy as np
import pytest

from aligner.progress import ignore_progress
from audio.decode import SAMPLE_RATE
from recognizer.diarization.channels import detect_channel_speech, list_channels
from tests.demo_recording import load_demo_audio
from tests.speakers import split_in_time, write_wav

SECONDS = 10


def detect_speech(tmp_path, mixing_matrix, silenced_spans=()):
    """Mix two speakers, of 5 s each, into one channel per row of `mixing_matrix`."""
    speakers = split_in_time(load_demo_audio().read(0, SECONDS), SECONDS / 2)
    channels = np.array(mixing_matrix) @ speakers
    channels += np.random.default_rng(0).normal(0, 1e-4, channels.shape)
    path = write_wav(tmp_path / "talk.wav", *channels)
    is_solo = np.ones(SECONDS * 50, bool)
    return detect_channel_speech(list_channels(path, silenced_spans), is_solo, ignore_progress)


@pytest.mark.parametrize(
    "mixing_matrix",
    [
        pytest.param([[1, 0], [0, 1]], id="telephone legs"),
        pytest.param([[1, 0.15], [0.03, 0.2]], id="close microphones with unequal gains"),
        pytest.param([[1, 0], [1, 0], [0.5, 0.5], [0, 0], [0, 1]], id="a copy, a mix and silence"),
    ],
)
def test_each_voice_channel_has_only_its_speaker(tmp_path, mixing_matrix):
    is_speech = detect_speech(tmp_path, mixing_matrix)
    fractions = is_speech.reshape(2, 2, -1).mean(axis=2)
    assert (fractions.diagonal() > 0.5).all()
    assert (np.fliplr(fractions).diagonal() < 0.1).all()


@pytest.mark.parametrize(
    "mixing_matrix",
    [
        pytest.param([[1, 1]], id="mono"),
        pytest.param([[1, 1], [0.3, 0.3]], id="dual mono"),
        pytest.param([[1, 1], [0, 0]], id="one dead channel"),
        pytest.param([[1, 0.6], [0.6, 1]], id="a stereo microphone"),
    ],
)
def test_channels_that_share_their_voices_are_not_used(tmp_path, mixing_matrix):
    assert detect_speech(tmp_path, mixing_matrix) is None


def test_silenced_spans_of_the_original_are_not_read(tmp_path):
    path = write_wav(tmp_path / "talk.wav", *np.full((2, 4 * SAMPLE_RATE), 0.5))
    samples = np.concatenate(list(list_channels(path, [(0.5, 2.5)])[1].decode_blocks()))
    assert np.flatnonzero(samples == 0).tolist() == list(range(8000, 40000))
