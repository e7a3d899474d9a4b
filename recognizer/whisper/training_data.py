"""Packs utterances into training chunks like those of inference, differently in each epoch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from random import Random

import numpy as np

from audio.decode import SAMPLE_RATE
from audio.types import Waveform
from recognizer.chunking import MAX_CHUNK_SECONDS
from recognizer.dataset import Utterance
from recognizer.vad import SPEECH_PADDING_SECONDS

# Utterances are shuffled in groups of this many consecutive ones, so that the text stays coherent.
SHUFFLE_GROUP_SIZE = 3
MIN_UTTERANCE_SECONDS, MAX_UTTERANCE_SECONDS = 0.5, 15.0
# In UTF-8. This bounds a chunk's token count, since few scripts come near one token per byte.
MAX_CHUNK_TEXT_BYTES = 700
SPEED_FACTORS = (0.92, 0.96, 1.0, 1.0, 1.04, 1.08)


@dataclass(frozen=True, slots=True)
class TrainingChunk:
    samples: Waveform
    # Each utterance's start and end, in seconds from the start of `samples`, and its text.
    segments: Sequence[tuple[float, float, str]]


def split_long_utterances(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Split long utterances at their longest pause, and drop those of unusable duration."""
    usable_utterances, stack = [], list(reversed(utterances))
    while stack:
        utterance = stack.pop()
        words, quarter = utterance.words, len(utterance.words) // 4
        if utterance.seconds > MAX_UTTERANCE_SECONDS and len(words) > 1:
            pauses = [
                (right.start - left.end, index)
                for index, (left, right) in enumerate(pairwise(words), 1)
            ]
            _, index = max(pauses[quarter : len(pauses) - quarter])
            stack.append(replace(utterance, start=words[index].start, words=words[index:]))
            stack.append(replace(utterance, end=words[index - 1].end, words=words[:index]))
        elif MIN_UTTERANCE_SECONDS <= utterance.seconds <= MAX_UTTERANCE_SECONDS:
            usable_utterances.append(utterance)
    return usable_utterances


def iter_epoch_chunks(utterances: Sequence[Utterance], rng: Random) -> Iterator[TrainingChunk]:
    """Yield chunks that contain every utterance once, shuffled and augmented."""
    group_starts = range(rng.randint(1, SHUFFLE_GROUP_SIZE), len(utterances), SHUFFLE_GROUP_SIZE)
    groups = [utterances[start:end] for start, end in pairwise([0, *group_starts, None])]
    rng.shuffle(groups)
    waveforms: list[Waveform] = []
    segments: list[tuple[float, float, str]] = []
    for utterance in chain.from_iterable(groups):
        pause_seconds = rng.uniform(0.2, 2) * SPEECH_PADDING_SECONDS
        pause = np.zeros(round(pause_seconds * SAMPLE_RATE), np.float32)
        speech = _perturb_speed_and_gain(utterance.audio.read(utterance.start, utterance.end), rng)
        sample_count = sum(map(len, [*waveforms, pause, speech]))
        text_bytes = len("".join([utterance.text, *(text for _, _, text in segments)]).encode())
        if segments and (
            sample_count > MAX_CHUNK_SECONDS * SAMPLE_RATE or text_bytes > MAX_CHUNK_TEXT_BYTES
        ):
            yield TrainingChunk(np.concatenate(waveforms), segments)
            waveforms, segments = [], []
        start = sum(map(len, [*waveforms, pause])) / SAMPLE_RATE
        waveforms += [pause, speech]
        segments.append((start, start + len(speech) / SAMPLE_RATE, utterance.text))
    if segments:
        yield TrainingChunk(np.concatenate(waveforms), segments)


def _perturb_speed_and_gain(samples: Waveform, rng: Random) -> Waveform:
    positions = np.arange(0, len(samples) - 1, rng.choice(SPEED_FACTORS))
    gain = 10 ** rng.uniform(-0.4, 0.2)
    return np.asarray(gain * np.interp(positions, np.arange(len(samples)), samples), np.float32)
