"""Random English sentences in Piper's voices, which are closer to real speech than eSpeak's."""

import numpy as np
from piper_tts import SynthesisConfig
from wordfreq import get_frequency_dict

from aligner.training.augmentation import perturb_speed
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from timedtext.records import Segment, Transcript, Word
from transcribe.demo.generate import load_piper_voice

# These voices were trained on public-domain recordings.
VOICE_MINUTES = {
    "en/en_US/john/medium/en_US-john-medium": 20,
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium": 14,
    "en/en_GB/cori/high/en_GB-cori-high": 4,
}
VOCABULARY_SIZE = 20_000
# Flattens the word frequencies, for more kinds of word boundary.
FREQUENCY_EXPONENT = 0.85
WORD_COUNT_RANGE = 3, 12
# Of each phone's duration, relative to the voice's own.
LENGTH_SCALE_RANGE = 0.8, 1.25
MARGIN_SECONDS = 0.2


def synthesize_recording(voice_path: str, minutes: float) -> tuple[InMemoryAudio, Transcript]:
    """Return one voice's speech, with a segment for each sentence. It differs each time."""
    voice = load_piper_voice(voice_path)
    frequencies = get_frequency_dict("en")
    vocabulary = [word for word in frequencies if _is_plain_word(word)][:VOCABULARY_SIZE]
    weights = np.array([frequencies[word] for word in vocabulary]) ** FREQUENCY_EXPONENT
    rng = np.random.default_rng(list(voice_path.encode()))
    parts, segments, end = [], [], 0.0
    while end < 60 * minutes:
        words = rng.choice(vocabulary, rng.integers(*WORD_COUNT_RANGE), p=weights / weights.sum())
        config = SynthesisConfig(length_scale=rng.uniform(*LENGTH_SCALE_RANGE))
        [chunk] = voice.synthesize(" ".join(words) + str(rng.choice(list("...?"))), config)
        samples, _time_scale = perturb_speed(chunk.audio_float_array, chunk.sample_rate, 1)
        parts.append(np.pad(samples, round(MARGIN_SECONDS * SAMPLE_RATE)))
        start, end = end, end + len(parts[-1]) / SAMPLE_RATE
        untimed_words = tuple(Word(str(word), start, end, timed=False) for word in words)
        segments.append(Segment(start, end, untimed_words))
    return InMemoryAudio(np.concatenate(parts)), Transcript(tuple(segments)).mark_words_imported()


def _is_plain_word(word: str) -> bool:
    """Exclude digits and most abbreviations, which Piper and the lexicon may read differently."""
    has_vowel = not set(word).isdisjoint("aeiouy")
    return word.isascii() and word.isalpha() and has_vowel and (len(word) > 1 or word in "ai")
