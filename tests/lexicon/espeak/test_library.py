import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.harness.waiting import wait_until
from lexicon.espeak.library import phonemize_text, synthesize_speech
from lexicon.exceptions import LexiconError


def test_phones_cover_the_samples_and_pauses_have_low_amplitude():
    speech = synthesize_speech("máma, sama", "cs", "f3")
    symbols = [symbol for symbol, _, _ in speech.phones if symbol]
    assert symbols == ["m", "aː", "m", "a", "s", "a", "m", "a"]
    assert speech.phones[0][1] == 0
    assert speech.phones[-1][2] == len(speech.samples) / speech.sample_rate
    assert all(phone[2] == next_phone[1] for phone, next_phone in pairwise(speech.phones))
    amplitudes = {
        symbol: np.std(
            speech.samples[int(start * speech.sample_rate) : int(end * speech.sample_rate)]
        )
        for symbol, start, end in speech.phones
        if end - start > 0.1
    }
    assert amplitudes["aː"] > 5 * amplitudes[""]


def test_synthesized_phones_keep_their_palatalization():
    symbols = [symbol for symbol, _, _ in synthesize_speech("мир", "ru", "f3").phones if symbol]
    assert symbols == ["mʲ", "i", "r"]


def test_higher_speaking_rate_produces_shorter_audio():
    slow, fast = (
        len(synthesize_speech("hello there", "en-US", words_per_minute=speed).samples)
        for speed in (120, 260)
    )
    assert slow > 1.5 * fast


def test_language_switch_and_tone_marks_are_removed():
    assert phonemize_text("hello", "hi") == [["h", "ə", "l", "əʊ"]]
    assert phonemize_text("hello", "hi", allow_language_switch=False) == []
    assert phonemize_text("马", "cmn") == [["m", "ɑ"]]


def test_concurrent_threads_each_use_their_voice():
    def get_first_phone(voice):
        return next(symbol for symbol, _, _ in synthesize_speech("ja", voice).phones if symbol)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(get_first_phone, ["de", "es"] * 10)) == ["j", "x"] * 10


def test_unknown_voice_is_rejected():
    with pytest.raises(LexiconError, match="no voice “nowhere”"):
        synthesize_speech("a", "nowhere")


def test_synthesis_is_deterministic_across_processes():
    script = (
        "import sys; from lexicon.espeak.library import synthesize_speech; "
        "sys.stdout.buffer.write(synthesize_speech('she sells', 'en-us', 'f2').samples.tobytes())"
    )
    first_output = subprocess.check_output([sys.executable, "-c", script])
    # eSpeak's default seed is the system time in whole seconds.
    first_run_second = int(time.time())
    wait_until(lambda: int(time.time()) > first_run_second)
    assert first_output and first_output == subprocess.check_output([sys.executable, "-c", script])
