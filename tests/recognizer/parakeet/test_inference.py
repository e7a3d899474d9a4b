from itertools import pairwise
from unittest.mock import Mock

import numpy as np
import pytest
from safetensors.numpy import save_file

from aligner.acoustic.blocks import Block
from aligner.pretrained import CONFIG_FILENAME, PARAKEET_MODEL, TOKENIZER_FILENAME, fetch_model_file
from aligner.transducer.encoder import ParakeetEncoder
from aligner.transducer.frames import compute_transducer_frames
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from recognizer.exceptions import RecognizerError
from recognizer.parakeet.decoding import WindowDecoder
from recognizer.parakeet.inference import transcribe_with_parakeet
from timedtext.segmentation.fragments import TimedFragment

SENTENCE = "nobody knew whose voices they held"


@pytest.fixture
def speech(demo_audio, reference_segments):
    """Three seconds that contain SENTENCE and no other speech."""
    return demo_audio.read(reference_segments[3].start - 0.2, reference_segments[3].start + 2.8)


def join_wordforms(words):
    return " ".join(word.wordform for word in words)


@pytest.mark.verify
def test_words_have_recording_times_across_blocks_and_noise_has_no_text(speech):
    silence = np.zeros(14 * SAMPLE_RATE)
    white_noise = np.random.default_rng(0).normal(0, 0.05, 10 * SAMPLE_RATE)
    audio = InMemoryAudio(np.concatenate([silence, speech, white_noise, speech], dtype=np.float32))
    fractions = []

    transcript = transcribe_with_parakeet(audio, "en-us", fractions.append)

    for segment, start in zip(transcript.segments, (14, 27), strict=True):
        assert join_wordforms(segment.words) == SENTENCE
        assert (segment.start, segment.end) == pytest.approx((start + 0.2, start + 2.6), abs=0.35)
    words = list(transcript.iter_words())
    assert all(left.start < left.end <= right.start for left, right in pairwise(words))
    assert all(word.timed and 0.5 < word.confidence <= 1 for word in words)
    assert transcript.language == "en-us"
    assert fractions == sorted(fractions) and fractions[-1] == 1


def test_hotword_corrects_the_spelling_of_a_name(demo_audio, reference_segments):
    sentence = reference_segments[1]
    audio = InMemoryAudio(demo_audio.read(sentence.end - 2.5, sentence.end + 0.3))

    def get_last_wordform(hotwords):
        transcript = transcribe_with_parakeet(audio, "en", hotwords=hotwords)
        return transcript.segments[-1].words[-1].wordform

    assert get_last_wordform([]) != "auchtermuchty"
    assert get_last_wordform(["Lerwick", "Auchtermuchty"]) == "auchtermuchty"


@pytest.mark.usefixtures("feature_cache")
def test_drafting_caches_the_window_that_the_aligner_encodes(speech, monkeypatch):
    audio = InMemoryAudio(speech)
    [segment] = transcribe_with_parakeet(audio, "en").segments
    assert join_wordforms(segment.words) == SENTENCE
    assert (segment.start, segment.end) == pytest.approx((0.2, 2.6), abs=0.35)
    monkeypatch.setattr(ParakeetEncoder, "encode_windows", Mock(side_effect=AssertionError))
    [frames] = compute_transducer_frames(PARAKEET_MODEL, [Block(audio, 0).read_window()])
    assert frames.shape == (100, 640)


def test_only_blocks_with_speech_are_encoded_and_then_the_speech_without_text(speech, monkeypatch):
    decode_samples = Mock(side_effect=[[], [TimedFragment(" Nobody", 0.2, 0.6, 0.9)]])
    monkeypatch.setattr(
        WindowDecoder, "decode_windows", lambda _, windows: map(decode_samples, windows)
    )
    samples = np.concatenate([np.zeros(60 * SAMPLE_RATE), speech, speech], dtype=np.float32)

    segments = transcribe_with_parakeet(InMemoryAudio(samples), "en").segments

    durations = [len(call.args[0]) / SAMPLE_RATE for call in decode_samples.call_args_list]
    assert durations == [12, pytest.approx(6, abs=0.6)]
    assert (segments[0].text, segments[0].start) == ("Nobody", pytest.approx(60.2, abs=0.3))


def test_untranscribed_speech_becomes_an_empty_segment(speech, monkeypatch):
    monkeypatch.setattr(WindowDecoder, "decode_windows", lambda _, windows: ([] for _ in windows))
    [segment] = transcribe_with_parakeet(InMemoryAudio(speech), "en").segments
    assert not segment.words and segment.end - segment.start > 1.5


@pytest.mark.parametrize("seconds", [0, 0.01, 5])
def test_recording_without_speech_has_no_segments(seconds):
    audio = InMemoryAudio(np.zeros(round(seconds * SAMPLE_RATE), np.float32))
    assert not transcribe_with_parakeet(audio, "en").segments


@pytest.mark.parametrize("language", ["ja", "ru-Latn"])
def test_unsupported_language_raises(demo_audio, language):
    with pytest.raises(RecognizerError, match=f"language “{language}”. It knows bg, cs, "):
        transcribe_with_parakeet(demo_audio, language)


def test_adapted_weights_of_the_wrong_shape_raise_without_any_speech(tmp_path):
    weights_path = tmp_path / "weights.safetensors"
    save_file({"joint.head.bias": np.zeros(3, np.float32)}, weights_path)
    audio = InMemoryAudio(np.zeros(SAMPLE_RATE, np.float32))
    with pytest.raises(RecognizerError, match="could not be loaded"):
        transcribe_with_parakeet(audio, "en", adapted_weights_path=weights_path)


def test_missing_or_damaged_model_raises(demo_audio, tmp_path):
    with pytest.raises(RecognizerError, match=r"could not be loaded.*config\.json"):
        transcribe_with_parakeet(demo_audio, "en", model_name=str(tmp_path))
    for filename in (CONFIG_FILENAME, TOKENIZER_FILENAME):
        (tmp_path / filename).symlink_to(fetch_model_file(PARAKEET_MODEL, filename))
    (tmp_path / "model.safetensors").write_text("not weights")
    with pytest.raises(RecognizerError, match=r"could not be loaded.*header"):
        transcribe_with_parakeet(demo_audio, "en", model_name=str(tmp_path))
