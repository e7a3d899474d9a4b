import numpy as np

from aligner.array_types import Float32Array


def compute_log_softmax(logits: Float32Array) -> Float32Array:
    """Normalize each row of shape (row_count, class_count)."""
    shifted = logits - logits.max(axis=1, keepdims=True)
    log_probs: Float32Array = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return log_probs
