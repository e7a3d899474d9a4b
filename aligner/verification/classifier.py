"""The error classifier: small networks, for wrong words and for gaps with a missing word.

One pair of networks reads only the heads' features, and another also reads the transducer's.
No input feature identifies a phone, so the same weights serve every language and acoustic model.
`python -m benchmarks.fitting.classifier` fits them.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aligner.array_types import Float32Array
from aligner.verification.features import VerificationFeatures

CLASSIFIER_WEIGHTS_PATH = Path(__file__).with_name("classifier.json")


class ErrorLogits(NamedTuple):
    # Shape (word_count,): the log-odds that each word is wrong.
    words: Float32Array
    # Shape (word_count + 1,): the log-odds that a word is missing from each gap.
    gaps: Float32Array

    @classmethod
    def from_interleaved(cls, logits: Float32Array) -> ErrorLogits:
        return cls(logits[1::2], logits[::2])

    def interleave_logits(self) -> Float32Array:
        """Return shape (2 * word_count + 1,): a gap, a word, a gap and so on."""
        logits = np.empty(len(self.words) + len(self.gaps), np.float32)
        logits[::2], logits[1::2] = self.gaps, self.words
        return logits


class ClassifierNetwork(NamedTuple):
    """One tanh hidden layer, with a skip connection from the input to the output.

    classifier.json lists the parameters in this order.
    """

    # Shapes (hidden_count, feature_count) and (hidden_count,).
    hidden_weight: Float32Array
    hidden_bias: Float32Array
    # Shapes (1, feature_count + hidden_count) and (1,).
    output_weight: Float32Array
    output_bias: Float32Array

    def compute_logits(self, features: Float32Array) -> Float32Array:
        """Map shape (row_count, feature_count) to shape (row_count,)."""
        inputs = compress_features(features)
        hidden = np.tanh(inputs @ self.hidden_weight.T + self.hidden_bias)
        logits: Float32Array = np.hstack([inputs, hidden]) @ self.output_weight[0]
        return logits + self.output_bias


class ErrorClassifier(NamedTuple):
    """The field names are the keys of classifier.json."""

    words: ClassifierNetwork
    gaps: ClassifierNetwork
    transducer_words: ClassifierNetwork
    transducer_gaps: ClassifierNetwork


def compress_features(features: Float32Array) -> Float32Array:
    """Apply the signed logarithm, sign(x) * log(1 + |x|), to each element."""
    compressed: Float32Array = np.sign(features) * np.log1p(np.abs(features))
    return compressed


@cache
def load_error_classifier() -> ErrorClassifier:
    weights = json.loads(CLASSIFIER_WEIGHTS_PATH.read_bytes())
    return ErrorClassifier(
        *(
            ClassifierNetwork(*(np.array(parameter, np.float32) for parameter in weights[key]))
            for key in ErrorClassifier._fields
        )
    )


def compute_acoustic_logits(features: VerificationFeatures) -> ErrorLogits:
    """Return the logits from the heads alone, which know no language model."""
    classifier = load_error_classifier()
    return ErrorLogits(
        words=classifier.words.compute_logits(features.words),
        gaps=classifier.gaps.compute_logits(features.gaps),
    )


def compute_error_logits(features: VerificationFeatures) -> ErrorLogits:
    """Return the logits from the transducer too, wherever its features are available."""
    acoustic_logits = compute_acoustic_logits(features)
    if features.transducer is None:
        return acoustic_logits
    classifier, (rows, is_available) = load_error_classifier(), features.transducer
    logits = ErrorLogits(
        words=classifier.transducer_words.compute_logits(np.hstack([features.words, rows[1::2]])),
        gaps=classifier.transducer_gaps.compute_logits(np.hstack([features.gaps, rows[::2]])),
    )
    return ErrorLogits.from_interleaved(
        np.where(is_available, logits.interleave_logits(), acoustic_logits.interleave_logits())
    )
