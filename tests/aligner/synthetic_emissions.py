"""Synthetic emissions in which known phones occur at known times.

They are described by a script, in which each letter is a phone, each "_" is a silence of one
phone's duration, and spaces separate words without taking time.
"""

import numpy as np

from aligner.acoustic.emissions import BLANK, Emissions, PrecomputedEmissions
from aligner.checkpoint import AlignerModel
from aligner.frames import TIMING_FRAMES_PER_FRAME, round_to_frame
from aligner.training.calibration import BOOTSTRAP_THRESHOLDS
from aligner.types import Token
from lexicon.dictionary import Pronunciation
from timedtext.records import Origin, Word

INVENTORY = tuple("aeioubdfklmnprstvz")
PHONE_SECONDS = 0.08
WEIGHTLESS_MODEL = AlignerModel("none", INVENTORY, {}, BOOTSTRAP_THRESHOLDS)
BLANK_LOGIT = 12
# The timing head's output for the correct class or an onset, and for everything else.
HIGH_TIMING_SCORE, LOW_TIMING_SCORE = 3, -4


class SyntheticEmissions(PrecomputedEmissions):
    def prefetch_emissions(self, start, end, progress):
        pass


def synthesize_emissions(script, spike_logit=12.0):
    """Return an emission source with one CTC spike in the second frame of each phone."""
    columns = [
        BLANK if letter == "_" else INVENTORY.index(letter) + 1
        for letter in script.replace(" ", "")
    ]
    phone_frames, class_count = round_to_frame(PHONE_SECONDS), len(INVENTORY) + 1
    phone_timing_frames = TIMING_FRAMES_PER_FRAME * phone_frames
    logits = np.zeros((len(columns) * phone_frames, class_count), np.float32)
    logits[:, BLANK] = BLANK_LOGIT
    timing_shape = len(columns) * phone_timing_frames, class_count + 1
    timing_scores = np.full(timing_shape, LOW_TIMING_SCORE, np.float32)
    for index, column in enumerate(columns):
        if column != BLANK:
            logits[index * phone_frames + 1, [BLANK, column]] = 0, spike_logit
        onset = index * phone_timing_frames
        timing_scores[onset : onset + phone_timing_frames, column] = HIGH_TIMING_SCORE
        if column != BLANK or columns[index - 1] != BLANK:
            timing_scores[onset, -1] = HIGH_TIMING_SCORE
    log_probs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return SyntheticEmissions(WEIGHTLESS_MODEL, Emissions(log_probs, timing_scores))


def make_token(occurrence, start=0.0, end=0.0, *, origin=Origin.TYPED):
    """Return a token that is pronounced as it is spelled. A word in brackets is a wildcard."""
    pronunciations = [] if occurrence.startswith("[") else [Pronunciation(tuple(occurrence))]
    return Token(Word(occurrence, start, end, origin=origin), pronunciations)


def make_tokens(text):
    return [make_token(occurrence) for occurrence in text.split()]


def make_reference_tokens(script):
    """Return the script's words as automatic words with their exact times."""
    tokens, end_index = [], 0
    for occurrence in script.split():
        start_index, end_index = end_index, end_index + len(occurrence)
        if "_" not in occurrence:
            start, end = (round(index * PHONE_SECONDS, 2) for index in (start_index, end_index))
            tokens.append(make_token(occurrence, start, end, origin=Origin.MACHINE))
    return tokens
