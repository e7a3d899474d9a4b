"""`python -m benchmarks.fitting.voting` writes recognizer/voting/weights.json.

The weights are fitted on large-v3-turbo's and Parakeet's drafts of one czech/train recording, once
for each combination of evidence. The printed figures are cross-validated on that recording.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein

from benchmarks.fitting.optimization import (
    CandidateGroup,
    fit_candidate_weights,
    fit_logistic_regression,
)
from benchmarks.harness.drafts import PARAKEET, TURBO, load_draft
from benchmarks.harness.models import CZECH_TRAIN_DIRECTORY
from benchmarks.harness.roc import compute_roc_area
from benchmarks.voting import label_words, load_acoustics, load_reference_words, normalize_texts
from recognizer.voting.combination import collect_evidence
from recognizer.voting.decisions import WEIGHTS_PATH, Weights, select_winner
from recognizer.voting.features import CandidateFeatures, ConfidenceFeatures, Evidence

AUDIO_PATH = CZECH_TRAIN_DIRECTORY / "train-5.opus"
WEIGHT_DECAY = 0.5
FOLD_COUNT = 5
# Per nat. The recording has too few ties to determine even the sign of this weight, so it is set
# to keep about the rescorer's ratio of acoustic weight to language model weight.
ACOUSTIC_WEIGHT = -0.07


def normalize_candidates(evidence: Evidence) -> list[list[list[str]]]:
    """Return the scored words of each candidate of each slot."""
    texts = [
        " ".join(source.word.occurrence for source in slot.get_words(candidate))
        for slot in evidence.slots
        for candidate in slot.candidates
    ]
    word_lists = iter(normalize_texts(texts))
    return [[next(word_lists) for _ in slot.candidates] for slot in evidence.slots]


def compute_error_reductions(
    candidate_words: Sequence[Sequence[list[str]]], reference: Sequence[str]
) -> dict[int, list[int]]:
    """Return, for each contested slot, the errors that each candidate removes from the first."""
    baseline = [candidates[0] for candidates in candidate_words]
    reductions = {}
    for index, candidates in enumerate(candidate_words):
        if len(candidates) > 1:
            prefix, suffix = list(chain(*baseline[:index])), list(chain(*baseline[index + 1 :]))
            counts = [
                Levenshtein.distance(reference, [*prefix, *words, *suffix]) for words in candidates
            ]
            reductions[index] = [counts[0] - count for count in counts]
    return reductions


def fit_tie_breaker(evidence: Evidence, reductions: dict[int, list[int]]) -> CandidateFeatures:
    groups = []
    for index, values in reductions.items():
        rows = evidence.build_candidate_features(index)
        features = torch.tensor([row._replace(acoustic_cost=0.0) for row in rows])
        offsets = torch.tensor([ACOUSTIC_WEIGHT * row.acoustic_cost for row in rows])
        groups.append(CandidateGroup(features, torch.tensor(values), offsets))
    weights = CandidateFeatures(*fit_candidate_weights(groups, WEIGHT_DECAY))
    return weights._replace(acoustic_cost=ACOUSTIC_WEIGHT if evidence.acoustic_costs else 0.0)


def get_fold(evidence: Evidence, slot_index: int) -> int:
    return slot_index * FOLD_COUNT // len(evidence.slots)


def fit_weights(evidence: Evidence, reference: Sequence[str]) -> Weights:
    """Fit both models. The confidence model is trained on held-out decisions of the tie-breaker."""
    candidate_words = normalize_candidates(evidence)
    reductions = compute_error_reductions(candidate_words, reference)
    fold_weights = [
        fit_tie_breaker(
            evidence,
            {index: row for index, row in reductions.items() if get_fold(evidence, index) != fold},
        )
        for fold in range(FOLD_COUNT)
    ]
    hypothesis, texts, rows, folds = [], list[str](), [], []
    for index, slot in enumerate(evidence.slots):
        fold = get_fold(evidence, index)
        winner_index, probability = select_winner(evidence, index, fold_weights[fold])
        winner = slot.candidates[winner_index]
        hypothesis += candidate_words[index][winner_index]
        texts += winner.keys
        rows += evidence.build_confidence_features(index, winner_index, probability)
        folds += [fold] * len(winner.keys)
    labels = label_words(texts, reference)
    is_scored = np.array([label is not None for label in labels])
    features, word_folds = np.array(rows, np.float32)[is_scored], np.array(folds)[is_scored]
    is_correct = np.array(labels, np.bool_)[is_scored]
    logits = np.zeros(len(features))
    for is_held_out in (word_folds == fold for fold in range(FOLD_COUNT)):
        weights = fit_logistic_regression(
            features[~is_held_out], is_correct[~is_held_out].tolist(), WEIGHT_DECAY
        )
        logits[is_held_out] = features[is_held_out] @ weights
    wer = Levenshtein.distance(reference, hypothesis) / len(reference)
    print(f"{evidence.label}: WER {wer:.1%}, ROC area {compute_roc_area(logits, is_correct):.3f}")
    return Weights(
        fit_tie_breaker(evidence, reductions),
        ConfidenceFeatures(*fit_logistic_regression(features, is_correct.tolist(), WEIGHT_DECAY)),
    )


def iter_ablations(evidence: Evidence) -> Iterator[Evidence]:
    for costs, vocabulary, use_confidences in product(
        (None, evidence.acoustic_costs), (None, evidence.vocabulary), (False, True)
    ):
        yield replace(
            evidence, acoustic_costs=costs, vocabulary=vocabulary, use_confidences=use_confidences
        )


def main() -> None:
    reference = load_reference_words(AUDIO_PATH.with_suffix(".vtt"))
    drafts = {name: load_draft(name, AUDIO_PATH) for name in (TURBO, PARAKEET)}
    for name, draft in drafts.items():
        words = list(chain(*normalize_texts([segment.text for segment in draft.segments])))
        print(f"{name}: WER {Levenshtein.distance(reference, words) / len(reference):.1%}")
    full_evidence = collect_evidence(list(drafts.values()), "cs", load_acoustics(AUDIO_PATH))
    document = {}
    for evidence in iter_ablations(full_evidence):
        weights = fit_weights(evidence, reference)
        document[evidence.label] = {
            name: values._asdict() for name, values in weights._asdict().items()
        }
    WEIGHTS_PATH.write_text(json.dumps(document, indent=1) + "\n")


if __name__ == "__main__":
    main()
