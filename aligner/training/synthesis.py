"""Synthetic training speech from eSpeak NG, in many voices and conditions, with phone times."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.random import Generator

from aligner.frames import WINDOW_SECONDS
from aligner.training.augmentation import degrade_audio, perturb_speed
from aligner.training.examples import Supervision
from aligner.training.phone_boundaries import estimate_phone_boundaries
from audio.decode import SAMPLE_RATE
from audio.types import Waveform
from lexicon.base import Language
from lexicon.espeak.library import synthesize_speech
from lexicon.vocabulary import sample_words

# The eSpeak voice variants that sound human.
VOICE_VARIANTS = (
    *("", "m1", "m2", "m3", "m4", "m5", "m6", "m7", "f1", "f2", "f3", "f4", "f5"),
    *("klatt", "klatt2", "klatt3", "klatt4", "Annie", "Andy", "linda", "steph", "belinda"),
    *("david", "edward", "benjamin", "grandma", "grandpa", "max", "Michael", "paul", "quincy"),
)
VOCABULARY_SIZE = 20_000
# When a sentence does not fit in the rest of a window, the next limit applies.
MAX_SENTENCE_WORD_COUNTS = (10, 5, 2)
MEAN_PAUSE_SECONDS = 0.15
COMMA_PROBABILITY = 0.08


class SentenceSynthesizer:
    def __init__(self, language: Language, seed: int) -> None:
        self._language = language
        self._vocabulary = sample_words(language, VOCABULARY_SIZE, seed)
        # Most words in running speech are short.
        weights = np.array([1 / max(len(word), 2) ** 3 for word in self._vocabulary])
        self._probabilities = weights / weights.sum()

    def synthesize_sentence(
        self, max_word_count: int, rng: Generator
    ) -> tuple[Waveform, Supervision]:
        """Return random words in a random voice, without noise."""
        word_count = rng.integers(max_word_count) + 1
        indices = rng.choice(len(self._vocabulary), word_count, p=self._probabilities)
        return _synthesize_words(self._language, [self._vocabulary[i] for i in indices], rng)


def synthesize_windows(
    language: Language, seed: int
) -> Iterator[tuple[Waveform, list[Supervision]]]:
    """Endlessly yield WINDOW_SECONDS of random sentences, with a supervision for each sentence."""
    synthesizer = SentenceSynthesizer(language, seed)
    for window_index in count():
        rng = np.random.default_rng((seed, window_index))
        samples = np.zeros(WINDOW_SECONDS * SAMPLE_RATE, np.float32)
        supervisions: list[Supervision] = []
        start = 0
        for max_word_count in MAX_SENTENCE_WORD_COUNTS:
            while True:
                speech, supervision = synthesizer.synthesize_sentence(max_word_count, rng)
                leading_samples, trailing_samples = (
                    int(SAMPLE_RATE * rng.exponential(MEAN_PAUSE_SECONDS)) for _ in range(2)
                )
                speech_start = start + leading_samples
                end = speech_start + len(speech) + trailing_samples
                if end > len(samples):
                    break
                samples[speech_start : speech_start + len(speech)] = speech
                phones = supervision.transform_times(offset=speech_start / SAMPLE_RATE).phones
                supervisions.append(Supervision(start / SAMPLE_RATE, end / SAMPLE_RATE, phones))
                start = end
        yield degrade_audio(samples, rng, severity=rng.random() ** 1.5), supervisions


def _synthesize_words(
    language: Language, words: list[str], rng: Generator
) -> tuple[Waveform, Supervision]:
    text = " ".join(word + "," * (rng.random() < COMMA_PROBABILITY) for word in words).rstrip(",")
    speech = synthesize_speech(
        text + str(rng.choice(list("..?!"))),
        language.voice,
        rng.choice(VOICE_VARIANTS),
        words_per_minute=int(rng.integers(120, 230)),
        pitch=int(rng.integers(20, 85)),
    )
    duration = len(speech.samples) / speech.sample_rate
    supervision = Supervision(0, duration, estimate_phone_boundaries(speech, language))
    samples, time_scale = perturb_speed(speech.samples, speech.sample_rate, rng.uniform(0.88, 1.16))
    samples = samples * rng.uniform(0.4, 1) / (samples.std() + 1e-6)
    return samples, supervision.transform_times(scale=time_scale)
