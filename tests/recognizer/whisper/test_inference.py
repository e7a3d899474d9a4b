from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import pairwise
from threading import Barrier, Event

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from recognizer import drafting
from recognizer.exceptions import RecognizerError
from recognizer.whisper import inference
from recognizer.whisper.inference import transcribe_with_whisper
from recognizer.whisper.model import ParallelWhisperModel

TIMEOUT_SECONDS = 10


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr("torch.get_num_threads", lambda: 2)


@pytest.fixture
def whisper_model(model_directory, monkeypatch):
    """The real model that `transcribe_with_whisper` will use, for a test to modify."""
    model = ParallelWhisperModel(model_directory, chunk_count=1)
    monkeypatch.setattr(inference, "_load_model", lambda *_: model)
    return model


def get_wordforms(transcript):
    return [word.wordform for word in transcript.iter_words()]


@pytest.mark.usefixtures("two_cores")
def test_one_minute_is_transcribed_into_its_sentences(
    demo_audio, reference_segments, model_directory
):
    sentences, fractions = reference_segments[:13], []
    audio = InMemoryAudio(demo_audio.read(0, sentences[-1].end + 0.3))
    transcript = transcribe_with_whisper(audio, "en-us", model_directory, fractions.append)

    words = list(transcript.iter_words())
    reference = [word.wordform for sentence in sentences for word in sentence.words]
    assert Levenshtein.distance(get_wordforms(transcript), reference) < 0.15 * len(reference)
    assert all(left.start <= left.end <= right.start for left, right in pairwise(words))
    assert all(word.timed and 0 < word.confidence <= 1 for word in words)
    starts = np.array([segment.start for segment in transcript.segments])
    assert sum(abs(starts - sentence.start).min() < 0.35 for sentence in sentences) >= 11
    assert transcript.language == "en-us"
    assert len(fractions) > 2 and fractions == sorted(fractions) and fractions[-1] == 1


@pytest.mark.usefixtures("two_cores")
def test_chunks_are_decoded_in_parallel_until_cancellation(
    demo_audio, model_directory, monkeypatch
):
    started_chunks, both_workers, shutdown_started = (
        [],
        Barrier(2, timeout=TIMEOUT_SECONDS),
        Event(),
    )

    class ObservedExecutor(ThreadPoolExecutor):
        def shutdown(self, wait=True, *, cancel_futures=False):
            super().shutdown(wait=False, cancel_futures=cancel_futures)
            shutdown_started.set()
            super().shutdown(wait)

    def decode_chunk(model, language_code, prompt, audio, chunk):
        started_chunks.append(chunk)
        if len(started_chunks) <= 2:
            both_workers.wait()
        else:
            shutdown_started.wait(TIMEOUT_SECONDS)
        return []

    def cancel_once_started(fraction):
        if started_chunks:
            raise KeyboardInterrupt

    monkeypatch.setattr(drafting, "ThreadPoolExecutor", ObservedExecutor)
    monkeypatch.setattr(inference, "_decode_chunk", decode_chunk)
    audio = InMemoryAudio(np.tile(demo_audio.read(0, 60), 4))
    with pytest.raises(KeyboardInterrupt):
        transcribe_with_whisper(audio, "en", model_directory, cancel_once_started)
    assert 2 <= len(started_chunks) <= 4


def test_silence_and_noise_get_no_text_and_do_not_shift_the_times(
    demo_audio, reference_segments, model_directory
):
    silence = np.zeros(70 * SAMPLE_RATE)
    white_noise = np.random.default_rng(0).normal(0, 0.05, 40 * SAMPLE_RATE)
    mains_hum = 0.2 * np.sin(2 * np.pi * 50 * np.arange(30 * SAMPLE_RATE) / SAMPLE_RATE)
    speech = demo_audio.read(reference_segments[3].start, reference_segments[3].start + 3)
    samples = np.concatenate(
        [silence, speech, white_noise, mains_hum, speech, silence], dtype=np.float32
    )

    segments = transcribe_with_whisper(InMemoryAudio(samples), "en", model_directory).segments

    for segment, start in zip(segments, (70, 143), strict=True):
        text = " ".join(word.wordform for word in segment.words)
        assert text == "nobody knew whose voices they held"
        assert start - 0.3 < segment.start < segment.end < start + 3.3


@pytest.mark.parametrize("seconds", [0, 0.01, 5])
def test_recording_without_speech_has_no_segments(model_directory, seconds):
    audio = InMemoryAudio(np.zeros(round(seconds * SAMPLE_RATE), np.float32))
    assert not transcribe_with_whisper(audio, "en", model_directory).segments


def test_transcription_continues_past_the_token_limit(
    demo_audio, reference_segments, model_directory, whisper_model
):
    whisper_model.max_length = 60
    audio = InMemoryAudio(demo_audio.read(0, reference_segments[4].end + 0.3))
    wordforms = get_wordforms(transcribe_with_whisper(audio, "en", model_directory))
    assert [wordforms.count(word) for word in ("welcome", "heap", "voices", "312")] == [1] * 4


def test_untranscribed_speech_becomes_an_empty_segment(
    demo_audio, reference_segments, model_directory, whisper_model
):
    # With these thresholds, Whisper classifies every chunk as silence.
    whisper_model.transcribe = partial(
        whisper_model.transcribe, no_speech_threshold=0.0, log_prob_threshold=None
    )
    end = reference_segments[0].end
    audio = InMemoryAudio(demo_audio.read(0, end + 0.3))
    [segment] = transcribe_with_whisper(audio, "en", model_directory).segments
    assert not segment.words
    assert (segment.start, segment.end) == pytest.approx((0.5, end), abs=0.35)


def test_unsupported_language_raises(demo_audio, model_directory):
    with pytest.raises(RecognizerError, match="does not know the language “wo”"):
        transcribe_with_whisper(demo_audio, "wo", model_directory)


def test_missing_model_raises(demo_audio, tmp_path):
    with pytest.raises(RecognizerError, match="no converted model"):
        transcribe_with_whisper(InMemoryAudio(demo_audio.read(0, 1)), "en", tmp_path)


def test_chunk_that_ends_in_a_loop_is_decoded_again_without_repetition(
    demo_audio, model_directory, whisper_model
):
    audio = InMemoryAudio(demo_audio.read(0, 12))
    expected_wordforms = get_wordforms(transcribe_with_whisper(audio, "en", model_directory))
    original_transcribe = whisper_model.transcribe

    def transcribe_with_loop(*arguments, **options):
        results, info = original_transcribe(*arguments, **options)
        if options["no_repeat_ngram_size"]:
            return results, info
        result = next(results)
        return [replace(result, tokens=[*range(100), *[7] * 124], words=result.words[:1])], info

    whisper_model.transcribe = transcribe_with_loop
    assert len(expected_wordforms) > 10
    assert (
        get_wordforms(transcribe_with_whisper(audio, "en", model_directory)) == expected_wordforms
    )
