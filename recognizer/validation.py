"""Scores a recognizer on held-out utterances."""

from collections.abc import Sequence
from itertools import accumulate
from random import Random

import numpy as np

from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from recognizer.dataset import Utterance, join_spoken_forms
from scoring.pairing import AlignmentUnit, Pairing
from scoring.profiles import get_language_profile, get_strict_profile
from scoring.report import Score, evaluate
from scoring.types import SourceLine
from timedtext.records import Transcript
from timedtext.tokenizer import join_occurrences

PAUSE_SECONDS = 0.5


class ValidationSet:
    """A fixed random sample of utterances, concatenated with pauses into one recording."""

    def __init__(self, utterances: Sequence[Utterance], max_seconds: float) -> None:
        order = Random(0).sample(range(len(utterances)), len(utterances))
        cumulative_seconds = accumulate(utterances[index].seconds for index in order)
        utterance_count = max(sum(seconds <= max_seconds for seconds in cumulative_seconds), 1)
        self.utterances = [utterances[index] for index in sorted(order[:utterance_count])]
        pause = np.zeros(round(PAUSE_SECONDS * SAMPLE_RATE), np.float32)
        waveforms = [pause]
        for utterance in self.utterances:
            waveforms += [utterance.audio.read(utterance.start, utterance.end), pause]
        self.audio = InMemoryAudio(np.concatenate(waveforms))

    def score_transcript(self, transcript: Transcript, language: str) -> Score:
        """Score a transcript of `audio` under the language's profile, with numerals expanded."""
        reference = join_spoken_forms(
            word for utterance in self.utterances for word in utterance.words
        )
        hypothesis = join_occurrences(word.occurrence for word in transcript.iter_words())
        unit = AlignmentUnit(
            [SourceLine("validation", reference)], [SourceLine("validation", hypothesis)]
        )
        profile = get_language_profile(language).with_settings(numerals="expand")
        return evaluate("", Pairing([unit]), (get_strict_profile(profile), profile))[1]
