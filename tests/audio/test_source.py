import io
import pickle
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audio.clips import encode_wav_clip
from audio.decode import SAMPLE_RATE
from audio.exceptions import AudioError
from audio.playback import create_playback_copy
from audio.source import InMemoryAudio, PlaybackAudio, open_audio
from tests.audio.media import decode_file, encode_media, generate_tone

DURATION_SECONDS = 5
NOISE = np.random.default_rng(0).normal(0, 0.1, DURATION_SECONDS * SAMPLE_RATE).astype(np.float32)
SAMPLE_INDEXES = st.integers(-SAMPLE_RATE, (DURATION_SECONDS + 1) * SAMPLE_RATE)


@pytest.fixture(scope="module")
def playback_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("audio")
    create_playback_copy(encode_media(directory / "a.wav", NOISE), directory / "copy.m4a")
    return directory / "copy.m4a"


@pytest.fixture(scope="module", params=["memory", "playback copy", "any file"])
def source_and_samples(request, playback_path):
    if request.param == "any file":
        with open_audio(playback_path.with_name("a.wav")) as source:
            yield source, NOISE
    elif request.param == "memory":
        yield InMemoryAudio(NOISE), NOISE
    else:
        yield PlaybackAudio(playback_path), decode_file(playback_path)[: len(NOISE)]


@given(SAMPLE_INDEXES, SAMPLE_INDEXES)
def test_read_returns_the_zero_padded_slice_of_the_recording(
    source_and_samples, start_index, end_index
):
    source, all_samples = source_and_samples
    expected = np.pad(all_samples, SAMPLE_RATE)[start_index + SAMPLE_RATE : end_index + SAMPLE_RATE]
    samples = source.read(start_index / SAMPLE_RATE, end_index / SAMPLE_RATE)
    assert source.duration == DURATION_SECONDS
    assert samples.dtype == np.float32
    np.testing.assert_allclose(samples, expected, atol=1e-4)


def test_audio_source_is_thread_safe(source_and_samples):
    source, all_samples = source_and_samples
    starts = list(range(DURATION_SECONDS)) * 20
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(lambda start: source.read(start, start + 1), starts))
    np.testing.assert_allclose(np.concatenate(parts), np.tile(all_samples, 20), atol=1e-4)


def test_playback_audio_can_be_pickled(playback_path):
    source = PlaybackAudio(playback_path)
    samples = source.read(1, 2)
    assert np.array_equal(pickle.loads(pickle.dumps(source)).read(1, 2), samples)


def test_replaced_playback_copy_is_reopened(tmp_path):
    for seconds in (1, 2):
        create_playback_copy(
            encode_media(tmp_path / "a.wav", generate_tone(seconds)), tmp_path / "copy.m4a"
        )
        assert PlaybackAudio(tmp_path / "copy.m4a").duration == seconds


def test_missing_or_corrupt_playback_copy_raises_audio_error(playback_path, tmp_path):
    path = tmp_path / "copy.m4a"
    with pytest.raises(AudioError, match="No such file"):
        PlaybackAudio(path).read(0, 1)
    path.write_bytes(playback_path.read_bytes()[:20_000])
    with pytest.raises(AudioError, match="playback copy"):
        PlaybackAudio(path).read(1, 4)
    with pytest.raises(AudioError, match="not a playback copy"):
        PlaybackAudio(encode_media(tmp_path / "other.m4a", generate_tone(1), "aac")).read(0, 1)


def test_clip_is_a_wav_clamped_to_the_end_of_the_recording():
    source = InMemoryAudio(np.array([0.0] * SAMPLE_RATE + [0.5, -0.25, 2.0], np.float32))
    with wave.open(io.BytesIO(encode_wav_clip(source, 1, 60))) as file:
        assert (file.getnchannels(), file.getframerate()) == (1, SAMPLE_RATE)
        assert list(np.frombuffer(file.readframes(SAMPLE_RATE), "<i2")) == [16384, -8192, 32767]
