"""Word confidence: the probability that a word is correct, given the audio and the recognizer."""

from collections.abc import Sequence

import numpy as np

from aligner.array_types import Float32Array
from aligner.verification.classifier import compress_features
from aligner.verification.features import VerificationFeatures
from timedtext.records import Word

# Logistic regressions over the columns of `build_confidence_features`.
# `python -m benchmarks.fitting.confidence` fits them.
WEIGHTS_WITH_RECOGNIZER = (-2.09, -0.53, 0.14, -0.33, 0.53)
WEIGHTS_WITHOUT_RECOGNIZER = (-0.65, -0.63, 0.29, -0.57, 0.0)
# A wildcard's lower logit must not give it more confidence than a well-matched word has.
MIN_ERROR_LOGIT = -8
# A word that the recognizer doubts, such as one on which voters disagree, stays below 0.5.
MAX_DOUBTED_LOGIT = -0.1


def build_confidence_features(
    words: Sequence[Word], error_logits: Float32Array, features: VerificationFeatures
) -> Float32Array:
    """Return shape (word_count, 5). `error_logits` has shape (word_count,).

    The columns are an intercept, the error logit, the compressed substitution gain and CTC cost,
    and the logit of the recognizer's confidence, which is 0 if there is none.
    """
    probabilities = np.array([_get_recognizer_confidence(word) for word in words]).clip(0.01, 0.999)
    columns = [
        np.ones(len(words)),
        error_logits.clip(min=MIN_ERROR_LOGIT),
        compress_features(features.get_word_feature("substitution_gain")),
        compress_features(features.get_word_feature("ctc_cost")),
        np.log(probabilities / (1 - probabilities)),
    ]
    return np.column_stack(columns).astype(np.float32)


def compute_confidences(
    words: Sequence[Word], error_logits: Float32Array, features: VerificationFeatures
) -> list[float]:
    """Return the probability that each word is correct. `error_logits` has shape (word_count,)."""
    inputs = build_confidence_features(words, error_logits, features)
    lacks_recognizer = inputs[:, -1] == 0
    logits = np.where(
        lacks_recognizer, inputs @ WEIGHTS_WITHOUT_RECOGNIZER, inputs @ WEIGHTS_WITH_RECOGNIZER
    )
    is_doubted = inputs[:, -1] < 0
    logits = np.where(is_doubted, logits.clip(max=MAX_DOUBTED_LOGIT), logits)
    confidences: list[float] = (1 / (1 + np.exp(-logits))).tolist()
    return confidences


def _get_recognizer_confidence(word: Word) -> float:
    # A word with phones has been aligned, so its confidence is no longer the recognizer's.
    if word.phones or word.manual or word.confidence is None:
        return 0.5
    return word.confidence
