"""The inputs of the tie-breaker and of the confidence model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from lexicon.verbalization import is_written_out
from recognizer.lm.frequencies import GeneralVocabulary
from recognizer.voting.slots import Candidate, Slot
from recognizer.voting.systems import System

MIN_CONFIDENCE, MAX_CONFIDENCE = 0.01, 0.999
# For a word without a confidence, from a system that has them for other words.
DEFAULT_CONFIDENCE = 0.8
# The Zipf frequency, log10 of the count per billion words, of a word with probability 1.
MAX_ZIPF_FREQUENCY = 9.0
# Numerals and marks are in no word list. They count as moderately frequent words.
NON_WORD_ZIPF_FREQUENCY = 4.0
MAX_COST_DIFFERENCE_NATS = 30.0


class CandidateFeatures(NamedTuple):
    """The features of a missing kind of evidence are 0."""

    is_first_system: float
    word_count: float
    # The mean over the words.
    confidence_logit: float
    # The sum of the words' log10 unigram probabilities.
    log_frequency: float
    oov_word_count: float
    # Relative to the slot's best candidate, in nats up to MAX_COST_DIFFERENCE_NATS.
    acoustic_cost: float


class ConfidenceFeatures(NamedTuple):
    """Describes one word of a slot's winner. The features of missing evidence are 0."""

    intercept: float
    # The fraction of the systems that voted for another candidate.
    dissent: float
    # The probability of the other candidates, according to the tie-breaker.
    alternative_probability: float
    # The mean normalized edit distance between the winner and each system's text.
    spelling_distance: float
    neighbor_dissent: float
    # The mean over the winner's systems.
    confidence_logit: float
    zipf_frequency: float
    is_oov: float
    # Relative to a wildcard, compressed by `compress_cost`.
    acoustic_cost: float


@dataclass(frozen=True, slots=True)
class Evidence:
    """The slots of one recording, and what is known about their candidates besides the votes."""

    systems: Sequence[System]
    slots: Sequence[Slot]
    vocabulary: GeneralVocabulary | None
    # In nats, for each candidate of each slot.
    acoustic_costs: Sequence[Sequence[float]] | None
    # The confidences of one system cannot be compared with another system that has none.
    use_confidences: bool

    @property
    def label(self) -> str:
        """The kinds of evidence that are present, which select a set of weights."""
        is_present = {
            "confidences": self.use_confidences,
            "frequencies": self.vocabulary is not None,
            "audio": self.acoustic_costs is not None,
        }
        return "+".join(["votes", *filter(is_present.__getitem__, is_present)])

    def build_candidate_features(self, slot_index: int) -> list[CandidateFeatures]:
        slot, rows = self.slots[slot_index], []
        costs = self._get_acoustic_costs(slot_index)
        has_deletion = not all(candidate.keys for candidate in slot.candidates)
        for candidate, cost in zip(slot.candidates, costs, strict=True):
            confidences = self._get_confidences(slot, candidate)
            entries = list(map(self._look_up_key, candidate.keys)) if self.vocabulary else []
            # Against a deletion, sums would penalize a phrase in proportion to its length.
            scale = 1 / max(len(candidate.keys), 1) if has_deletion else 1
            features = CandidateFeatures(
                is_first_system=candidate.system_indexes[0] == 0,
                word_count=scale * len(candidate.keys) if self.label != "votes" else 0,
                confidence_logit=fmean(map(compute_logit, confidences or [0.5])),
                log_frequency=scale
                * sum(frequency - MAX_ZIPF_FREQUENCY for frequency, _ in entries),
                oov_word_count=scale * sum(is_oov for _, is_oov in entries),
                acoustic_cost=min(cost - min(costs), MAX_COST_DIFFERENCE_NATS),
            )
            rows.append(features)
        return rows

    def build_confidence_features(
        self, slot_index: int, winner_index: int, probability: float
    ) -> list[ConfidenceFeatures]:
        """Return one row per key of the winner, whose tie-breaker `probability` is given."""
        slot = self.slots[slot_index]
        winner = slot.candidates[winner_index]
        text = " ".join(winner.keys)
        distance = sum(
            len(other.system_indexes) * Levenshtein.normalized_distance(text, " ".join(other.keys))
            for other in slot.candidates
        )
        neighbor_dissent = sum(
            1
            - max(len(other.system_indexes) for other in self.slots[index].candidates)
            / len(self.systems)
            for index in (slot_index - 1, slot_index + 1)
            if 0 <= index < len(self.slots)
        )
        confidences = self._get_confidences(slot, winner) or [0.5] * len(winner.keys)
        entries = [self._look_up_key(key) for key in winner.keys]
        return [
            ConfidenceFeatures(
                intercept=1.0,
                dissent=1 - len(winner.system_indexes) / len(self.systems),
                alternative_probability=1 - probability,
                spelling_distance=distance / len(self.systems),
                neighbor_dissent=neighbor_dissent,
                confidence_logit=compute_logit(confidence),
                zipf_frequency=frequency,
                is_oov=is_oov,
                acoustic_cost=compress_cost(self._get_acoustic_costs(slot_index)[winner_index]),
            )
            for confidence, (frequency, is_oov) in zip(confidences, entries, strict=True)
        ]

    def _get_acoustic_costs(self, slot_index: int) -> Sequence[float]:
        if self.acoustic_costs is None:
            return [0.0] * len(self.slots[slot_index].candidates)
        return self.acoustic_costs[slot_index]

    def _get_confidences(self, slot: Slot, candidate: Candidate) -> list[float]:
        """Return one per key, averaged over the systems' logits. Empty without confidences."""
        if not self.use_confidences or not candidate.keys:
            return []
        rows = []
        for index in candidate.system_indexes:
            values = [source.word.confidence for source in slot.words[index]]
            logits = [
                compute_logit(DEFAULT_CONFIDENCE if value is None else value) for value in values
            ]
            key_count = len(candidate.keys)
            rows.append(logits if len(logits) == key_count else [min(logits)] * key_count)
        return [compute_sigmoid(fmean(logits)) for logits in zip(*rows, strict=True)]

    def _look_up_key(self, key: str) -> tuple[float, bool]:
        """Return the Zipf frequency of `key`, and whether it is out of vocabulary."""
        if self.vocabulary is None:
            return 0.0, False
        if not is_written_out(key):
            return NON_WORD_ZIPF_FREQUENCY, False
        return self.vocabulary.get_zipf_frequency(key), key not in self.vocabulary


def compute_logit(probability: float) -> float:
    probability = min(max(probability, MIN_CONFIDENCE), MAX_CONFIDENCE)
    return math.log(probability / (1 - probability))


def compute_sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


def compress_cost(nats: float) -> float:
    """Return a signed logarithm, so that one misaligned word does not dominate a linear model."""
    return math.copysign(math.log1p(abs(nats)), nats)
