"""Selects each slot's winner, and computes the confidences of its words."""

import json
import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from recognizer.voting.features import (
    CandidateFeatures,
    ConfidenceFeatures,
    Evidence,
    compute_sigmoid,
)
from recognizer.voting.slots import Candidate, Slot

# `python -m benchmarks.fitting.voting` writes this file.
WEIGHTS_PATH = Path(__file__).with_name("weights.json")
# The log-odds of one vote. It affects only confidences, and is not fitted: two systems always tie.
VOTE_LOGIT = 2.0
# Recognizers omit a phrase more often than they invent one, and a doubtful word is easier to notice
# than a missing one. This penalizes deleting at least MIN_PHRASE_WORD_COUNT words. Not fitted.
OMISSION_LOGIT = -3.0
MIN_PHRASE_WORD_COUNT = 3


class Weights(NamedTuple):
    tie_breaker: CandidateFeatures
    confidence: ConfidenceFeatures


class Decision(NamedTuple):
    slot: Slot
    winner: Candidate
    # One for each of the winner's keys.
    confidences: Sequence[float]


@cache
def load_weights(evidence_label: str) -> Weights:
    values = json.loads(WEIGHTS_PATH.read_bytes())[evidence_label]
    return Weights(
        CandidateFeatures(**values["tie_breaker"]), ConfidenceFeatures(**values["confidence"])
    )


def select_winner(
    evidence: Evidence, slot_index: int, weights: CandidateFeatures
) -> tuple[int, float]:
    """Return the winner's index and probability. The features only break a tie in votes."""
    slot = evidence.slots[slot_index]
    if len(slot.candidates) == 1:
        return 0, 1.0
    has_phrase = any(len(item.keys) >= MIN_PHRASE_WORD_COUNT for item in slot.candidates)
    logits = [
        math.sumprod(weights, features)
        + VOTE_LOGIT * len(candidate.system_indexes)
        + OMISSION_LOGIT * (has_phrase and not candidate.keys)
        for candidate, features in zip(
            slot.candidates, evidence.build_candidate_features(slot_index), strict=True
        )
    ]
    winner_index = max(slot.find_leaders(), key=logits.__getitem__)
    likelihoods = [math.exp(logit - max(logits)) for logit in logits]
    return winner_index, likelihoods[winner_index] / sum(likelihoods)


def decide_slots(evidence: Evidence, weights: Weights) -> Iterator[Decision]:
    for slot_index, slot in enumerate(evidence.slots):
        winner_index, probability = select_winner(evidence, slot_index, weights.tie_breaker)
        rows = evidence.build_confidence_features(slot_index, winner_index, probability)
        confidences = [compute_sigmoid(math.sumprod(weights.confidence, row)) for row in rows]
        yield Decision(slot, slot.candidates[winner_index], confidences)
